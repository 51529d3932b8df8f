// Every decision on who may run, read or reach what is made in this folder. Start here, at the gate that each job passes.
//
//   roles.ts      who may call an operation          ownership.ts  whose plans and jobs an agent sees
//   rules.ts      allow, ask or deny, by effect      guard.ts      the paths, programs and hosts that a call may use
//   verdict.ts    the rules and the guard together, as they are shown with a plan
//   preview-rules.ts        the calls that a preview may make before anyone has approved it
//   credential-consent.ts   the credential files that a model's or an agent's plan may read
//   scripts.ts, sandbox/    what a script may see and change, and the sandbox that holds it to that

import { isDeepStrictEqual } from "node:util";
import { BehestError } from "../core/errors.ts";
import { type Fields, own } from "../core/value.ts";
import type { Home } from "../home/home.ts";
import type { Actor } from "../plan/actor.ts";
import { withDefaults } from "../plan/arguments.ts";
import type { Capability } from "../plan/capability.ts";
import { gravest } from "../plan/effect.ts";
import type { Job, JobStep } from "../plan/job.ts";
import type { Plan, Review } from "../plan/plan.ts";
import type { CallStep, Step } from "../plan/step.ts";
import { alreadyMasked, type Masked, withMasked } from "../secrets/masked.ts";
import type { Database } from "../store/database.ts";
import { newId } from "../store/ids.ts";
import { readJobRow } from "../store/jobs.ts";
import { findReview, insertPlan, type StoredPlan, setReview } from "../store/plans.ts";
import { approvalMessage, type Consent, namedFiles, needsConsent } from "./credential-consent.ts";
import { isSameAgent } from "./ownership.ts";
import type { Requester } from "./roles.ts";
import type { Verdict } from "./rules.ts";
import { judgeByRules, questionsOnScripts, readsToApprove, refuseDenied, verdictOn } from "./verdict.ts";

/** A job that someone wants to start. */
export interface LaunchRequest {
  /** The plan as it is in the store. */
  stored: StoredPlan;
  /** The same plan, checked with this job's inputs. */
  plan: StoredPlan;
  inputs: Fields;
  cwd: string;
  yes?: boolean;
}

/** Lets a job start, or throws. It gives the name of whoever approved the job, if it needed that. */
export function authorizeLaunch(requester: Requester, request: LaunchRequest): string | undefined {
  const { home, actor } = requester;
  const { plan, cwd, yes } = request;
  const byRules = judgeByRules(requester, plan);
  // Nobody should be asked about a plan that cannot run. One that is sure not to ask gets its preflight as it starts.
  const mayAsk =
    byRules.action === "ask" || needsConsent(plan, actor) || questionsOnScripts(requester, plan, cwd).length > 0;
  const verdict = mayAsk ? verdictOn(requester, plan, cwd) : byRules;
  refuseDenied(plan, verdict);

  const review = findReview(home.db, plan.id);
  refuseRejected(plan, verdict, review);
  const approver = review?.status === "approved" ? useApproval(home.db, request) : undefined;
  if (approver) return approver;
  // A plan that was held back for a person to see stays held back, though the rules would allow it.
  if (actor.agent && review?.status === "waiting" && verdict.action === "allow")
    refuseUnseen(requester, { plan, verdict });
  if (verdict.action === "allow") return undefined;

  if (yes !== true || actor.agent) throw approvalRequired(requester, request, verdict);
  if (review?.status === "waiting") markUsed(home.db, plan.id, review, actor.name);
  return actor.name;
}

function refuseRejected(plan: Plan, verdict: Verdict, review: Review | undefined): void {
  if (review?.status !== "rejected") return;
  throw new BehestError("denied", `${review.by} rejected this plan${review.reason ? `: ${review.reason}` : "."}`, {
    suggestion: `Change it with \`behest plans edit ${plan.id}\`, or approve it after all.`,
    data: { plan, verdict },
  });
}

