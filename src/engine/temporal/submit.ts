import { Session } from "../../drivers/session.ts";
import { BehestError } from "../../errors.ts";
import { mapValues, parseJson, toJson } from "../../expression/value.ts";
import type { Home } from "../../home/home.ts";
import { milliseconds } from "../../plan/duration.ts";
import type { Job, JobEvent } from "../../plan/job.ts";
import { requestCancel, setRemote } from "../../store/jobs.ts";
import { JobFold } from "../fold.ts";
import { streamEvents } from "../history.ts";
import { type Launch, type Observer, type Resumption, type Started, summarize } from "../launch.ts";
import { openJob, publish } from "../opening.ts";
import { finishedSteps, prepare } from "../prepare.ts";
import { withResult } from "../storable.ts";
import { Cluster, type Remote } from "./cluster.ts";
import { needsStore, PAYLOAD_BYTES, type Progress, type Submission, sizeOf, WORKFLOW } from "./contract.ts";
import { waitForWorker } from "./mirror.ts";

/** The signals that end the client and not the job: the terminal has closed, or the machine is going down. */
const PARTINGS = ["SIGHUP", "SIGTERM"];

/** Hands a job to Temporal, and follows it. */
export async function start(home: Home, launch: Launch, observer: Observer, resumption?: Resumption): Promise<Started> {
  const { id, plan, cwd, root, actor } = launch;
  if (resumption) refuseForgotten(resumption);
  const cluster = new Cluster(home);
  const session = new Session({ home, cwd, actor, root });
  const summary = summarize(launch);
  const fold = resumption?.fold ?? new JobFold(summary, plan);
  const { now } = prepare(session, launch, fold.job.started_at);
  const finished = resumption ? [...finishedSteps(resumption, (masked) => masked)] : [];
  const submission = toJson({ ...submissionOf(session, launch), now, finished, stored: cluster.store.isSet });
  if (!cluster.store.isSet && sizeOf(submission) > PAYLOAD_BYTES) throw needsStore("A plan and values of this size");
  await cluster.store.share(submission);

  const opening = await cluster.withClient(async (client) => {
    const { row, events, release } = openJob(home, launch, summary, resumption);
    // Each resumption is a workflow of its own. Its name is on the disk first, so that no crash can lose track of it.
    const remote: Remote = { cluster: cluster.name, workflow: `behest-${id}-${row.events}` };
    const progress: Progress = { events: row.events, journal: [], wakes: [], starts: {} };
    try {
      home.db.durably(() => setRemote(home.db, id, toJson(remote)));
      const options = { workflowId: remote.workflow, taskQueue: cluster.queue, args: [submission, toJson(progress)] };
      const { firstExecutionRunId } = await cluster.reach(() => client.workflow.start(WORKFLOW, options));
      setRemote(home.db, id, toJson({ ...remote, run: firstExecutionRunId }));
      return events;
    } finally {
      release();
    }
  });
  return { id, done: attend(session, fold, observer, opening) };
}

function submissionOf({ home, secrets }: Session, launch: Launch): Omit<Submission, "now" | "finished" | "stored"> {
  const { id, cwd, root, actor, plan, inputs, concurrency } = launch;
  return {
    origin: { id, cwd, root, actor },
    program: { inputs: plan.inputs, steps: plan.steps, output: plan.output, optional: plan.optional },
    capabilities: mapValues(launch.capabilities, (capability) => {
      const { id, hash, effect, idempotent, timeout, retry, limits, runs_on, steps, select } = capability;
      return {
        id,
        hash,
        effect,
        idempotent,
        timeout,
        retry,
        limits,
        runs_on,
        select: steps && select && secrets.mask(select),
      };
    }),
    inputs,
    concurrency,
    wait_for_worker_ms: waitForWorker(home),
    lost_after_ms: milliseconds(home.config.temporal?.lost_after ?? "30s"),
  };
}

function refuseForgotten({ row }: Resumption): void {
  if (!parseJson<Remote | null>(row.remote ?? "null")?.forgotten) return;
  throw new BehestError("invalid_argument", `It is not known which steps of job ${row.id} ran.`, {
    suggestion: `Check their effects, then start a new job with \`behest execute ${row.plan_id} --engine temporal\`.`,
  });
}

async function attend(session: Session, fold: JobFold, observer: Observer, opening: JobEvent[]): Promise<{ job: Job }> {
  const { home } = session;
  const { id } = fold.job;
  const { signal } = observer;
  const parting = new AbortController();
  const stop = () => (PARTINGS.includes(signal?.reason?.message) ? parting.abort() : requestCancel(home.db, id));
  if (signal?.aborted) stop();
  signal?.addEventListener("abort", stop);
  try {
    for (const event of opening) publish(home, fold, observer, event);
    const options = { after: opening.at(-1)?.seq, follow: true, signal: parting.signal };
    for await (const event of streamEvents(home, id, options)) publish(home, fold, observer, event);
  } finally {
    signal?.removeEventListener("abort", stop);
  }
  return { job: await withResult(fold.job, () => session) };
}
