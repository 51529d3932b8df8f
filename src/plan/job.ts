import { BehestError, type ErrorInfo } from "../core/errors.ts";
import type { Fields, Value } from "../core/value.ts";
import type { Actor } from "./actor.ts";
import type { PendingCall, PreviewMode } from "./preview.ts";
import type { Handler } from "./step.ts";

export const JOB_STATUSES = ["running", "waiting", "succeeded", "failed", "cancelled", "interrupted"] as const;
export type JobStatus = (typeof JOB_STATUSES)[number];

export type StepStatus =
  "pending" | "running" | "waiting" | "succeeded" | "failed" | "skipped" | "blocked" | "cancelled" | "unknown";

/**
 * What a line of a step's log is. A `note` is behest's own remark. A `notice` says what the step passed over, such as an
 * ignored folder or a totals row, and is shown with the job's result.
 */
export type LogStream = "stdout" | "stderr" | "note" | "notice";

/** What an `approve` step asks of a person. */
export interface Question {
  step: string;
  text: string;
  expires_at?: string;
}

/** What a step waits for. A `wait` has a wake time, an `approve` a question, and an `until` a wake time and a deadline. */
export interface StepWait {
  wakes_at?: string;
  question?: string;
  /** When the step fails, if it is still waiting. */
  deadline?: string;
}

/** Why a plan starts no more of its own steps. It was cancelled, unless it has a `failure`. */
export interface Stop {
  failure?: { path: string; error: ErrorInfo };
}

/** What a handler's rollback of its own job gives. */
export type RollbackResult = {
  /** The job that ran the reverse plan, if there was anything to take back. */
  job: string | null;
  /** The paths of the steps that it took back. */
  taken_back: string[];
  remaining: { step: string; reason: string }[];
};

/** Why a waiting job was taken up though nobody approved it. `resume` is a person who asks for no more than that. */
export type ContinueCause = "time" | "reject" | "cancel" | "resume";

/**
 * What happens in a job. The log, the terminal and the dashboard all listen to these.
 * `step` is a path: `orders`, a `for_each` item as `refunds[3]`, a nested plan's step as `report/log`.
 */
export type JobEventBody =
  | {
      type: "job.started";
      plan_id: string;
      inputs: Fields;
      cwd: string;
      actor: Actor;
      approved_by?: string;
      concurrency?: number;
      zone?: string;
      preview?: PreviewMode;
      // The folder that bounds an agent's paths. A job that can wait keeps it, as another process will continue it.
      root?: string;
      // The person who started the preview of an agent's plan.
      previewed_by?: string;
    }
  // `again`: the steps whose recorded outcome no longer counts.
  | {
      type: "job.resumed";
      actor: Actor;
      retry: string[];
      skip: string[];
      again?: string[];
      notices?: string[];
      concurrency?: number;
    }
  // The job's process ends here. The next event is `job.approved`, `job.continued` or `job.finished`.
  // `in_order`: unordered steps share a file, so the calls are to be made one at a time, as they were shown.
  | {
      type: "job.waiting";
      pending: PendingCall[];
      later: string[];
      questions?: Question[];
      wakes_at?: string;
      in_order?: true;
      notices?: string[];
    }
  // `yes`: the job does not wait again for a preview. The end of each `approve` step that it answers comes next.
  | { type: "job.approved"; actor: Actor; yes?: true; notices?: string[]; concurrency?: number }
  | { type: "job.continued"; cause: ContinueCause; actor: Actor; notices?: string[] }
  // Only in a job that has handlers, so that they go on after a wait or a crash. `within` is a nested plan's path.
  | ({ type: "job.stopping"; within?: string } & Stop)
  // `noticed_later`, here and on a step's end: another process wrote it, on finding that the job's runner was gone.
  | {
      type: "job.finished";
      status: JobStatus;
      output: Value;
      error?: ErrorInfo;
      failed_items?: number;
      noticed_later?: true;
    }
  | { type: "step.expanded"; step: string; total: number }
  // `once`: it may have an effect and is not safe to repeat, so a crash leaves it unknown.
  | { type: "step.started"; step: string; attempt: number; use: string; action: string; args: Value; once?: true }
  | { type: "step.log"; step: string; stream: LogStream; text: string }
  // `error`: why the last call of an `until` failed, if it did.
  | ({ type: "step.waiting"; step: string; error?: ErrorInfo } & StepWait)
  | { type: "step.retrying"; step: string; attempt: number; error: ErrorInfo; delay_ms: number }
  // `unmet`: the message of its capability's `expect`, for an item whose output did not meet that.
  | {
      type: "step.finished";
      step: string;
      status: StepStatus;
      output: Value;
      error?: ErrorInfo;
      unmet?: string;
      noticed_later?: true;
    };

export type JobEvent = JobEventBody & { job_id: string; seq: number; at: string };

/** Whether a process takes the job up with this event. The time before it is not working time. */
export const startsRun = ({ type }: Pick<JobEvent, "type">): boolean =>
  type === "job.started" || type === "job.resumed" || type === "job.approved" || type === "job.continued";

/** How a forced stop is known in a log from before `noticed_later`. Stored events cannot change, so nor can this. */
const FORCED_IN_OLDER_LOGS = "The job was stopped by force.";

