import { createReadStream } from "node:fs";
import { Readable } from "node:stream";
import { streamSSE } from "hono/streaming";
import { toJson, toText } from "../../core/value.ts";
import { OPERATIONS } from "../../operations/index.ts";
import type { Operation } from "../../operations/operation.ts";
import type { CatalogInputs } from "../../operations/table/catalog.ts";
import type { JobsInputs } from "../../operations/table/jobs.ts";
import type { PlannerInputs } from "../../operations/table/planner.ts";
import { type Route, type RouteCall, runJob } from "../route.ts";
import type { JobStarter } from "../running-jobs.ts";

/** Proxies close a stream that has been silent for a minute. */
const HEARTBEAT_MS = 15_000;

/** A direct call gives its output alone, or the job if that is still running. */
async function callOutput(call: RouteCall, { id, inputs, ...options }: CatalogInputs["run"], wait: number) {
  const { job } = await runJob(call, wait, (observer) => call.behest.run(id, inputs, { ...options, ...observer }));
  return job.status === "running" ? { job } : job.output;
}

/** A dropped connection cancels the drafting, but not the job that follows it. */
async function askThenRun(
  call: RouteCall,
  { request, yes, preview, concurrency, ...options }: PlannerInputs["ask"],
  wait: number,
) {
  const { behest, http } = call;
  const asked = await behest.ask(request, { ...options, signal: http.req.raw.signal });
  if (!yes && !preview) return asked;
  const run: JobStarter = (observer) => behest.planner.runUnseen(asked, { ...observer, concurrency, preview });
  return { ...asked, ...(await runJob(call, wait, run)) };
}

async function eventStream({ behest, http }: RouteCall, input: JobsInputs["events"]): Promise<Response> {
  const lastSeen = http.req.header("last-event-id") ?? "";
  const after = /^\d+$/.test(lastSeen) ? Number(lastSeen) : input.after;
  const gone = new AbortController();
  const events = await behest.jobs.events(input.id, { after, follow: true, signal: gone.signal });
  http.header("X-Accel-Buffering", "no");
  return streamSSE(http, async (sse) => {
    sse.onAbort(() => gone.abort());
    const heartbeat = setInterval(() => sse.write(":\n\n"), HEARTBEAT_MS);
    try {
      for await (const event of events) await sse.writeSSE({ id: String(event.seq), data: toJson(event) });
    } finally {
      clearInterval(heartbeat);
    }
  });
}

async function outputDownload({ behest, http }: RouteCall, { id, step }: JobsInputs["output"]): Promise<Response> {
  const { output, file } = await behest.jobs.output(id, { step });
  const body = file ? (Readable.toWeb(createReadStream(file)) as ReadableStream) : toText(output);
  return http.body(body, 200, { "Content-Type": "application/octet-stream", "Content-Disposition": "attachment" });
}

interface SpecialAnswer extends Pick<Route, "gives"> {
  answer(call: RouteCall, input: never, waitSeconds: number): unknown;
}

/** The few operations whose answer over HTTP is not simply their result in an envelope. */
export const SPECIAL_ANSWERS = new Map<Operation, SpecialAnswer>([
  [OPERATIONS.catalog.run, { answer: callOutput }],
  [OPERATIONS.planner.ask, { answer: askThenRun }],
  [OPERATIONS.jobs.events, { answer: eventStream, gives: "text/event-stream" }],
  [OPERATIONS.jobs.output, { answer: outputDownload, gives: "application/octet-stream" }],
]);
