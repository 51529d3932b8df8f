// Turns a schedule into the launch of its next run, provided that what a person approved still holds.

import { BehestError, describeFault, toBehestError } from "../../core/errors.ts";
import { type Fields, parseJson } from "../../core/value.ts";
import { holdsBlob } from "../../engine/inner-blobs.ts";
import type { Launch } from "../../engine/launch.ts";
import { withContent } from "../../engine/stored-values.ts";
import { checkArguments } from "../../plan/arguments.ts";
import type { Plan } from "../../plan/plan.ts";
import { readsToApprove, refuseDenied, verdictOn } from "../../policy/verdict.ts";
import { alreadyMasked, withMasked } from "../../secrets/masked.ts";
import { Secrets } from "../../secrets/secrets.ts";
import { readPlan, type StoredPlan } from "../../store/plans.ts";
import { lastSuccess, type ScheduleRow } from "../../store/schedules.ts";
import { capabilitiesOf, existingFolder } from "../checked-plan.ts";
import type { Context } from "../context.ts";
import { sessionOf, stateOf } from "../find-jobs.ts";
import { prepareLaunch } from "../launch.ts";
import { contextOfPlan } from "../plan-context.ts";

/** The errors which say that the approval no longer holds. Any other, such as a full disk, may pass by itself. */
const LAPSES = ["denied", "validation_error", "invalid_argument"];

export const hasLapsed = (error: unknown): boolean => LAPSES.includes(toBehestError(error).type);

/** The plan with the output of the last run that succeeded, as the value of the input that takes it. */
async function withPreviousOutput(context: Context, schedule: ScheduleRow, plan: StoredPlan): Promise<StoredPlan> {
  const name = schedule.previous;
  const row = name !== null && lastSuccess(context.home.db, schedule);
  if (!row) return plan;
  const { job } = stateOf(context, row);
  const session = await sessionOf(context, job);
  const output = withContent(session, job.output);
  const misfit = (problem: string) =>
    new BehestError("validation_error", `The output of job ${job.id} cannot be the input \`${name}\`: ${problem}.`);
  if (holdsBlob(output)) throw misfit("it is binary, or over 16 MB");
  const values: Fields = { ...plan.values, [name]: output };
  const [fault] = checkArguments(plan.inputs, session.secrets.unmask(values) as Fields);
  if (fault) throw misfit(session.secrets.redact(describeFault(fault)).replace(/\.$/, ""));
  return withMasked<Plan>(plan, alreadyMasked({ values }));
}

/** A link or a pattern may have come to lead to a credential file that the person was never asked about. */
function refuseNewCredentialReads(context: Context, schedule: ScheduleRow, plan: StoredPlan): void {
  const approved = parseJson<string[]>(schedule.approved_reads);
  const added = readsToApprove(context, plan, plan.cwd).find(({ path }) => !approved.includes(path));
  if (added) throw new BehestError("denied", `Nobody has approved this: ${added.reason}.`);
}

/** Throws if the plan has gone stale, the policy now denies it, or its folder is gone. */
export async function launchOfNextRun(context: Context, schedule: ScheduleRow): Promise<Launch> {
  const stored = readPlan(context.home.db, schedule.plan_id);
  const cwd = existingFolder(context, stored.cwd);
  const actor = { name: schedule.name, surface: "schedule", agent: false } as const;
  const inFolder: Context = { ...(await contextOfPlan(context, stored)), actor, role: "owner", cwd, root: cwd };
  capabilitiesOf(inFolder, stored);
  // This throws if a secret that the plan was given has changed.
  new Secrets(context.home).unmask(stored);
  const plan = await withPreviousOutput(inFolder, schedule, stored);
  refuseDenied(plan, verdictOn(inFolder, plan));
  refuseNewCredentialReads(inFolder, schedule, plan);
  const launch = prepareLaunch(inFolder, plan, { yes: true });
  return { ...launch, id: schedule.next_job, approved_by: schedule.approved_by, zone: schedule.tz };
}