/** Lets a job run as a preview, or throws. It needs no approval and uses none up, as the job itself waits for one. */
export function authorizePreview(requester: Requester, plan: StoredPlan): void {
  const verdict = judgeByRules(requester, plan);
  refuseDenied(plan, verdict);
  refuseRejected(plan, verdict, findReview(requester.home.db, plan.id));
}

/** A job that has passed the gate. */
interface AuthorizedJob {
  plan: StoredPlan;
  capabilities: Record<string, Capability>;
  cwd: string;
  actor: Actor;
  approved_by?: string;
}

/** A job that goes on, with the steps that a person has chosen to retry, and what they have approved of its previews. */
interface Continued {
  retry: string[];
  approval?: { yes: boolean };
  state: {
    job: Pick<Job, "pending">;
    steps: ReadonlyMap<string, JobStep>;
    approvals?: { granted: ReadonlySet<string> };
  };
}

/** The credential files that a job may read. A plan that a person wrote and runs needs no consent, and gets none. */
export function consentFor(home: Home, job: AuthorizedJob, resumed?: Continued): Consent | undefined {
  const { plan, capabilities, cwd, actor, approved_by } = job;
  if (!needsConsent(plan, actor)) return undefined;
  const catalog = { get: (id: string) => own(capabilities, id) };
  const { approvals, job: waiting } = resumed?.state ?? {};
  // Whoever approves a preview may never have seen the plan, and so allows only the reads that the preview named.
  const isPlanApproved = approvals ? resumed?.approval?.yes : approved_by !== undefined;
  const approved = isPlanApproved ? readsToApprove({ home, catalog, actor }, plan, cwd) : [];
  const granted = [...(approvals?.granted ?? []), ...(waiting?.pending ?? []).flatMap(({ asks = [] }) => asks)];
  // In a preview a retry answers nothing: the step waits, and asks whoever approves it.
  const retry = approvals ? [] : (resumed?.retry ?? []);
  const retried = retry.flatMap((path) => resumed?.state.steps.get(path)?.error?.message ?? []);
  return {
    named: namedFiles(plan, actor, cwd),
    approved: approved.map(({ path }) => path),
    answered: [...retried, ...granted.map(approvalMessage)],
  };
}

function markUsed(db: Database, planId: string, review: Masked<Review>, by: string): void {
  const at = new Date().toISOString();
  setReview(db, planId, withMasked<Review>(review, alreadyMasked({ status: "used", by, at })));
}

/** An approval covers one job of that plan, with those inputs, in that folder. This uses it up. */
function useApproval(db: Database, { plan, inputs, cwd }: LaunchRequest): string | undefined {
  return db.transaction(() => {
    const review = findReview(db, plan.id);
    if (review?.status !== "approved" || review.cwd !== cwd) return undefined;
    if (!isDeepStrictEqual(withDefaults(plan.inputs, review.inputs ?? {}), inputs)) return undefined;
    markUsed(db, plan.id, review, review.by);
    return review.by;
  });
}

/**
 * Takes a plan out of the queue of those that wait for a person, now that one has approved a job of it.
 * With `handOver`, the agent is given that job when it sends its request again, in place of a second run.
 */
export function settleReview(db: Database, job: Job, by: string, { handOver }: { handOver: boolean }): void {
  db.transaction(() => {
    const review = findReview(db, job.plan_id);
    if (review?.status !== "waiting" && review?.status !== "approved") return;
    const { inputs, cwd } = job;
    const used: Review = { status: "used", by, at: new Date().toISOString(), inputs, cwd };
    // A stored job's inputs are masked.
    setReview(db, job.plan_id, alreadyMasked(handOver ? { ...used, job: job.id } : used));
  });
}

/** The job in which a person has carried out this very request of an agent, if any. It is given only once. */
export function takeHandedOverJob(
  { home: { db }, actor }: Requester,
  plan: StoredPlan,
  inputs: () => Fields,
): string | undefined {
  if (!isSameAgent(actor, plan.actor) || findReview(db, plan.id)?.job === undefined) return undefined;
  return db.transaction(() => {
    const review = findReview(db, plan.id);
    // The job may have been pruned.
    if (review?.job === undefined || !readJobRow(db, review.job)) return undefined;
    if (review.cwd !== plan.cwd || !isDeepStrictEqual(review.inputs, inputs())) return undefined;
    setReview(db, plan.id, withMasked<Review>(review, alreadyMasked({ job: undefined })));
    return review.job;
  });
}

