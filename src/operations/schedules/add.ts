import { BehestError } from "../../core/errors.ts";
import { toJson } from "../../core/value.ts";
import { userZone } from "../../engine/user-zone.ts";
import { unsetSecrets } from "../../plan/unset-secrets.ts";
import { authorizePreview } from "../../policy/gate.ts";
import { readsToApprove, refuseDenied, verdictOn } from "../../policy/verdict.ts";
import { insertPlan, readPlan, type StoredPlan } from "../../store/plans.ts";
import { readSchedule, type ScheduleRow, saveSchedule } from "../../store/schedules.ts";
import { capabilitiesOf, inputsToRun } from "../checked-plan.ts";
import type { Context } from "../context.ts";
import { contextOfPlan } from "../plan-context.ts";
import type { SchedulesInputs } from "../table/schedules.ts";
import { checkTiming, nextTime } from "./cron.ts";
import { planToSchedule } from "./scheduled-plan.ts";

const SCHEDULE_NAME = /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,63}$/u;

function checkName({ home }: Context, { name, replace }: SchedulesInputs["add"]): void {
  if (!SCHEDULE_NAME.test(name)) {
    throw new BehestError("invalid_argument", `${toJson(name)} cannot be the name of a schedule.`, {
      suggestion: "Use up to 64 letters, digits, dots, dashes and underscores, as in nightly-report.",
    });
  }
  if (replace || !readSchedule(home.db, name)) return;
  throw new BehestError("invalid_argument", `There is a schedule ${name} already.`, {
    suggestion: "Choose another name, or add --replace.",
  });
}

/** Throws unless the plan may run, and has the approval that one run of it would need. */
function authorize(context: Context, plan: StoredPlan, yes: boolean | undefined): void {
  // Like a preview, adding a schedule refuses a rejected plan, and uses up no approval that was given for one job.
  authorizePreview(context, plan);
  const verdict = verdictOn(context, plan);
  refuseDenied(plan, verdict);
  if (verdict.action === "allow" || yes === true) return;
  // Whoever reviews it can then approve this very plan, by its id.
  insertPlan(context.home.db, plan);
  const howToApprove =
    context.actor.surface === "cli" ? "run the same command with --yes" : "call again with `yes: true`";
  throw new BehestError("approval_required", `Every run needs approval: ${verdict.reasons.join("; ")}.`, {
    suggestion: `Review it, then ${howToApprove}. That approves all its runs.`,
    data: { plan, verdict },
  });
}

/** The shell that adds a schedule is not the one that runs it, so only `.env` can be relied on. */
function noteUnsetSecrets(context: Context, plan: StoredPlan): void {
  const { home } = context;
  const capabilities = Object.values(capabilitiesOf(context, plan));
  for (const name of unsetSecrets(capabilities, (name) => home.dotenv[name])) {
    home.notify(`Its runs need the secret ${name}. Add it to ${home.file(".env")}, where the server can read it.`);
  }
}

/** `--replace` keeps nothing of the old terms, and names are shared by all projects. */
function noteWhatWasDropped({ home }: Context, earlier: ScheduleRow, plan: StoredPlan, previous: string | null): void {
  const { cwd, values } = readPlan(home.db, earlier.plan_id);
  const inputs = Object.keys(values).filter((name) => name !== earlier.previous && !Object.hasOwn(plan.values, name));
  const dropped = [
    ...(cwd === plan.cwd ? [] : [`the folder ${cwd}`]),
    ...inputs.map((name) => `--input ${name}`),
    ...(earlier.previous !== null && previous === null ? [`--previous ${earlier.previous}`] : []),
  ];
  if (dropped.length > 0)
    home.notify(`The schedule that this replaces had ${dropped.join(", ")}, and this one does not.`);
}

export async function addSchedule(context: Context, input: SchedulesInputs["add"]): Promise<void> {
  const { home, actor } = context;
  const { name, cron, tz = userZone(home.inherited), previous = null } = input;
  checkName(context, input);
  if (cron === undefined) {
    throw new BehestError("invalid_argument", "Say when it runs.", {
      suggestion: 'Add --cron "0 9 * * 1-5", for example.',
    });
  }
  checkTiming({ cron, tz });
  const firstAt = nextTime({ cron, tz });
  const plan = await planToSchedule(context, input);
  inputsToRun(plan);
  const inFolder = await contextOfPlan(context, plan);
  authorize(inFolder, plan, input.yes);

  const approval = {
    approved_by: actor.name,
    approved_at: new Date().toISOString(),
    approved_reads: toJson(readsToApprove(inFolder, plan, plan.cwd).map(({ path }) => path)),
  };
  const earlier = readSchedule(home.db, name);
  home.db.transaction(() => {
    // Another process may have taken the name meanwhile.
    checkName(context, input);
    insertPlan(home.db, plan);
    saveSchedule(home.db, { name, cron, tz, plan_id: plan.id, previous, ...approval }, firstAt);
  });
  noteUnsetSecrets(inFolder, plan);
  if (earlier) noteWhatWasDropped(context, earlier, plan, previous);
}
