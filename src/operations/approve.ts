// A person's answer to a waiting job: an approval of its preview and its questions, or a rejection.

import { pathFrom } from "../builtins/files/inspect.ts";
import { changedSince } from "../builtins/preview/index.ts";
import { BehestError, type ErrorInfo, messageOf } from "../core/errors.ts";
import { suggest } from "../core/suggest.ts";
import { plural } from "../core/text.ts";
import type { Session } from "../drivers/session.ts";
import { currentRow } from "../engine/history.ts";
import type { JobObserver } from "../engine/launch.ts";
import type { StepOutcome } from "../engine/protocol.ts";
import { isWithinStep } from "../engine/step-paths.ts";
import { realPath } from "../home/paths.ts";
import { type Job, type Question, waitsForPerson, wakeAdvice } from "../plan/job.ts";
import { settleReview } from "../policy/gate.ts";
import { Secrets } from "../secrets/secrets.ts";
import { readJobSnapshot } from "../store/job-snapshots.ts";
import type { JobRow } from "../store/jobs.ts";
import { claimRequest } from "./approved-runs.ts";
import type { Context } from "./context.ts";
import { continueOrEnd, continueWaiting, hasExpired, hasHandlers, storedJob, withoutHandlers } from "./continue-job.ts";
import { shownJob, stateOf } from "./find-jobs.ts";
import { noteStartedJob } from "./launch.ts";
import type { JobsInputs } from "./table/jobs.ts";

const PATHS_NAMED = 5;

type Answer = { step?: string[]; seen?: number; reason?: string } & JobObserver;

function notWaitingError({ id, status }: JobRow): BehestError {
  return new BehestError("invalid_argument", `Job ${id} is not waiting for approval: its status is ${status}.`, {
    suggestion: `See \`behest jobs show ${id}\`. \`behest jobs list --status waiting\` has the jobs that wait.`,
  });
}

function unseenWaitError(job: Job): BehestError {
  return new BehestError("approval_required", `Job ${job.id} now waits before other calls than those that you saw.`, {
    suggestion: `See them with \`behest jobs show ${job.id}\`, and approve it again.`,
    data: { job },
  });
}

function changedError(job: Job, changed: string[]): BehestError {
  const more = changed.length > PATHS_NAMED ? ` and ${plural(changed.length - PATHS_NAMED, "other")}` : "";
  const paths = changed.slice(0, PATHS_NAMED).join(", ") + more;
  const advice = job.questions
    ? `See what it would do now with \`behest jobs resume ${job.id}\`, and then answer it again.`
    : `End it with \`behest jobs cancel ${job.id}\`, and preview the plan again.`;
  return new BehestError("validation_error", `Nothing ran: ${paths} changed after the preview.`, {
    suggestion: `The job still waits. ${advice}`,
    data: { job, changed },
  });
}

/** Another person may have been quicker, and then the files may have changed because the job has changed them. */
function refuseIfTaken(context: Context, row: JobRow): void {
  const latest = currentRow(context.home, row.id);
  if (latest.events === row.events) return;
  throw latest.status === "waiting" ? unseenWaitError(stateOf(context, latest).job) : notWaitingError(latest);
}

/** The questions that an answer is for: those of the steps that it names, or else all that are open. */
function chosenQuestions({ id, questions = [] }: Job, steps: string[] = []): Question[] {
  const isWithin = (outer: string) => (question: Question) => isWithinStep(question.step, outer);
  const unasked = steps.find((step) => !questions.some(isWithin(step)));
  if (unasked === undefined) {
    return questions.filter((question) => steps.length === 0 || steps.some((step) => isWithin(step)(question)));
  }
  const asking = questions.map(({ step }) => step);
  throw new BehestError("invalid_argument", `Job ${id} is not waiting for an answer at step ${unasked}.`, {
    suggestion: asking.length > 0 ? suggest(unasked, asking) : `See \`behest jobs show ${id}\`.`,
  });
}

