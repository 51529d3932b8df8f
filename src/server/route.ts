import type { Context } from "hono";
import type { Behest } from "../behest.ts";
import type { JobFields } from "../core/envelope.ts";
import type { Fields } from "../core/value.ts";
import type { HttpRoute } from "../operations/operation.ts";
import type { Role } from "../plan/actor.ts";
import { hasEnded, type Job } from "../plan/job.ts";
import type { Caller } from "./auth.ts";
import type { RequestShape } from "./input.ts";
import { failureOf, type JobStarter, type RunningJobs } from "./running-jobs.ts";

/** What a route's handler works with. */
export interface RouteCall {
  /** Acts as the caller. */
  behest: Behest;
  caller: Caller;
  http: Context;
  runningJobs: RunningJobs;
  /** The address that people reach the server at. */
  url: string;
  /** What the handler can set of its answer, besides the data. */
  reply: { status: 200 | 202 } & JobFields;
}

export interface Route extends RequestShape {
  /** The envelope's `command`, and the operation's id in the OpenAPI document. */
  name: string;
  /** The method and the path, such as `GET /api/jobs/:id`. `inputs` holds the path's parts, and the query or the body. */
  at: HttpRoute["at"];
  /** The least role that may call it. */
  role: Role | "anyone";
  summary: string;
  /** The content type of an answer that is not an envelope. The handler then gives a `Response`. */
  gives?: string;
  handle(call: RouteCall, input: Fields): unknown;
}

export function partsOf({ at }: Pick<Route, "at">) {
  const [method, path] = at.split(" ") as [string, string];
  const parameters = Array.from(path.matchAll(/:(\w+)/g), ([, name]) => name as string);
  return { method, path, parameters, hasBody: method !== "GET" && method !== "DELETE" };
}

/** Starts a job, and gives it unless it has failed. */
export async function runJob(call: RouteCall, seconds: number, work: JobStarter): Promise<{ job: Job }> {
  const { job } = await call.runningJobs.start(call.behest, work, { wait: seconds });
  Object.assign(call.reply, { job_id: job.id, notices: job.notices });
  const failure = failureOf(job);
  if (failure) throw failure;
  if (!hasEnded(job)) call.reply.status = 202;
  return { job };
}
