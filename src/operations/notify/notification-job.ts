// The job that gives one message to one capability. Naming the capability in the settings is its approval.

import { homedir } from "node:os";
import { toBehestError } from "../../core/errors.ts";
import { type Fields, mapValues, toJson } from "../../core/value.ts";
import { currentRow } from "../../engine/history.ts";
import { type Launch, type StartedJob, summarize } from "../../engine/launch.ts";
import { stampEvent } from "../../engine/log.ts";
import { openJob } from "../../engine/open-job.ts";
import { redactError } from "../../engine/stored-values.ts";
import { asTemplate, references } from "../../expression/template.ts";
import type { Config, NotifyTarget } from "../../home/config.ts";
import type { Inputs } from "../../plan/inputs.ts";
import type { JobEventBody } from "../../plan/job.ts";
import type { StepDefinition } from "../../plan/step.ts";
import { alreadyMasked } from "../../secrets/masked.ts";
import { Secrets } from "../../secrets/secrets.ts";
import { appendEvents, type JobRow, readJobRow } from "../../store/jobs.ts";
import { MESSAGE_EVENTS, type Message } from "../../store/notifications.ts";
import { checkAndMask } from "../checked-plan.ts";
import type { Context } from "../context.ts";
import { requireCapability } from "../find-capability.ts";
import { stateOf } from "../find-jobs.ts";
import { prepareLaunch } from "../launch.ts";
import { contextInFolder } from "../plan-context.ts";
import { startOnce } from "../start-once.ts";

export interface Notification {
  jobId: string;
  target: NotifyTarget;
  message: Message;
}

export const notifyTargets = ({ notify = [] }: Config): NotifyTarget[] =>
  [notify].flat().map((target) => (typeof target === "string" ? { use: target } : target));

const MESSAGE_INPUTS: Inputs = {
  event: { type: "string", enum: [...MESSAGE_EVENTS] },
  title: { type: "string" },
  text: { type: "string" },
  job: { type: "string", optional: true },
  schedule: { type: "string", optional: true },
};

/** The capability's inputs get the message's fields of the same names, unless `with` gives them something else. */
function callOf({ catalog }: Context, { use, with: given }: NotifyTarget): StepDefinition {
  const { inputs } = requireCapability(catalog, use);
  const templates = mapValues(MESSAGE_INPUTS, (_, name) => asTemplate(`inputs.${name}`));
  const byName = Object.entries(templates).filter(([name]) => Object.hasOwn(inputs, name));
  return { id: "notify", use, with: { ...Object.fromEntries(byName), ...given } };
}

function launchOf(context: Context, { jobId, message }: Notification, step: StepDefinition): Launch {
  const definition = { description: `Notify: ${message.title}`, inputs: MESSAGE_INPUTS, steps: [step] };
  const checked = checkAndMask(context, definition, { inputs: message as Fields, piped: Object.keys(MESSAGE_INPUTS) });
  // As that of a direct call, the plan is not listed, and is pruned with its job.
  const plan = { ...checked, planner: "direct" } as typeof checked;
  return { ...prepareLaunch(context, plan, { yes: true }), id: jobId };
}

/** Puts a notification that could not start in the log as a failed job, which holds the message. */
function logAsFailed(context: Context, notification: Notification, cause: unknown): StartedJob | undefined {
  const { home } = context;
  const { info } = toBehestError(cause);
  const message = `${notification.target.use}, which \`notify\` in config.yaml names, cannot be called. ${info.message}`;
  const error = redactError(new Secrets(home), { ...info, message });
  const launch = launchOf(context, notification, { id: "notify", value: asTemplate("inputs.text") });
  const row = home.db.transaction(() => {
    if (readJobRow(home.db, launch.id)) return undefined;
    const opened = openJob(home, launch, summarize(launch));
    opened.release();
    const end = alreadyMasked<JobEventBody>({ type: "job.finished", status: "failed", output: null, error });
    return appendEvents(home.db, opened.row, [stampEvent(opened.row, end, 0)]);
  });
  return row && { id: row.id, done: Promise.resolve({ job: stateOf(context, row).job }) };
}

/** Goes on with a job whose process died. As any resume does, it refuses if the message may have been sent. */
async function resumeIfUnsent(context: Context, row: JobRow): Promise<StartedJob | undefined> {
  const { resumeJob } = await import("../resume.ts");
  const { id } = row;
  return new Promise((resolve) => {
    const done = resumeJob(context, row, { id, onEvent: () => resolve({ id, done }) }) as StartedJob["done"];
    done.catch(() => resolve(undefined));
  });
}

/** It runs in the user's own folder, since that of the job may be gone, or may have been an agent's to write in. */
async function notifierContext(caller: Context): Promise<Context> {
  const cwd = homedir();
  const actor = { name: "behest", surface: "notification", agent: false } as const;
  return { ...(await contextInFolder(caller, cwd)), actor, role: "owner", cwd, root: cwd };
}

/** It gives nothing if this job is under way elsewhere, or has been dealt with. */
export async function startNotification(caller: Context, notification: Notification): Promise<StartedJob | undefined> {
  const { home } = caller;
  const { jobId, target } = notification;
  const row = readJobRow(home.db, jobId) && currentRow(home, jobId);
  if (row && row.status !== "interrupted") return undefined;
  const context = await notifierContext(caller);
  if (row) return resumeIfUnsent(context, row);
  try {
    return await startOnce(home, launchOf(context, notification, callOf(context, target)), {});
  } catch (error) {
    return logAsFailed(context, notification, error);
  }
}

/** Throws if a message could not be given to this capability, as far as that can be told without calling it. */
export async function checkTarget(caller: Context, target: NotifyTarget): Promise<void> {
  const context = await notifierContext(caller);
  const message: Message = { event: "failed", title: "A test", text: "A test", job: "job", schedule: "schedule" };
  const { capabilities } = launchOf(context, { jobId: "", target, message }, callOf(context, target));
  // An address cannot do without its secret, and rendering that says which one to set.
  const addresses = Object.values(capabilities).flatMap(({ http }) => http?.url ?? []);
  const secrets = references(addresses).filter(([root, name]) => root === "secrets" && name !== undefined);
  for (const [, name] of secrets) new Secrets(context.home).render(asTemplate(`secrets[${toJson(name)}]`));
}
