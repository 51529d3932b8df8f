import type { Context } from "hono";
import * as z from "zod";
import type { Behest } from "../behest.ts";
import type { Job } from "../plan/job.ts";
import type { Role } from "../store/tokens.ts";
import type { Caller } from "./auth.ts";
import type { InputOf, Takes } from "./input.ts";
import { failureOf, type Runs, type Work } from "./runs.ts";

/** What a route's handler works with. */
export interface Call {
  /** Acts as the caller. */
  behest: Behest;
  caller: Caller;
  http: Context;
  runs: Runs;
  /** The address that people reach the server at. */
  url: string;
  /** What the handler can set of its answer, besides the data. */
  reply: { status: 200 | 202; job_id?: string };
}

export interface Route<Shape extends z.ZodRawShape = z.ZodRawShape> extends Takes<Shape> {
  /** The envelope's `command`, and the operation's id in the OpenAPI document. */
  name: string;
  /** The method and the path, such as `GET /api/jobs/:id`. `input` holds the path's parts, and the query or the body. */
  at: `${"GET" | "POST" | "PUT" | "PATCH" | "DELETE"} /${string}`;
  /** The least role that may call it. */
  role: Role | "anyone";
  summary: string;
  /** The content type of an answer that is no envelope. The handler then gives a `Response`. */
  gives?: string;
  handle(call: Call, input: InputOf<Shape>): unknown;
}

export const route = <Shape extends z.ZodRawShape>(declared: Route<Shape>): Route => declared as Route;

export function partsOf({ at }: Route) {
  const [method, path] = at.split(" ") as [string, string];
  const parameters = Array.from(path.matchAll(/:(\w+)/g), ([, name]) => name as string);
  return { method, path, parameters, hasBody: method !== "GET" && method !== "DELETE" };
}

/** These two also read the text of a query. */
export const limit = z.coerce.number().int().min(1).max(10_000).optional();
export const flag = z.union([z.boolean(), z.stringbool()]).optional();

export const wait = z.coerce
  .number()
  .min(0)
  .max(3600)
  .default(30)
  .describe("Seconds to wait for the job. One that is still running then is answered with 202, and goes on.");

export const running = { wait, yes: flag.describe("Approves this job. Only an owner can.") };

/** Starts a job, and gives it unless it has failed. */
export async function runJob(call: Call, seconds: number, work: Work): Promise<{ job: Job }> {
  const { job } = await call.runs.start(call.behest, work, { wait: seconds });
  call.reply.job_id = job.id;
  const failure = failureOf(job);
  if (failure) throw failure;
  if (job.status === "running") call.reply.status = 202;
  return { job };
}
