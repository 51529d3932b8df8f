import type { Observer } from "../engine/launch.ts";
import { BehestError } from "../errors.ts";
import { toJson } from "../expression/value.ts";
import type { Job } from "../plan/job.ts";
import type { Cli } from "./action.ts";
import { notice } from "./views/text.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** A wrapper such as npm passes on a Ctrl-C that the terminal has already delivered. That is not a second one. */
const ECHO_MS = 50;

/**
 * Runs work that a signal stops cleanly, with the signal's name as the reason's message.
 * A second Ctrl-C exits at once, and the watchdog ends the steps' processes.
 */
export async function interruptibly<T>(work: (signal: AbortSignal) => Promise<T>, announce = false): Promise<T> {
  const controller = new AbortController();
  let firstAt: number | undefined;
  const stop = (name: string) => {
    if (name === "SIGINT" && firstAt !== undefined && performance.now() - firstAt > ECHO_MS) process.exit(130);
    if (firstAt === undefined && announce && name === "SIGINT") notice("Stopping. Press Ctrl-C again to force it.");
    firstAt ??= performance.now();
    controller.abort(new DOMException(name, "AbortError"));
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

/** Runs or follows a job in view of the user, and throws its error unless it succeeded or was left running. */
export async function runJob(
  cli: Cli,
  flags: RunFlags,
  start: (observer: Observer) => Promise<{ job: Job }>,
): Promise<{ job: Job }> {
  const view = flags.events || flags.quiet ? undefined : (await import("./views/live.ts")).progress(flags);
  const printEvent: Observer["onEvent"] = (event) => process.stdout.write(`${toJson(event)}\n`);
  const onEvent = flags.events ? printEvent : view?.show;
  const { job } = await interruptibly((signal) => start({ signal, onEvent }), cli.human && !flags.watching).finally(
    view?.close,
  );
  cli.envelope.job_id = job.id;
  if (!job.error) return { job };
  const { type, message, suggestion, retryable } = job.error;
  const next = job.steps.length > 1 || job.steps[0]?.children || job.steps[0]?.status === "unknown";
  const resume = next && !suggestion.includes(job.id) ? `To continue from here: \`behest jobs resume ${job.id}\`` : "";
  throw new BehestError(type, message, {
    suggestion: [suggestion, resume].filter(Boolean).join("\n"),
    retryable,
    data: { job },
  });
}
