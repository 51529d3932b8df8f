import { BehestError } from "../../core/errors.ts";
import type { JobObserver } from "../../engine/launch.ts";
import { modelEndpoint } from "../../model/endpoint.ts";
import { hasEnded, type Job } from "../../plan/job.ts";
import type { Explanation } from "../../planner/model/task.ts";
import type { EarlierWork, PastRun, Planner, PlanRequest, Proposal } from "../../planner/planner.ts";
import { planByRecall } from "../../planner/recall/index.ts";
import { refuseUnseen } from "../../policy/gate.ts";
import { Secrets } from "../../secrets/secrets.ts";
import { readMemo, writeMemo } from "../../store/memos.ts";
import { readPlan } from "../../store/plans.ts";
import { checkAndMask, findPlan } from "../checked-plan.ts";
import type { Context } from "../context.ts";
import { contextOfPlan } from "../plan-context.ts";
import type { OfferedSchedule } from "../schedules/offer.ts";
import { offeredCron } from "../schedules/offered-cron.ts";
import type { Schedule } from "../schedules/shown-schedule.ts";
import { type PlanWithVerdict, storeAndShow } from "../shown-plan.ts";
import type { PlannerInputs } from "../table/planner.ts";
import { diff } from "./plans.ts";

export interface AskResult extends PlanWithVerdict {
  planner: Proposal["provenance"]["planner"];
  /** Of a revision, against the plan that it changes. */
  diff?: string;
  explain?: Explanation;
  /** For a request to do something regularly. It is only offered. */
  schedule?: OfferedSchedule;
  /** The schedule that a person added in the plan's review. */
  scheduled?: Schedule;
  job?: Job;
}

export type AskInput = PlannerInputs["ask"] & JobObserver & Pick<PlanRequest, "allowSamples">;

const REQUEST_BYTES = 8000;
const OUTPUTS_SAMPLED = 3;
const DRAFTED_FROM_ERROR = "it was drafted from a step's error";
const DRAFTED_FROM_SAMPLES = "it was drafted from samples of your files";

const loadOffers = () => import("../schedules/offer.ts");
const loadModelPlanner = () => import("../../planner/model/index.ts");
const loadJobs = () => import("./jobs.ts");

// These two load on first use, so that a recalled plan pays for neither.
const byModel: Planner = async (request) => (await loadModelPlanner()).planByModel(request);
const byPhrases: Planner = async (request) => (await import("../../planner/phrases/index.ts")).planByPhrases(request);

/** The memo of the failed jobs that a follow-up plan finishes. */
const fixedBy = (planId: string) => `fixed by ${planId}`;

function checkedText({ request, fix, revise }: AskInput): string {
  const refuse = (message: string, suggestion: string) => new BehestError("invalid_argument", message, { suggestion });
  const text = typeof request === "string" ? request.trim() : "";
  if (fix && revise) throw refuse("--fix and --revise do not go together.", "Fix the job, then revise that plan.");
  if (!text && !fix)
    throw refuse("The request is empty.", 'Say what you want, as in `behest ask "show the last 5 commits"`.');
  if (Buffer.byteLength(text) > REQUEST_BYTES) {
    throw refuse(`A request has at most ${REQUEST_BYTES} bytes.`, "Pipe the data in with --stdin, or name a file.");
  }
  return text;
}

async function findRun(context: Context, id: string, secrets: Secrets): Promise<PastRun> {
  // `jobs.show` leaves out most items of a very large `for_each`, and a fix has to know each one that is done.
  const { findJobRow, stateOf } = await import("../find-jobs.ts");
  const { job } = stateOf(context, await findJobRow(context, id));
  const plan = secrets.unmask(readPlan(context.home.db, job.plan_id));
  return { plan: { ...plan, cwd: job.cwd }, job: secrets.unmask(job) };
}

async function findEarlierWork(
  context: Context,
  { revise, fix }: AskInput,
  secrets: Secrets,
): Promise<EarlierWork | undefined> {
  if (revise) return { kind: "revise", plan: secrets.unmask(findPlan(context, revise)) };
  if (!fix) return undefined;
  const run = await findRun(context, fix, secrets);
  const { id, status, plan_id } = run.job;
  if (status === "succeeded" || !hasEnded(run.job)) {
    const command = modelEndpoint(context.home) ? `ask --revise ${plan_id} "…"` : `plans edit ${plan_id}`;
    throw new BehestError("invalid_argument", `Job ${id} has not failed: its status is ${status}.`, {
      suggestion: `To change its plan, use \`behest ${command}\`.`,
    });
  }
  const earlierIds = readMemo<string[]>(context.home.db, fixedBy(plan_id)) ?? [];
  // An earlier job may have been pruned.
  const found = await Promise.allSettled(earlierIds.map((earlierId) => findRun(context, earlierId, secrets)));
  return { kind: "fix", run, earlier: found.flatMap((result) => (result.status === "fulfilled" ? result.value : [])) };
}