/** Puts an agent's request in the queue of plans that wait for a person, and gives the plan that waits. */
function queueForReview({ home, actor, root }: Requester, { stored, plan, cwd }: Omit<LaunchRequest, "inputs">): Plan {
  const now = new Date().toISOString();
  let waiting = plan;
  // A request that differs from the agent's stored plan becomes a plan of its own. So what a person approves cannot
  // change between the review and the approval.
  if (plan.values !== stored.values || cwd !== stored.cwd || !stored.actor.agent) {
    const identity = { id: newId(), parent: stored.id, cwd, actor, root, created_at: now, review: undefined };
    waiting = withMasked<Plan>(plan, alreadyMasked(identity));
    insertPlan(home.db, waiting);
  }
  const review = alreadyMasked<Review>({ status: "waiting", by: actor.name, at: now });
  setReview(home.db, waiting.id, review);
  return { ...waiting, review };
}

const askAPerson = (planId: string): string =>
  `A person must run \`behest plans approve ${planId}\` or approve it in the dashboard. Then execute ${planId}.`;

function approvalRequired(requester: Requester, request: LaunchRequest, verdict: Verdict): BehestError {
  const { agent, surface } = requester.actor;
  const plan = agent ? queueForReview(requester, request) : { ...request.plan, cwd: request.cwd };
  const howToApprove = surface === "library" ? "call again with `yes: true`" : "run the same command with --yes";
  return new BehestError("approval_required", `This needs approval: ${verdict.reasons.join("; ")}.`, {
    suggestion: agent ? askAPerson(plan.id) : `Review it, then ${howToApprove}.`,
    data: { plan, verdict },
  });
}

/** Stops `ask --yes` from running a plan that nobody has read, if it could do what cannot be taken back. */
export function refuseUnseen(requester: Requester, asked: { plan: StoredPlan; verdict: Verdict }): void {
  const { plan, verdict } = asked;
  const { agent } = requester.actor;
  refuseDenied(plan, verdict);
  if (verdict.unseen.length === 0) return;
  throw new BehestError(
    "approval_required",
    `Nothing ran, as nobody has seen this plan: ${verdict.unseen.join("; ")}.`,
    {
      suggestion: agent ? askAPerson(plan.id) : `Read it, then run \`behest execute ${plan.id} --yes\`.`,
      data: agent ? { ...asked, plan: queueForReview(requester, { stored: plan, plan, cwd: plan.cwd }) } : asked,
    },
  );
}

/** A step of a job on Temporal, as a worker is told of it. */
export type RemoteStep = Pick<CallStep, "use" | "effect" | "hidden">;

/**
 * Lets a worker make a call, or throws. `lineage` is the steps that use the named plans around the call, outermost
 * first, and then the call's own. The job was approved before it was submitted, so only a denial counts here.
 */
export function authorizeOnWorker(worker: Requester, jobActor: Actor, lineage: RemoteStep[]): void {
  const nest = (inner: Step[], remote: RemoteStep): Step[] => {
    const effect = gravest(remote.effect, worker.catalog.get(remote.use)?.effect ?? "read");
    const step = { ...remote, effect, id: "", needs: [] };
    return [
      inner.length > 0 ? { ...step, kind: "plan", nested: { inputs: {}, steps: inner } } : { ...step, kind: "call" },
    ];
  };
  const { action, reasons } = judgeByRules(worker, { steps: lineage.reduceRight(nest, []), actor: jobActor });
  if (action !== "deny") return;
  throw new BehestError("denied", `Nothing ran: ${reasons.join("; ")}.`, {
    suggestion: "Only a change to the worker's `policy.rules` allows it.",
  });
}
