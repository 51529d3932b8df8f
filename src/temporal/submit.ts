import { milliseconds } from "../core/duration.ts";
import { BehestError } from "../core/errors.ts";
import { toStoredJson } from "../core/stored-json.ts";
import { mapValues, parseJson, toJson } from "../core/value.ts";
import { Session } from "../drivers/session.ts";
import { streamEvents } from "../engine/history.ts";
import { JobState } from "../engine/job-state.ts";
import { type JobObserver, type Launch, type Resumption, type StartedJob, summarize } from "../engine/launch.ts";
import { notifyObserver, openJob } from "../engine/open-job.ts";
import { progressOf, schedulerSetup } from "../engine/prepare.ts";
import { jobForCaller } from "../engine/stored-values.ts";
import type { Home } from "../home/home.ts";
import type { Job, JobEvent } from "../plan/job.ts";
import { allSteps, type Program, ROLLBACK } from "../plan/step.ts";
import { consentFor } from "../policy/gate.ts";
import { requestCancel, setRemote } from "../store/jobs.ts";
import { Cluster, type Remote } from "./cluster.ts";
import { type Handover, needsStore, PAYLOAD_BYTES, payloadSize, type Submission, WORKFLOW } from "./contract.ts";
import { mirrorUntilEnd, waitForWorker } from "./mirror.ts";

/** The signals that end the client and not the job: the terminal has closed, or the machine is going down. */
const CLIENT_ONLY_SIGNALS = ["SIGHUP", "SIGTERM"];

/** Hands a job to Temporal, and follows it. */
export async function start(
  home: Home,
  launch: Launch,
  observer: JobObserver,
  resumption?: Resumption,
): Promise<StartedJob> {
  const { id, plan, cwd, root, actor } = launch;
  refuseOwnRollback(plan);
  const cluster = new Cluster(home);
  if (resumption) requireResumable(resumption, cluster);
  const session = new Session({ home, cwd, actor, root });
  const summary = summarize(launch);
  const state = resumption?.state ?? new JobState(summary, plan);
  const { now } = schedulerSetup(session, launch, state.job.started_at);
  const submission = toStoredJson({
    ...submissionOf(session, launch, resumption),
    ...progressToSubmit(resumption),
    now,
    stored: cluster.store.isSet,
  });
  if (!cluster.store.isSet && payloadSize(submission) > PAYLOAD_BYTES)
    throw needsStore("A plan and values of this size");
  await cluster.store.share(submission);

  const opening = await cluster.withClient(async (client) => {
    const { row, events, release } = openJob(home, launch, summary, resumption);
    // Each resumption is a workflow of its own. Its name is on the disk first, so that no crash can lose track of it.
    const remote: Remote = { cluster: cluster.name, queue: cluster.queue, workflow: `behest-${id}-${row.events}` };
    const progress: Handover = { events: row.events, journal: [], wakes: [], starts: {} };
    try {
      home.db.durably(() => setRemote(home.db, id, toJson(remote)));
      const options = {
        workflowId: remote.workflow,
        taskQueue: cluster.queue,
        args: [submission, toStoredJson(progress)],
      };
      const { firstExecutionRunId } = await cluster.reach(() => client.workflow.start(WORKFLOW, options));
      setRemote(home.db, id, toJson({ ...remote, run: firstExecutionRunId }));
      return events;
    } finally {
      release();
    }
  });
  const ended = followJob(session, state, observer, opening);
  return { id, done: ended.then(({ job }) => ({ job: session.withOwnResult(job, launch.capabilities) })) };
}

function refuseOwnRollback(program: Program): void {
  const step = allSteps(program).find(({ use }) => use === ROLLBACK);
  if (!step) return;
  throw new BehestError("invalid_argument", `Step ${step.id} uses ${ROLLBACK}, and Temporal keeps nothing for undo.`, {
    suggestion: "Leave out --engine, or have the handler make the calls that take the job back.",
  });
}

function progressToSubmit(resumption: Resumption | undefined) {
  if (!resumption) return { finished: [] };
  const { finished, waits, stops, begun } = progressOf(resumption, (masked) => masked);
  const cancelled = resumption.cause === "cancel";
  return { finished: [...finished], waits: [...waits], stops: [...stops], begun: [...begun], cancelled };
}

function submissionOf(
  { home, secrets }: Session,
  launch: Launch,
  resumption?: Resumption,
): Omit<Submission, "now" | "finished" | "stored"> {
  const { id, cwd, root, actor, plan, inputs, concurrency, zone } = launch;
  return {
    origin: { id, cwd, root, actor, consent: consentFor(home, launch, resumption) },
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
    zone,
    wait_for_worker_ms: waitForWorker(home),
    lost_after_ms: milliseconds(home.config.temporal?.lost_after ?? "30s"),
  };
}

/** Steps run in their workers' environment, so a job must go on with the workers that it began with. */
function requireResumable({ row }: Resumption, { name, queue }: Cluster): void {
  const earlier = parseJson<Remote | null>(row.remote ?? "null");
  if (earlier?.forgotten) {
    throw new BehestError("invalid_argument", `It is not known which steps of job ${row.id} ran.`, {
      suggestion: `Check their effects, then start a new job with \`behest execute ${row.plan_id} --engine temporal\`.`,
    });
  }
  if (!earlier) return;
  const [began, now] = [`${earlier.cluster} (task queue ${earlier.queue ?? queue})`, `${name} (task queue ${queue})`];
  if (began === now) return;
  throw new BehestError("config_error", `Job ${row.id} began at ${began}, not ${now}.`, {
    suggestion: "Set TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE and `temporal.task_queue` as they were when it started.",
  });
}

async function followJob(
  session: Session,
  state: JobState,
  observer: JobObserver,
  opening: JobEvent[],
): Promise<{ job: Job }> {
  const { home } = session;
  const { id } = state.job;
  const { signal } = observer;
  const leaving = new AbortController();
  const stop = () =>
    CLIENT_ONLY_SIGNALS.includes(signal?.reason?.signalName) ? leaving.abort() : requestCancel(home.db, id);
  if (signal?.aborted) stop();
  signal?.addEventListener("abort", stop);
  try {
    for (const event of opening) notifyObserver(home, state, observer, event);
    const options = { after: opening.at(-1)?.seq, follow: true, signal: leaving.signal };
    for await (const event of streamEvents(home, id, options, mirrorUntilEnd))
      notifyObserver(home, state, observer, event);
  } finally {
    signal?.removeEventListener("abort", stop);
  }
  return { job: await jobForCaller(state.job, () => session) };
}
