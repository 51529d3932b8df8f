// Opens a CSV file that is too large to hold. If its rows are regular, DuckDB reads it directly. Otherwise the reader of
// `data.read` goes through all of it in a thread of its own, so that the step can still be cancelled.

import { once } from "node:events";
import { appendFileSync, rmSync, writeFileSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { CallFailure } from "../../core/call-failure.ts";
import { seesOnlyMarks } from "../../drivers/agent-view.ts";
import { packageFile } from "../../home/files.ts";
import { withSeparatorOf } from "../data/formats.ts";
import { cannotRead, type ReadInputs, sourceOf } from "../data/read.ts";
import type { CsvAnswer, CsvRequest } from "./csv-worker.ts";
import { openRegularCsv } from "./regular-csv.ts";
import type { QueryCall } from "./scratch.ts";
import type { Part } from "./table.ts";
import { textOf } from "./text-file.ts";

/** A copy in plain UTF-8. An agent's has marks in place of secrets. */
async function plainCopy(call: QueryCall, name: string): Promise<string> {
  const { actor, secrets } = call.session;
  const filter = seesOnlyMarks(actor) ? secrets.redactStream() : (text = "") => text;
  const copy = call.scratch.newFile();
  writeFileSync(copy, "");
  for await (const text of textOf(call, name)) appendFileSync(copy, filter(text));
  appendFileSync(copy, filter());
  return copy;
}

async function askWorker(request: CsvRequest, signal: AbortSignal): Promise<CsvAnswer> {
  const worker = new Worker(packageFile("dist", "csv-worker.cjs"), { workerData: request, execArgv: [] });
  try {
    const [answer] = await once(worker, "message", { signal });
    return answer;
  } finally {
    await worker.terminate();
  }
}

export async function openLargeCsv(call: QueryCall, name: string, inputs: ReadInputs): Promise<Part> {
  const { session, scratch, signal } = call;
  const options = withSeparatorOf(inputs.format as string, sourceOf(call, name, inputs).table);
  const inPlace = !seesOnlyMarks(session.actor) && (await openRegularCsv(call, session.guard.path(name), options));
  if (inPlace) return inPlace;

  const copy = await plainCopy(call, name);
  const copied = await openRegularCsv(call, copy, options);
  if (copied) return copied;

  const { notify, ...settings } = options;
  const answer = await askWorker({ source: copy, target: scratch.newFile(), options: settings }, signal);
  rmSync(copy);
  if ("refusal" in answer) throw cannotRead(name, new CallFailure(answer.refusal, { suggestion: answer.suggestion }));
  for (const notice of answer.notices) notify?.(notice);
  return answer.part;
}
