import { createReadStream } from "node:fs";
import { Readable } from "node:stream";
import { streamSSE } from "hono/streaming";
import * as z from "zod";
import { findRow, JOB_STATUSES, type JobFilter } from "../../api/job-access.ts";
import type { Behest } from "../../behest.ts";
import { toJson, toText } from "../../expression/value.ts";
import { summaryOf } from "../../store/jobs.ts";
import { readablePlan } from "../access.ts";
import { text } from "../input.ts";
import { type Call, limit, type Route, route, runJob, wait } from "../route.ts";

/** Proxies close a stream that has been silent for a minute. */
const HEARTBEAT_MS = 15_000;

const id = text.describe("A job's id");
const step = text.optional().describe("A step's path, such as refunds[3] or report/log");
const sequence = z.coerce.number().int().min(0);
const filter = {
  status: z.enum(JOB_STATUSES).optional(),
  capability: text.optional().describe("The jobs that use it; * stands for any text"),
  plan: text.optional(),
  since: text.optional().describe("A date, or a span back from now such as 2h"),
  until: text.optional(),
  text: text.optional().describe("Found in the title, the inputs, a command or an error"),
};

async function checked<Filter extends JobFilter>(behest: Behest, filter: Filter): Promise<Filter> {
  if (filter.plan) await readablePlan(behest, filter.plan, { handed: true });
  return filter;
}

async function stream({ behest, http }: Call, id: string, after: number): Promise<Response> {
  const gone = new AbortController();
  const events = await behest.jobs.events(id, { after, follow: true, signal: gone.signal });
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

export const jobRoutes: Route[] = [
  route({
    name: "jobs.list",
    at: "GET /api/jobs",
    role: "viewer",
    summary: "List jobs, newest first",
    input: { ...filter, limit },
    aliases: { q: "text", command: "capability" },
    handle: async ({ behest }, options) => behest.jobs.list(await checked(behest, options)),
  }),
  route({
    name: "jobs.stats",
    at: "GET /api/jobs/stats",
    role: "viewer",
    summary: "Count jobs, and each capability's calls, failures and time",
    input: filter,
    handle: async ({ behest }, options) => behest.jobs.stats(await checked(behest, options)),
  }),
  route({
    name: "jobs.show",
    at: "GET /api/jobs/:id",
    role: "viewer",
    summary: "Show a job, with its steps and attempts",
    input: { id },
    handle: ({ behest }, { id }) => behest.jobs.show(id),
  }),
  route({
    name: "jobs.summary",
    at: "GET /api/jobs/:id/summary",
    role: "viewer",
    summary: "Show a job without its steps and output",
    input: { id },
    handle: async ({ behest }, { id }) => summaryOf(await findRow(behest.context, id)),
  }),
  route({
    name: "jobs.logs",
    at: "GET /api/jobs/:id/logs",
    role: "viewer",
    summary: "List a job's events so far",
    input: { id, step },
    handle: ({ behest }, { id, step }) => behest.jobs.logs(id, { step }),
  }),
  route({
    name: "jobs.events",
    at: "GET /api/jobs/:id/events",
    role: "viewer",
    summary: "Stream a job's events until it ends, from Last-Event-ID or `after`",
    input: { id, after: sequence.default(0) },
    gives: "text/event-stream",
    handle: (call, { id, after }) =>
      stream(call, id, sequence.catch(after).parse(call.http.req.header("last-event-id"))),
  }),
  route({
    name: "jobs.output",
    at: "GET /api/jobs/:id/output",
    role: "viewer",
    summary: "Download the whole output of a job or a step",
    input: { id, step },
    gives: "application/octet-stream",
    async handle({ behest, http }, { id, step }) {
      const { output, file } = await behest.jobs.output(id, { step });
      const body = file ? (Readable.toWeb(createReadStream(file)) as ReadableStream) : toText(output);
      return http.body(body, 200, { "Content-Type": "application/octet-stream", "Content-Disposition": "attachment" });
    },
  }),
  route({
    name: "jobs.cancel",
    at: "POST /api/jobs/:id/cancel",
    role: "agent",
    summary: "Stop a job",
    input: { id },
    handle: ({ behest }, { id }) => behest.jobs.cancel(id),
  }),
  route({
    name: "jobs.resume",
    at: "POST /api/jobs/:id/resume",
    role: "agent",
    summary: "Continue a job that did not succeed",
    input: { id, retry: z.array(text).optional(), skip: z.array(text).optional(), wait },
    handle: (call, { id, wait, ...options }) =>
      runJob(call, wait, (observer) => call.behest.jobs.resume(id, { ...options, ...observer })),
  }),
  route({
    name: "jobs.rollback",
    at: "POST /api/jobs/:id/rollback",
    role: "agent",
    summary: "Make a plan that takes a job's steps back, running nothing",
    input: { id },
    handle: ({ behest }, { id }) => behest.jobs.rollback(id),
  }),
];
