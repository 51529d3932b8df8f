// A person's review of a plan at a terminal: its preview, the menu, and the approval of that same job.

import { BehestError } from "../core/errors.ts";
import type { JobObserver } from "../engine/launch.ts";
import type { PlanWithVerdict } from "../operations/shown-plan.ts";
import { type Job, waitsForPerson } from "../plan/job.ts";
import type { Cli } from "./action.ts";
import { choose, type MenuChoice } from "./menu.ts";
import { concludeJob, followJob, interruptibly, jobError, runJob } from "./run-job.ts";
import type { FoldedText } from "./views/call-list.ts";
import { showPreview } from "./views/preview.ts";
import { notice, say, showError } from "./views/text.ts";

/** Starts a job of the plan under review. */
export type StartJob = (
  options: JobObserver & { yes?: boolean; preview?: boolean; localReads?: boolean },
) => Promise<{ job: Job }>;

interface MenuOptions<Other extends string> {
  /** The choices besides Preview, Run and Cancel. */
  others?: MenuChoice<Other>[];
  /** The cursor starts on Run, and not on Cancel. */
  suggestsRun?: boolean;
  /** An `approve` step asks. Its answers take the place of Run, and backing out decides nothing. */
  isQuestion?: boolean;
}

export interface Review<Other extends string> extends MenuOptions<Other> {
  /** The person has seen its dry run. */
  shown: PlanWithVerdict;
  start: StartJob;
  /**
   * An agent has asked for it. Run is then offered only with a preview, whose job the agent is given in place of a second
   * run. The other choices are offered even if the preview finds nothing to change.
   */
  isAgentsRequest?: boolean;
}

/** A job that ran, or the choice that was made in its place. In neither case is a job left waiting. */
export type Reviewed<Other> = { job: Job } | { choice: Other | "cancel" };

const RUN = { value: "run", label: "Run" } as const;
const PREVIEW = { value: "preview", label: "Preview", hint: "run its reads, and see the real changes" } as const;
const APPROVE = { value: "run", label: "Approve" } as const;
const REJECT = { value: "reject", label: "Reject", hint: "the job fails" } as const;
const LATER = { label: "Later", hint: "the job goes on waiting" };
const SEE_ALL = { value: "all", label: "See all", hint: "every file and line" } as const;

/** Shows a list of changes, and asks until the person has made a choice other than to see more of it. */
export function askAboutChanges<Other extends string = never>(
  show: (all: boolean) => FoldedText,
  { others = [], suggestsRun, isQuestion }: MenuOptions<Other> = {},
): Promise<Other | "run" | "cancel"> {
  return interruptibly(async (signal) => {
    const { text, isFolded } = show(false);
    say(text);
    const choices = [...(isFolded ? [SEE_ALL] : []), isQuestion ? APPROVE : RUN, ...others];
    for (;;) {
      const initial = suggestsRun ? "run" : "cancel";
      const choice = await choose<Other | "run" | "all">(choices, initial, signal, isQuestion ? LATER : undefined);
      if (choice !== "all") return choice;
      const { page } = await import("./pager.ts");
      await page(show(true).text, process.stderr, signal);
    }
  });
}

function askAbout<Other extends string = never>(cli: Cli, job: Job, { others, suggestsRun }: MenuOptions<Other> = {}) {
  const lookup = cli.behest.context.catalog.get;
  for (const text of job.notices ?? []) notice(text);
  const wouldFail = job.pending?.some(({ problem }) => problem !== undefined);
  return askAboutChanges((all) => showPreview(job, { lookup, all }), {
    others,
    isQuestion: job.questions !== undefined,
    suggestsRun: suggestsRun && !wouldFail,
  });
}

/** Whether a job waits only for its preview to be approved. Nobody would come back to that. */
const isMerePreview = (job: Job): boolean => waitsForPerson(job) && !job.questions;

/** Runs `work`, and then ends the job if it is still a mere preview, however the work ended. */
async function leavingNoneWaiting<T>({ behest }: Cli, jobId: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } finally {
    const isWaiting = (await behest.jobs.summary(jobId)).status === "waiting";
    if (isWaiting && isMerePreview((await behest.jobs.show(jobId)).job)) await behest.jobs.cancel(jobId);
  }
}

