import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { teamRules } from "../catalog/sources/team/rules.ts";
import { Secrets } from "../drivers/secrets.ts";
import { BehestError, invalid } from "../errors.ts";
import { escapeTemplate } from "../expression/template.ts";
import { type Fields, toJson, type Value } from "../expression/value.ts";
import { expandPath } from "../home/files.ts";
import { checkArguments, completeArguments, withDefaults } from "../plan/arguments.ts";
import { type Capability, gravest } from "../plan/capability.ts";
import { checkPlan } from "../plan/check.ts";
import { type Drafting, definitionOf, type Plan, type PlanDefinition } from "../plan/plan.ts";
import { judge, type Verdict } from "../plan/policy.ts";
import { newId, resolveId } from "../store/ids.ts";
import { findPlan, findReview, insertPlan, setReview } from "../store/plans.ts";
import type { Context } from "./context.ts";
import { requireCapability } from "./lookup.ts";
import { confined } from "./standing.ts";

export interface DraftOptions {
  inputs?: Fields;
  /** The inputs that hold piped data. */
  piped?: string[];
  drafting?: Drafting;
}

export interface Admission {
  /** The plan as it was judged, with these inputs. */
  plan: Plan;
  inputs: Fields;
  cwd: string;
  approved_by?: string;
  capabilities: Record<string, Capability>;
}

export const masked = <T>({ home }: Context, value: T): T => new Secrets(home).mask(value as Value) as T;

/** A stored plan holds marks in place of secrets. What is checked or stored again starts from the true values. */
export const unmasked = <T>({ home }: Context, value: T): T => new Secrets(home).unmask(value as Value) as T;

/** A team's rules are judged apart from the user's, so that no local rule can loosen a denial. */
export function verdictOf({ home, actor }: Context, plan: Plan): Verdict {
  const team = judge(plan, { rules: teamRules(home) }, actor);
  if (team.action !== "deny") return judge(plan, home.config.policy, plan.actor.agent ? plan.actor : actor);
  const reasons = team.reasons.map((reason) => reason.replace("the policy", "the team's policy"));
  return { ...team, reasons, by_team: true };
}

export function loadPlan({ home, cwd, catalog }: Context, reference: string): Plan {
  try {
    return findPlan(home.db, resolveId(home.db, "plan", reference, cwd)) as Plan;
  } catch (error) {
    if (!catalog.get(`workflow.${reference}`)) throw error;
    throw new BehestError("resource_not_found", `No stored plan has the id ${reference}.`, {
      suggestion: `The named plan is \`workflow.${reference}\`.`,
    });
  }
}

function isJson(value: unknown): boolean {
  if (typeof value === "number") return Number.isFinite(value);
  if (typeof value !== "object" || value === null) return typeof value !== "function" && typeof value !== "symbol";
  return / (Object|Array)\]/.test(Object.prototype.toString.call(value)) && Object.values(value).every(isJson);
}

/** A library's caller can pass anything. Once stored, NaN would be null and a Date or a Map an empty object. */
function refuseNonJson(values: Fields): void {
  const faults = Object.keys(values)
    .filter((name) => !isJson(values[name]))
    .map((place) => ({
      place,
      message: "is not JSON",
      suggestion: "give text, finite numbers, lists and plain objects",
    }));
  if (faults.length > 0) throw invalid("The input", faults);
}

/** A checked plan, not yet stored. */
export function draftPlan(context: Context, definition: PlanDefinition, options: DraftOptions = {}): Plan {
  const { catalog, cwd, actor } = context;
  const { inputs: values = {}, piped, drafting = { planner: "author" } } = options;
  refuseNonJson(values);
  const secrets = new Secrets(context.home);
  const conceal = <T>(value: T) => secrets.mask(value as Value) as T;
  const { program, hashes, faults } = checkPlan(definition, {
    lookup: catalog.get,
    ids: catalog.ids,
    values,
    piped,
    conceal,
  });
  if (faults.length > 0) throw invalid(drafting.planner === "direct" ? "The call" : "The plan", conceal(faults));
  const effect = program.steps.reduce((worst, step) => gravest(worst, step.effect), gravest());
  const { description } = definition;
  const written = conceal({ description, ...drafting, ...program, values });
  return { id: newId(), ...written, piped, effect, hashes, cwd, actor, created_at: new Date().toISOString() };
}

/** The one-step plan of a direct call. The same call has the same id, so that an approval of it finds it again. */
export function directPlan(context: Context, id: string, args: Fields): Plan {
  refuseNonJson(args);
  completeArguments(id, requireCapability(context.catalog, id).inputs, args);
  const steps = [{ id: "call", use: id, with: escapeTemplate(args) as Fields }];
  const draft = draftPlan(context, { description: id, steps }, { drafting: { planner: "direct" } });
  const call = toJson([draft.steps, draft.hashes, draft.cwd, draft.actor]);
  const plan = { ...draft, id: createHash("sha256").update(call).digest("hex").slice(0, 16) };
  insertPlan(context.home.db, plan);
  return plan;
}

/** The capabilities that have changed or gone since a plan was checked. */
export const staleIn = ({ catalog }: Context, { hashes }: Plan): string[] =>
  Object.keys(hashes).filter((id) => catalog.get(id)?.hash !== hashes[id]);

