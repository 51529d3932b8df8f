import { Option } from "commander";
import { BehestError, type ErrorInfo } from "../core/errors.ts";
import { toJson } from "../core/value.ts";
import type { JobObserver } from "../engine/launch.ts";
import {
  type Job,
  type JobStep,
  resumeAdvice,
  waitingError,
  waitsForPerson,
  wakeAdvice,
  withInnerSteps,
} from "../plan/job.ts";
import { ROLLBACK } from "../plan/step.ts";
import type { Cli, View } from "./action.ts";
import { notice } from "./views/text.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** A wrapper such as npm passes on a Ctrl-C that the terminal has already delivered. That is not a second one. */
const ECHO_MS = 50;

/**
 * Runs work that a signal stops cleanly, with the signal's name as the reason's `signalName`.
 * A second Ctrl-C exits at once, and the watchdog ends the steps' processes.
 */
export async function interruptibly<T>(work: (signal: AbortSignal) => Promise<T>, announce = false): Promise<T> {
  const controller = new AbortController();
  let firstAt: number | undefined;
  const stop = (name: string) => {
    if (name === "SIGINT" && firstAt !== undefined && performance.now() - firstAt > ECHO_MS) process.exit(130);
    if (firstAt === undefined && announce && name === "SIGINT") notice("Stopping. Press Ctrl-C again to force it.");
    firstAt ??= performance.now();
    controller.abort(Object.assign(new DOMException(name, "AbortError"), { signalName: name }));
  };
  for (const name of SIGNALS) process.on(name, stop);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of SIGNALS) process.off(name, stop);
  }
}

export interface RunFlags {
  /** Streams the job's events to stdout as JSON lines. */
  events?: boolean;
  /** Shows no progress, as for a direct call that is piped. */
  quiet?: boolean;
  /** The signal only ends the view of a job that runs elsewhere. */
  watching?: boolean;
}

type Start = (observer: JobObserver) => Promise<{ job: Job }>;

/** Runs or follows a job in view of the user, until it ends or waits. */
export async function followJob(cli: Cli, flags: RunFlags, start: Start): Promise<Job> {
  const view = flags.events || flags.quiet ? undefined : (await import("./views/live.ts")).progress(flags);
  const printEvent: JobObserver["onEvent"] = (event) => process.stdout.write(`${toJson(event)}\n`);
  const onEvent = flags.events ? printEvent : view?.show;
  const { job } = await interruptibly((signal) => start({ signal, onEvent }), cli.human && !flags.watching).finally(
    view?.close,
  );
  return job;
}

const hasFailedRollback = ({ steps }: Job): boolean =>
  steps.flatMap(withInnerSteps).some(({ use, status }) => use === ROLLBACK && status === "failed");

/** A direct call has no plan for the user to correct. */
const isDirectCall = ({ request, steps }: Job): boolean =>
  request === undefined && steps.length === 1 && steps[0]?.id === "call";

/** What to do about a plan that cannot work as it is. */
async function correctionAdvice({ behest: { context } }: Cli, job: Job): Promise<string | undefined> {
  const { id, plan_id, request } = job;
  if (isDirectCall(job)) return undefined;
  const { modelEndpoint } = await import("../model/endpoint.ts");
  const byHand = `${request === undefined ? "in its file or " : ""}with \`behest plans edit ${plan_id}\``;
  return modelEndpoint(context.home)
    ? `Correct the plan ${byHand}, or have the model do that: \`behest ask --fix ${id}\``
    : `Correct the plan ${byHand}, and run it again.`;
}

async function wayOn(cli: Cli, job: Job, { missing_field, fails_again }: ErrorInfo): Promise<string | undefined> {
  if (missing_field || fails_again) return correctionAdvice(cli, job);
  const hasMoreToDo = job.steps.length > 1 || job.steps[0]?.children || job.steps[0]?.status === "unknown";
  if (!hasMoreToDo || hasFailedRollback(job)) return undefined;
  // The error's own advice may be to change a step, and a resume would not see that change.
  const isPlainFailure = job.status === "failed" && !job.steps.flatMap(withInnerSteps).some(isInDoubt);
  if (!isPlainFailure) return resumeAdvice(job.id);
  const resuming = `If the plan itself needs no change, continue from here: \`behest jobs resume ${job.id}\``;
  return isDirectCall(job) ? resuming : `To change a step: \`behest plans edit ${job.plan_id}\`\n${resuming}`;
}

const isInDoubt = ({ status }: JobStep): boolean => status === "unknown";

/** Why a job did not succeed, and how to go on. */
export async function jobError(cli: Cli, job: Job): Promise<BehestError> {
  const error = job.error as ErrorInfo;
  // An interrupted job's own error gives the same advice.
  const advice = new Set([error.suggestion, await wayOn(cli, job, error)]);
  return new BehestError(error.type, error.message, {
    suggestion: [...advice].filter(Boolean).join("\n"),
    retryable: error.retryable,
    data: { job },
  });
}

/** Makes a job the command's outcome: it throws unless the job succeeded, or goes on by itself. */
export async function concludeJob(cli: Cli, job: Job, { isPreviewSeen = false } = {}): Promise<{ job: Job }> {
  const isLeftToTime = job.status === "waiting" && !waitsForPerson(job);
  const wake = isLeftToTime ? [`Job ${job.id} waits until ${job.wakes_at}. ${wakeAdvice(job.id)}`] : [];
  const notices = [...(cli.envelope.notices ?? []), ...(job.notices ?? []), ...(cli.human ? [] : wake)];
  Object.assign(cli.envelope, { job_id: job.id, notices: notices.length > 0 ? notices : undefined });
  if (cli.human) await (await import("./outcome.ts")).tellOutcome(cli, job, isPreviewSeen);
  if (waitsForPerson(job)) throw waitingError(job);
  if (job.error) throw await jobError(cli, job);
  return { job };
}

export const runJob = async (cli: Cli, flags: RunFlags, start: Start): Promise<{ job: Job }> =>
  concludeJob(cli, await followJob(cli, flags, start));

export const eventsOption = () => new Option("--events", "stream the job's events to stdout as JSON lines");

export const resultView: View<{ job: Job }> = async (data, cli) =>
  (await import("./views/result.ts")).showResult(data, cli);