async function approve(cli: Cli, { id, wait, questions }: Job): Promise<Job> {
  try {
    const job = await followJob(cli, {}, (observer) => cli.behest.jobs.approve(id, { ...observer, seen: wait }));
    if (isMerePreview(job)) say("The changes so far are made. The next ones could not be known before.");
    return job;
  } catch (error) {
    const hasChanged = error instanceof BehestError && Object.hasOwn(error.data ?? {}, "changed");
    if (!hasChanged) throw error;
    if (questions) {
      say(`${error.message} This is what the job would do now.`);
      return followJob(cli, {}, (observer) => cli.behest.jobs.resume(id, observer));
    }
    // The error's own advice is for a job that goes on waiting, and this one will not.
    const suggestion = "Run the command again, to see what it would do now.";
    throw new BehestError(error.type, error.message, { suggestion, data: error.data });
  }
}

async function reject(cli: Cli, { id, wait }: Job): Promise<Job> {
  const { text } = await import("@clack/prompts");
  const typed = await text({ message: "Why? (optional)", output: process.stderr });
  const reason = typeof typed === "string" ? typed : undefined;
  return followJob(cli, {}, (observer) => cli.behest.jobs.reject(id, { ...observer, reason, seen: wait }));
}

/** Takes a job to its end, and asks each time that it waits for a person. A question may be left for later. */
export function seeThrough(cli: Cli, started: Job): Promise<{ job: Job }> {
  return leavingNoneWaiting(cli, started.id, async () => {
    let job = started;
    while (waitsForPerson(job) && !cli.behest.context.actor.agent) {
      const choice = await askAbout(cli, job, { others: job.questions ? [REJECT] : [] });
      if (choice === "run") job = await approve(cli, job);
      else if (choice === "reject") job = await reject(cli, job);
      else if (job.questions) return concludeJob(cli, job, { isPreviewSeen: true });
      else job = (await cli.behest.jobs.cancel(job.id)).job;
    }
    return concludeJob(cli, job);
  });
}

async function previewAndAsk<Other extends string>(
  cli: Cli,
  review: Review<Other>,
  localReads: boolean,
): Promise<Reviewed<Other>> {
  const { start, others = [], isAgentsRequest } = review;
  const job = await followJob(cli, {}, (observer) => start({ ...observer, preview: true, localReads }));
  if (job.status === "waiting" && !isMerePreview(job)) return seeThrough(cli, job);
  if (job.status === "waiting") {
    return leavingNoneWaiting(cli, job.id, async () => {
      const choice = await askAbout(cli, job, review);
      const { status } = await cli.behest.jobs.summary(job.id);
      if (status === "waiting" && choice === "run") return seeThrough(cli, await approve(cli, job));
      if (status === "waiting" || (status === "cancelled" && choice !== "run"))
        return { choice: choice as Other | "cancel" };
      say(`Meanwhile job ${job.id} was ${status === "cancelled" ? "cancelled" : "approved"} elsewhere.`);
      return runJob(cli, { watching: true }, (observer) => cli.behest.jobs.watch(job.id, observer));
    });
  }
  if (job.status === "succeeded") say("There is nothing to change.");
  // A read that fails is often the plan's fault, which the other choices can mend.
  const hasOtherWays = job.status === "failed" ? others.length > 0 : job.status === "succeeded" && isAgentsRequest;
  if (!hasOtherWays) return concludeJob(cli, job);
  if (job.error) say(showError(await jobError(cli, job)));
  return { choice: await interruptibly((signal) => choose(others, "cancel", signal)) };
}

export async function reviewPlan<Other extends string = never>(
  cli: Cli,
  review: Review<Other>,
): Promise<Reviewed<Other>> {
  const { shown, start, others = [], suggestsRun, isAgentsRequest } = review;
  if (shown.preview === "automatic") return previewAndAsk(cli, review, true);
  const choices = [...(shown.preview ? [PREVIEW] : []), ...(isAgentsRequest ? [] : [RUN]), ...others];
  const initial = shown.preview ? "preview" : suggestsRun ? "run" : "cancel";
  const choice = await interruptibly((signal) => choose<Other | "run" | "preview">(choices, initial, signal));
  if (choice === "preview") return previewAndAsk(cli, review, false);
  if (choice !== "run") return { choice };
  return seeThrough(cli, await followJob(cli, {}, (observer) => start({ ...observer, yes: true })));
}