async function toPlanRequest(context: Context, input: AskInput): Promise<PlanRequest> {
  const { stdin, explain, signal, allowSamples } = input;
  const text = checkedText(input);
  const secrets = new Secrets(context.home);
  const pastResults = async (capability: string) =>
    (await loadJobs()).calls(context, { capability, status: "succeeded", limit: OUTPUTS_SAMPLED });
  return {
    requester: context,
    text,
    stdin,
    explain,
    signal,
    pastResults,
    allowSamples,
    checkCron: async (cron) => (await loadOffers()).checkCron(context.home, cron),
    secrets,
    earlierWork: await findEarlierWork(context, input, secrets),
  };
}

/** Tries recall, and then the model, or the example phrasings if there is no model. */
async function propose(request: PlanRequest, fresh: boolean | undefined): Promise<Proposal> {
  const { earlierWork, requester } = request;
  const drafter = earlierWork || modelEndpoint(requester.home) ? byModel : byPhrases;
  for (const planner of fresh || earlierWork ? [drafter] : [planByRecall, drafter]) {
    const proposal = await planner(request);
    if (proposal) return proposal;
  }
  throw new BehestError("internal_error", "No planner gave a plan or a reason.");
}

/** A plan is revised or fixed with the capabilities of its own folder. */
async function contextToAskIn(caller: Context, { revise, fix }: AskInput): Promise<Context> {
  const planId = revise ?? (fix && (await (await import("../find-jobs.ts")).findJobRow(caller, fix)).plan_id);
  return planId ? contextOfPlan(caller, findPlan(caller, planId)) : caller;
}

export async function ask(caller: Context, input: AskInput): Promise<AskResult> {
  const context = await contextToAskIn(caller, input);
  const request = await toPlanRequest(context, input);
  const proposal = await propose(request, input.fresh);
  const { definition, cwd = context.cwd, explanation, onStored, schedule, isFromSamples, ...options } = proposal;
  const plan = checkAndMask({ ...context, cwd }, definition, { ...options, secrets: request.secrets });
  let asked: AskResult = { ...storeAndShow(context, plan), planner: options.provenance.planner };
  onStored?.(plan);

  const work = request.earlierWork;
  if (work?.kind === "revise") asked.diff = (await diff(context, { id: plan.id })).diff;
  if (work?.kind === "fix") {
    const fixedJobs = [...work.earlier, work.run].map(({ job }) => job.id);
    writeMemo(context.home.db, fixedBy(plan.id), fixedJobs);
    // An error's text comes from a step, and nothing that a step returns may choose what runs unread.
    asked.verdict.unseen.push(DRAFTED_FROM_ERROR);
  }
  if (isFromSamples) asked.verdict.unseen.push(DRAFTED_FROM_SAMPLES);
  if (schedule !== undefined || work?.kind === "revise") {
    const { withSchedule } = await loadOffers();
    asked = withSchedule(context.home, asked, schedule ?? offeredCron(context.home, plan.parent ?? ""));
  }
  if (input.explain && explanation) asked.explain = explanation;
  return input.yes || input.preview ? { ...asked, ...(await runUnseen(context, { ...input, asked })) } : asked;
}

/** To run it once would look as if the request had been met. */
function refuseSingleRun(asked: PlanWithVerdict & Pick<AskResult, "schedule">): void {
  const { schedule, plan, verdict } = asked;
  if (!schedule || verdict.action === "deny") return;
  throw new BehestError("approval_required", `Nothing ran, as this plan is meant to run regularly: ${schedule.when}.`, {
    suggestion: `Read it, then run \`${schedule.command}\`. To run it once, use \`behest execute ${plan.id}\`.`,
    data: asked,
  });
}

export async function runUnseen(
  context: Context,
  input: PlannerInputs["runUnseen"] & JobObserver,
): Promise<{ job: Job }> {
  const { asked, signal, onEvent, concurrency, preview } = input;
  // A preview changes nothing unseen. But an error or a sample may have steered the plan, and then its reads stay local.
  const isSteered = [DRAFTED_FROM_ERROR, DRAFTED_FROM_SAMPLES].some((reason) => asked.verdict.unseen.includes(reason));
  const localReads = preview && isSteered;
  if (!preview) refuseSingleRun(asked);
  if (!preview) refuseUnseen(context, asked);
  const { execute } = await import("./executor.ts");
  return execute(context, { plan: asked.plan.id, yes: true, signal, onEvent, concurrency, preview, localReads });
}

export async function prompt(context: Context, input: PlannerInputs["prompt"]) {
  const request = await toPlanRequest(context, input);
  return (await loadModelPlanner()).firstPrompt(request);
}

export async function testModel({ home }: Context): Promise<{ ok: boolean; detail: string }> {
  return (await import("../../model/probe.ts")).probe(home);
}
