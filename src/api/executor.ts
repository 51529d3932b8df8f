import type { Started } from "../engine/launch.ts";
import type { Fields } from "../expression/value.ts";
import type { Job } from "../plan/job.ts";
import type { Plan, PlanDefinition } from "../plan/plan.ts";
import type { Context } from "./context.ts";
import { directPlan, loadPlan } from "./gate.ts";
import { type ExecuteOptions, launch } from "./launching.ts";

async function planOf(context: Context, source: string | PlanDefinition, inputs?: Fields): Promise<Plan> {
  if (typeof source === "string" && !/[./]/.test(source)) return loadPlan(context, source);
  return (await (await import("./plans.ts")).create(context, source, { inputs })).plan;
}

/** The id of a stored plan. A plan file, or a named plan, is checked and stored first. */
export async function resolve(context: Context, source: string, inputs?: Fields): Promise<string> {
  return (await planOf(context, source, inputs)).id;
}

/** Begins a new job of a stored plan, a plan file or a definition. It returns once the job is in the log. */
export async function start(
  context: Context,
  source: string | PlanDefinition,
  options: ExecuteOptions = {},
): Promise<Started> {
  return launch(context, await planOf(context, source, options.inputs), options);
}

/** Runs or replays a plan as a new job. A job that fails is returned, not thrown. */
export async function execute(
  context: Context,
  source: string | PlanDefinition,
  options: ExecuteOptions = {},
): Promise<{ job: Job }> {
  return (await start(context, source, options)).done;
}

/** Calls one capability, as a job of one step. */
export async function run(
  context: Context,
  id: string,
  args: Fields = {},
  options: ExecuteOptions = {},
): Promise<{ job: Job }> {
  return (await launch(context, directPlan(context, id, args), options)).done;
}