/** The job that is being answered, if it waits for a person and is as they saw it. */
async function jobToAnswer(context: Context, row: JobRow, { step, seen }: Answer) {
  if (row.status !== "waiting") throw notWaitingError(row);
  const stored = storedJob(context, row);
  const { job } = stored.state;
  refuseIfTaken(context, row);
  if (!waitsForPerson(job)) {
    throw new BehestError("invalid_argument", `Job ${job.id} waits until ${job.wakes_at}, and not for a person.`, {
      suggestion: wakeAdvice(job.id),
    });
  }
  if (seen !== undefined && seen !== job.wait) throw unseenWaitError((await shownJob(context, job)).job);
  return { stored, questions: chosenQuestions(job, step) };
}

const answersOf = (questions: Question[], outcome: StepOutcome) =>
  new Map(questions.map(({ step }) => [step, outcome]));

/** Fails the job's `approve` steps, and runs its handlers here. */
export async function rejectJob(context: Context, row: JobRow, input: Answer): Promise<{ job: Job }> {
  const { stored, questions } = await jobToAnswer(context, row, input);
  if (questions.length === 0) {
    throw new BehestError("invalid_argument", `Job ${row.id} is a preview, and has no \`approve\` step to reject.`, {
      suggestion: `End it with \`behest jobs cancel ${row.id}\`.`,
    });
  }
  const reason = new Secrets(context.home).redact(input.reason?.trim() ?? "");
  const error = new BehestError("denied", `${context.actor.name} rejected it${reason ? `: ${reason}` : "."}`).info;
  const answers = answersOf(questions, { status: "failed", output: null, error });
  const errorFor = (obstacle: ErrorInfo) => (hasHandlers(stored.plan) ? withoutHandlers(error, obstacle) : error);
  const { signal, onEvent } = input;
  const started = await continueOrEnd(
    context,
    stored,
    { cause: "reject", answers },
    { signal, onEvent, status: "failed", errorFor },
  );
  if (!started) throw notWaitingError(currentRow(context.home, row.id));
  return started.done;
}

/** Continues a waiting job from its stored outputs. If this throws, the job waits as it did. */
export async function approveJob(context: Context, row: JobRow, input: JobsInputs["approve"] & Answer) {
  const { home, actor } = context;
  const snapshot = readJobSnapshot(home.db, row.seq);
  const { stored, questions } = await jobToAnswer(context, row, input);
  const { plan, state } = stored;
  const { job } = state;
  if (!snapshot) throw new BehestError("internal_error", `Job ${job.id} has lost the record of its files.`);
  // An approval expires on time even where nothing was running to notice it.
  if (questions.some(hasExpired)) return (await continueWaiting(context, stored, { cause: "time" }, input)).done;

  const isFirstOfPreview = job.approved_by === undefined && state.approvals !== undefined;
  const checkFiles = async (session: Session) => {
    const changed = await changedSince(snapshot, session);
    refuseIfTaken(context, row);
    if (changed.length === 0) {
      if (isFirstOfPreview && plan.actor.agent) claimRequest(home.db, job);
      return;
    }
    const folder = realPath(job.cwd);
    const paths = changed.map((path) => session.secrets.redact(pathFrom(folder, path)));
    throw changedError((await shownJob(context, job)).job, paths);
  };

  const approval = { yes: input.yes === true, checkFiles };
  const answers = answersOf(questions, {
    status: "succeeded",
    output: { by: actor.name, at: new Date().toISOString() },
  });
  const { done } = await continueWaiting(context, stored, { approval, answers, concurrency: input.concurrency }, input);
  noteStartedJob(context, job.id);
  try {
    const handOver = state.approvals?.previewedBy !== undefined;
    if (isFirstOfPreview && job.actor.agent) settleReview(home.db, job, actor.name, { handOver });
  } catch (error) {
    // The job is running already, so this must not end the command.
    home.notify(`Plan ${plan.id} is still listed as waiting: ${messageOf(error)}`);
  }
  return done;
}