/** The capabilities that a plan uses, if each still takes, gives and does what it did when the plan was checked. */
export function capabilitiesOf(context: Context, plan: Plan): Record<string, Capability> {
  const changed = staleIn(context, plan);
  if (changed.length > 0) {
    throw new BehestError(
      "validation_error",
      `The plan is stale: ${changed.join(", ")} changed after it was checked.`,
      {
        suggestion: `Check it again as a new plan with \`behest plan ${plan.id}\`.`,
        data: { plan },
      },
    );
  }
  return Object.fromEntries(Object.keys(plan.hashes).map((id) => [id, context.catalog.get(id) as Capability]));
}

/** Other inputs can change a step's effect or address, so the plan is checked again with them. */
export function withInputs(context: Context, plan: Plan, given: Fields = {}): Plan {
  if (Object.keys(given).length === 0) return plan;
  refuseNonJson(given);
  if (isDeepStrictEqual({ ...plan.values, ...masked(context, given) }, plan.values)) return plan;
  const inputs = { ...unmasked(context, plan.values), ...given };
  const { steps, effect, values } = draftPlan(context, unmasked(context, definitionOf(plan)), {
    inputs,
    piped: plan.piped,
  });
  return { ...plan, steps, effect, values };
}

/** The checker has seen the values that are there, so only one that is missing can be a fault. */
export function inputsToRun({ inputs, values }: Plan): Fields {
  const missing = checkArguments(inputs, values, new Set(Object.keys(values)));
  if (missing.length === 0) return withDefaults(inputs, values);
  throw invalid(
    "The plan's input",
    missing.map((fault) => ({ ...fault, suggestion: `add --input ${fault.place}=…` })),
  );
}

export function folderFor(context: Context, plan: Plan, given: string | undefined): string {
  const cwd = given === undefined ? plan.cwd : expandPath(given, context.cwd);
  if (statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) return cwd;
  throw new BehestError("invalid_argument", `There is no folder ${cwd} to run in.`, {
    suggestion: "Name one with --cwd.",
  });
}

export function refuseDenied(plan: Plan, verdict: Verdict): void {
  if (verdict.action !== "deny") return;
  throw new BehestError("denied", `Nothing ran: ${verdict.reasons.join("; ")}.`, {
    suggestion: verdict.by_team
      ? "Only the team's server can allow it, followed by `behest sync`."
      : "Only a change to `policy` in config.yaml allows it.",
    data: { plan, verdict },
  });
}

/** The one gate that every job passes before its first step. */
export function admit(
  context: Context,
  stored: Plan,
  options: { inputs?: Fields; yes?: boolean; cwd?: string },
): Admission {
  const { home, actor } = context;
  const capabilities = capabilitiesOf(context, stored);
  const plan = withInputs(context, stored, options.inputs);
  const inputs = inputsToRun(plan);
  const cwd = folderFor(context, plan, options.cwd);
  const ruled = verdictOf(context, plan);
  // Nobody is asked about what cannot run. What needs no asking meets the same check as its job starts.
  const verdict = ruled.action === "ask" ? confined(context, plan, ruled, cwd) : ruled;
  refuseDenied(plan, verdict);

  const review = findReview(home.db, plan.id);
  if (review?.status === "rejected") {
    throw new BehestError("denied", `${review.by} rejected this plan${review.reason ? `: ${review.reason}` : "."}`, {
      suggestion: `Change it with \`behest plans edit ${plan.id}\`, or approve it after all.`,
      data: { plan, verdict },
    });
  }
  const admission = { plan, inputs, cwd, capabilities };
  const approver = review?.status === "approved" ? useApproval(context, admission) : undefined;
  if (approver) return { ...admission, approved_by: approver };
  if (verdict.action === "allow") return admission;
  if (options.yes === true && !actor.agent) {
    if (review?.status === "waiting") setReview(home.db, plan.id, { ...review, status: "used", by: actor.name });
    return { ...admission, approved_by: actor.name };
  }
  throw awaitApproval(context, stored, { ...plan, cwd }, verdict);
}

/** An approval covers one job of that plan, with those inputs, in that folder. */
function useApproval({ home: { db } }: Context, { plan, inputs, cwd }: Admission): string | undefined {
  return db.transaction(() => {
    const review = findReview(db, plan.id);
    if (review?.status !== "approved" || review.cwd !== cwd) return undefined;
    if (!isDeepStrictEqual(withDefaults(plan.inputs, review.inputs ?? {}), inputs)) return undefined;
    setReview(db, plan.id, { ...review, status: "used" });
    return review.by;
  });
}

function awaitApproval({ home: { db }, actor }: Context, stored: Plan, asked: Plan, verdict: Verdict): BehestError {
  let plan = asked;
  // What an agent asks for becomes a plan of its own, so that it cannot change between the review and the approval.
  const changed = asked.values !== stored.values || asked.cwd !== stored.cwd;
  if (actor.agent && (changed || !stored.actor.agent)) {
    plan = { ...asked, id: newId(), parent: stored.id, actor, created_at: new Date().toISOString(), review: undefined };
    insertPlan(db, plan);
  }
  if (actor.agent) {
    plan = { ...plan, review: { status: "waiting", by: actor.name, at: new Date().toISOString() } };
    setReview(db, plan.id, plan.review as NonNullable<Plan["review"]>);
  }
  const suggestion = actor.agent
    ? `A person must run \`behest plans approve ${plan.id}\` or approve it in the dashboard. Then execute ${plan.id}.`
    : `Review it, then ${actor.surface === "library" ? "call again with `yes: true`" : "run the same command with --yes"}.`;
  return new BehestError("approval_required", `This needs approval: ${verdict.reasons.join("; ")}.`, {
    suggestion,
    data: { plan, verdict },
  });
}
