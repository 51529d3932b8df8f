import { JOB_STATUSES, type StepStatus } from "../../plan/job.ts";
import {
  choice,
  count,
  countFromZero,
  flag,
  type InputOf,
  type InputsOf,
  inputOfType,
  limit,
  optional,
  text,
  texts,
} from "../inputs.ts";
import { operation } from "../operation.ts";
import { concurrency, inputValues } from "./common.ts";
import { partial } from "./undo.ts";

const jobId = text("id", "a job's id, the start of one, or `last`", { label: "job" });
const stepPath = (description: string) => text("step", description, { label: "path" });

const answeredSteps = texts("step", "answer only this `approve` step, and leave the others open", { label: "path" });
const seen = count("seen", "the `wait` of the job as you saw it; a later one is not answered", { label: "n" });

const jobFilter = [
  choice(JOB_STATUSES)("status", "only those in this state"),
  text("capability", "those whose plan uses it; * stands for any text", { label: "id" }),
  text("plan", "the runs of one plan", { label: "id" }),
  text("since", "a span back from now such as 2h, or a date", { label: "time" }),
  text("until", "likewise", { label: "time" }),
  text("text", "each is found in the id, the title, the inputs, a command or an error", { label: "words" }),
] as const;

export type JobFilter = InputOf<{ options: typeof jobFilter }>;

export const jobsOperations = {
  list: operation({
    summary: "List jobs, newest first",
    role: "viewer",
    options: [
      ...jobFilter,
      limit(20),
      flag("outline", "also give the start of each one's input and error, and when a sleeping one goes on", {
        notIn: ["cli"],
      }),
    ],
    http: [{ at: "GET /api/jobs", aliases: { q: "text", command: "capability" } }],
  }),
  // Before `show`, whose route would take "stats" for an id.
  stats: operation({
    summary: "Count jobs, calls, failures, times and tokens",
    role: "viewer",
    options: jobFilter,
    http: [{ at: "GET /api/jobs/stats" }],
  }),
  show: operation({
    summary: "Show a job's steps, timeline and result",
    role: "viewer",
    args: [jobId],
    http: [{ at: "GET /api/jobs/:id" }],
  }),
  summary: operation({
    summary: "Show a job without its steps and output",
    role: "viewer",
    args: [jobId],
    http: [{ at: "GET /api/jobs/:id/summary" }],
  }),
  watch: operation({
    summary: "Follow a job until it ends or waits; stopping the watch leaves it running",
    role: "viewer",
    args: [jobId],
  }),
  logs: operation({
    summary: "Give a job's events so far, with what its steps printed",
    role: "viewer",
    args: [jobId],
    options: [stepPath("only this step and those inside it, such as refunds[3] or report/log")],
    http: [{ at: "GET /api/jobs/:id/logs" }],
  }),
  events: operation({
    summary: "Stream a job's events, from `after` or, over HTTP, from Last-Event-ID",
    role: "viewer",
    args: [jobId],
    options: [
      countFromZero("after", "only the events whose seq is greater"),
      flag("follow", "go on until the job ends", { notIn: ["http"] }),
    ],
    http: [{ at: "GET /api/jobs/:id/events" }],
  }),
  output: operation({
    summary: "Give a job's or a step's output as it is, however large",
    role: "viewer",
    args: [jobId],
    options: [stepPath("this step's, not the job's")],
    http: [{ at: "GET /api/jobs/:id/output" }],
  }),
  cancel: operation({
    summary: "Stop a job that runs or waits, wherever it is",
    role: "agent",
    args: [jobId],
    http: [{ at: "POST /api/jobs/:id/cancel" }],
  }),
  approve: operation({
    summary: "Continue a waiting job: answer its `approve` steps, and make the calls that its preview showed",
    role: "owner",
    args: [jobId],
    options: [
      flag("yes", "do not wait again before a destructive step that the preview could not show", { short: "y" }),
      seen,
      answeredSteps,
      concurrency,
    ],
    startsJob: true,
    http: [{ at: "POST /api/jobs/:id/approve" }],
  }),
  reject: operation({
    summary: "Say no to a waiting job's `approve` step, so that the job fails",
    role: "owner",
    args: [jobId],
    options: [text("reason", "why, for the job's log and its handlers", { label: "text" }), seen, answeredSteps],
    http: [{ at: "POST /api/jobs/:id/reject" }],
  }),
  resume: operation({
    summary: "Continue a failed, cancelled or interrupted job, or sit out a job's long wait",
    role: "agent",
    args: [jobId],
    options: [
      texts(
        "retry",
        "a step to run again: an unknown one that did not take effect, or a failure that the plan went on from",
        { label: "step" },
      ),
      texts("skip", "an unknown or failed step to go on without", { label: "step" }),
      concurrency,
    ],
    startsJob: true,
    http: [{ at: "POST /api/jobs/:id/resume" }],
  }),
  replay: operation({
    summary: "Give the plan that runs a job again, in the job's folder; it runs nothing",
    role: "agent",
    args: [jobId],
    options: [inputValues],
    http: [{ at: "POST /api/jobs/:id/replay" }],
  }),
  rollback: operation({
    summary: "Make a plan that takes a job back; it runs nothing",
    role: "agent",
    args: [jobId],
    options: [partial],
    http: [{ at: "POST /api/jobs/:id/rollback" }],
  }),
  diff: operation({
    summary: "Compare two jobs: their inputs, steps, statuses and outputs",
    role: "viewer",
    args: [text("a", "a job's id, the start of one, or `last`"), text("b", "the job to compare it with")],
    http: [{ at: "GET /api/jobs/:a/diff/:b" }],
  }),
  export: operation({ summary: "Give whole jobs, newest first", role: "viewer", options: jobFilter }),
  verify: operation({
    summary: "Check that no event of a job was changed or removed",
    role: "viewer",
    args: [optional(text("id", "by default, every job", { label: "job" }))],
  }),
  prune: operation({
    summary: "Erase ended jobs with their data, and give the space back",
    role: "owner",
    options: [
      text("olderThan", "a span such as 30d, or a date", { label: "time" }),
      countFromZero("keep", "keep the newest n, whatever their age", { label: "n" }),
      flag("plans", "also the unnamed plans that nothing uses"),
      flag("dryRun", "only count them"),
    ],
  }),
  calls: operation({
    summary: "Give a capability's latest attempts, newest first",
    role: "viewer",
    args: [text("capability")],
    options: [inputOfType<StepStatus>({ type: "string" })("status", "only those that ended so"), limit(20)],
  }),
};

export type JobsInputs = InputsOf<typeof jobsOperations>;