/** Whether a job's end was written by whoever found its runner gone. Its time then says only when that was noticed. */
export const isNoticedLater = ({ noticed_later, status, error }: JobEvent & { type: "job.finished" }): boolean =>
  noticed_later ?? (status === "interrupted" || error?.message === FORCED_IN_OLDER_LOGS);

export interface Attempt {
  attempt: number;
  status: StepStatus;
  /** The resolved command line, or method and URL. */
  action: string;
  started_at: string;
  duration_ms?: number;
  error?: ErrorInfo;
}

export interface JobStep {
  id: string;
  use?: string;
  /** The list that it was written in, if it is a handler. */
  handler?: Handler;
  /** What an `approve` step asks, once it has been reached. */
  question?: string;
  /** While it waits for a time: when it goes on. */
  wakes_at?: string;
  status: StepStatus;
  output: Value;
  error?: ErrorInfo;
  attempts: Attempt[];
  started_at?: string;
  duration_ms?: number;
  /** What it passed over. */
  notices?: string[];
  /** How many items of its `for_each` failed, or may have. */
  failed_items?: number;
  /** For an item: the message of its capability's `expect`, if its output did not meet that. */
  unmet?: string;
  /** The items of a `for_each`, or the steps of a nested plan. */
  children?: JobStep[];
  /** Set when `children` has only some items of a very large `for_each`: how many of them all have each status. */
  item_statuses?: Partial<Record<StepStatus, number>>;
}

export interface JobSummary {
  id: string;
  plan_id: string;
  status: JobStatus;
  /** The request, the plan's description, or the capability that was called. */
  title: string;
  actor: Actor;
  cwd: string;
  engine: "local" | "temporal";
  started_at: string;
  /** The time for which it worked, without the time that it waited, before a resume or after a crash. */
  duration_ms?: number;
  /** How many `for_each` items failed, or may have. Under `on_error: continue` the job can still succeed. */
  failed_items?: number;
}

export interface Job extends JobSummary {
  request?: string;
  model?: string;
  usage?: { calls: number; prompt_tokens: number; completion_tokens: number };
  approved_by?: string;
  /** How many calls run at once. */
  concurrency?: number;
  /** The time zone of its date functions. A job that recorded none ran in UTC. */
  zone?: string;
  inputs: Fields;
  steps: JobStep[];
  output: Value;
  /** The notices of all its steps, each once. */
  notices?: string[];
  error?: ErrorInfo;
  /** While it waits: each call whose arguments are known, in the order in which they will start. */
  pending?: PendingCall[];
  /** While it waits: the steps whose values cannot be known until a pending call has been made. */
  later?: string[];
  /** While it waits: what its `approve` steps ask. */
  questions?: Question[];
  /** While it waits: when a wait is over or an approval expires, whichever is first. */
  wakes_at?: string;
  /** While it waits: which of its waits this is, from 1. `jobs.approve` takes it as `seen`, to approve no other. */
  wait?: number;
}

export const wentWrong = ({ status }: { status: StepStatus }): boolean => status === "failed" || status === "unknown";

export function countStatuses(steps: JobStep[]): Partial<Record<StepStatus, number>> {
  const counts: Partial<Record<StepStatus, number>> = {};
  for (const { status } of steps) counts[status] = (counts[status] ?? 0) + 1;
  return counts;
}

/** The milliseconds from a job's start to the end of its last step. Unlike its duration, this includes any pause. */
export function timelineSpan({ status, started_at, duration_ms = 0, steps }: Job, now: number): number {
  const began = Date.parse(started_at);
  if (status === "running") return Math.max(1, now - began);
  const endOf = (step: JobStep) => Date.parse(step.started_at ?? started_at) + (step.duration_ms ?? 0) - began;
  return steps.reduce((span, step) => Math.max(span, endOf(step)), Math.max(1, duration_ms));
}

export const resumeAdvice = (jobId: string): string => `To continue from here: \`behest jobs resume ${jobId}\``;

/** Whether a job has no more to do, unless it is resumed. */
export const hasEnded = ({ status }: { status: JobStatus }): boolean => status !== "running" && status !== "waiting";

/** Whether a job waits for someone to approve it, and not just for time to pass. */
export const waitsForPerson = ({ status, questions, pending, wakes_at }: Job): boolean =>
  status === "waiting" && (questions !== undefined || pending !== undefined || wakes_at === undefined);

/** What continues a job that waits for a time. */
export const wakeAdvice = (jobId: string): string =>
  `\`behest serve\` or \`behest schedules run-due\` continues it then. To wait for it here: \`behest jobs resume ${jobId}\``;

/** The error of a command that leaves a job waiting for a person. */
export function waitingError(job: Job, data: unknown = { job }): BehestError {
  const { id, questions: [question] = [] } = job;
  const refusal = question ? `reject it with \`behest jobs reject ${id}\`` : `end it with \`behest jobs cancel ${id}\``;
  // What waits may be the handlers of a job that has gone wrong.
  const failed = job.steps.find(({ status }) => status === "failed");
  const failure = failed ? `Step ${failed.id} has failed. ` : "";
  return new BehestError(
    "approval_required",
    `${failure}Job ${id} is waiting for approval${question ? `: ${question.text}` : "."}`,
    {
      suggestion: `Continue it with \`behest jobs approve ${id}\`, or ${refusal}.`,
      data,
    },
  );
}

/** A step, and all the items and nested steps inside it. */
export const withInnerSteps = (step: JobStep): JobStep[] => [step, ...(step.children ?? []).flatMap(withInnerSteps)];
