import { BehestError, messageOf } from "../core/errors.ts";
import type { JobObserver, Launch, StartedJob } from "../engine/launch.ts";
import { userZone } from "../engine/user-zone.ts";
import { authorizeLaunch, authorizePreview, takeHandedOverJob } from "../policy/gate.ts";
import { rootOfAgent } from "../policy/verdict.ts";
import { newId } from "../store/ids.ts";
import { markUnattended } from "../store/notifications.ts";
import type { StoredPlan } from "../store/plans.ts";
import { noteApprovedRun } from "./approved-runs.ts";
import { capabilitiesOf, directPlan, existingFolder, inputsToRun, withInputs } from "./checked-plan.ts";
import { type Context, noteAsLast } from "./context.ts";
import { decideOnce } from "./decide-once.ts";
import { checkEngine, startOnEngine } from "./engines.ts";
import type { InputOf } from "./inputs.ts";
import { contextOfPlan } from "./plan-context.ts";
import type { inputValues, launchOptions, seenRevision } from "./table/common.ts";

const DEFAULT_CONCURRENCY = 8;

export type LaunchOptions = InputOf<{ options: [typeof inputValues, typeof seenRevision, ...typeof launchOptions] }> &
  JobObserver;

export function concurrencyOf({ home }: Context, options: { concurrency?: number }): number {
  const concurrency = options.concurrency ?? home.config.concurrency ?? DEFAULT_CONCURRENCY;
  if (Number.isInteger(concurrency) && concurrency >= 1) return concurrency;
  throw new BehestError("invalid_argument", `The concurrency must be a whole number from 1 up, not ${concurrency}.`, {
    suggestion: "Try --concurrency 8.",
  });
}

/** Gathers what a job of this plan needs, and takes it through the gate. */
export function prepareLaunch(context: Context, stored: StoredPlan, options: LaunchOptions): Launch {
  const { yes, engine = "local" } = options;
  // All else is checked first, because the gate may use up an approval.
  const concurrency = concurrencyOf(context, options);
  checkEngine(engine);
  if (options.preview && engine !== "local") {
    throw new BehestError("invalid_argument", "Previews are for the local engine, and Temporal cannot run one.", {
      suggestion: "Leave out --engine to preview it here, or leave out --preview.",
    });
  }
  const capabilities = capabilitiesOf(context, stored);
  const plan = withInputs(context, stored, options.inputs);
  const inputs = inputsToRun(plan);
  const cwd = existingFolder(context, options.cwd ?? plan.cwd);

  const { root, actor } = context;
  const zone = userZone(context.home.inherited);
  const launch = { id: newId(), plan, capabilities, inputs, cwd, root, actor, concurrency, zone, engine };
  if (!options.preview) return { ...launch, approved_by: authorizeLaunch(context, { stored, plan, inputs, cwd, yes }) };

  authorizePreview(context, plan);
  const preview = options.localReads ? "local_reads" : "all_reads";
  if (actor.agent || !plan.actor.agent) return { ...launch, preview };
  // Nobody has approved the agent's plan, so its reads have the agent's limits.
  return { ...launch, preview, actor: plan.actor, root: rootOfAgent(plan, root), previewed_by: actor.name };
}

/** Makes the job what `last` means. It is running already, so a failure to do that must not end the command. */
export function noteStartedJob(context: Context, id: string): void {
  try {
    noteAsLast(context, "job", id);
  } catch (error) {
    context.home.notify(`\`last\` does not mean job ${id}: ${messageOf(error)}`);
  }
}

/** Starts a new job of a plan. It returns once the job is in the log. */
export async function launchJob(caller: Context, plan: StoredPlan, options: LaunchOptions): Promise<StartedJob> {
  const context = await contextOfPlan(caller, plan);
  const handedOver = takeHandedOverJob(context, plan, () => inputsToRun(withInputs(context, plan, options.inputs)));
  if (handedOver) return { id: handedOver, done: followHandedOverJob(context, handedOver, options) };
  const isUndo = plan.planner === "rollback";
  const starter = isUndo ? (await import("./undo-launch.ts")).contextForUndo(context, plan, options.engine) : context;
  const launch = decideOnce(context, plan.id, options.seen, () => prepareLaunch(starter, plan, options));
  if (plan.actor.agent && launch.approved_by) noteApprovedRun(context.home.db, { ...launch, plan_id: plan.id });
  const started = await (options.detach
    ? launchDetached(starter, launch)
    : startOnEngine(starter.home, launch, options));
  if (launch.actor.surface === "webhook") markUnattended(context.home.db, started.id);
  noteStartedJob(context, started.id);
  return started;
}

async function followHandedOverJob(context: Context, id: string, observer: JobObserver) {
  const { watchJob } = await import("./find-jobs.ts");
  const { job } = await watchJob(context, id, observer);
  const notice = `${job.approved_by} previewed and approved this request as job ${id}, so it was not run a second time.`;
  return { job: { ...job, notices: [notice, ...(job.notices ?? [])] } };
}

/** Calls one capability as a job of one step, and waits for it. */
export async function runCapability(context: Context, id: string, { inputs = {}, ...options }: LaunchOptions) {
  return (await launchJob(context, directPlan(context, id, inputs), options)).done;
}

async function launchDetached({ home }: Context, launch: Launch): Promise<StartedJob> {
  const [{ detach }, { currentRow, replay }] = await Promise.all([
    import("./detach.ts"),
    import("../engine/history.ts"),
  ]);
  await detach(home, launch);
  const { job } = replay(home, currentRow(home, launch.id), launch.plan);
  return { id: job.id, done: Promise.resolve({ job }) };
}
