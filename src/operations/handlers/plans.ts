import { isDeepStrictEqual } from "node:util";
import { BehestError } from "../../core/errors.ts";
import type { Schema } from "../../core/schema.ts";
import { parseJson, toJson } from "../../core/value.ts";
import { expandPath } from "../../home/paths.ts";
import type { Capability } from "../../plan/capability.ts";
import { checkPlan } from "../../plan/check.ts";
import type { Inputs } from "../../plan/inputs.ts";
import { toMermaid } from "../../plan/mermaid.ts";
import { definitionOf, type Plan, type PlanDefinition, type Review, toWritten } from "../../plan/plan.ts";
import { allSteps, lastStep } from "../../plan/step.ts";
import { listedAgent } from "../../policy/ownership.ts";
import { judgeByRules, refuseDenied, verdictOn } from "../../policy/verdict.ts";
import { alreadyMasked, withMasked } from "../../secrets/masked.ts";
import { Secrets } from "../../secrets/secrets.ts";
import { listPlans, readPlan, type StoredPlan, setReview } from "../../store/plans.ts";
import { capabilitiesOf, checkAndMask, existingFolder, findPlan, inputsToRun, withInputs } from "../checked-plan.ts";
import type { Context } from "../context.ts";
import { decideOnce } from "../decide-once.ts";
import { requireCapability } from "../find-capability.ts";
import { contextOfPlan } from "../plan-context.ts";
import { isPlanFile, parseDefinition, planFrom } from "../plan-sources.ts";
import { type PlanUnderReview, underReview } from "../plan-under-review.ts";
import { inheritOfferedCron, offeredCron } from "../schedules/offered-cron.ts";
import { type PlanWithVerdict, storeAndShow } from "../shown-plan.ts";
import type { PlansInputs } from "../table/plans.ts";

const documents = () => import("../../home/documents.ts");

export async function create(context: Context, { plan: source, inputs, piped }: PlansInputs["create"]) {
  const plan = await planFrom(context, source, { inputs, piped });
  inheritOfferedCron(context.home, plan);
  return storeAndShow(await contextOfPlan(context, plan), plan);
}

/** A stored plan, with the context of its own folder. */
async function openPlan(caller: Context, reference: string): Promise<{ plan: StoredPlan; context: Context }> {
  const plan = findPlan(caller, reference);
  return { plan, context: await contextOfPlan(caller, plan) };
}

/** What a plan does, as plain data that can be compared. */
const behaviourOf = ({ inputs, steps, output }: PlanDefinition) => parseJson(toJson({ inputs, steps, output }));

/**
 * The new plan keeps its parent's folder, and those of its values that it still takes. If it does something else, it
 * does not keep the parent's request, nor the description that a model wrote for that request.
 */
export async function edit(caller: Context, { id, plan: edited, inputs }: PlansInputs["edit"]) {
  const { plan: stored, context } = await openPlan(caller, id);
  const secrets = new Secrets(context.home);
  const parent = secrets.unmask(stored);
  const data = typeof edited === "string" ? (await documents()).parseDocument(edited, "the plan") : edited;
  const definition = secrets.unmask(await parseDefinition(context, data));
  const isKept = (name: string) => Object.hasOwn(definition.inputs ?? {}, name);
  const isUnchanged =
    Object.keys(inputs ?? {}).length === 0 &&
    isDeepStrictEqual(behaviourOf(definition), behaviourOf(definitionOf(parent)));
  const isDescriptionStale =
    !isUnchanged && parent.request !== undefined && definition.description === parent.description;
  const described = isDescriptionStale ? { ...definition, description: undefined } : definition;
  const plan = checkAndMask({ ...context, cwd: parent.cwd }, described, {
    inputs: { ...Object.fromEntries(Object.entries(parent.values).filter(([name]) => isKept(name))), ...inputs },
    piped: parent.piped?.filter(isKept),
    secrets,
    provenance: {
      planner: "author",
      request: isUnchanged ? parent.request : undefined,
      from_project: parent.from_project,
      parent: parent.id,
    },
  });
  inheritOfferedCron(context.home, plan);
  return storeAndShow(context, plan);
}

export async function show(caller: Context, { id }: PlansInputs["show"]): Promise<PlanUnderReview> {
  const { plan, context } = await openPlan(caller, id);
  const shown = underReview(context, plan);
  const cron = offeredCron(context.home, plan.id);
  if (cron === undefined) return shown;
  const { offerOf } = await import("../schedules/offer.ts");
  return { ...shown, schedule: offerOf(context.home, plan, cron) };
}

export const list = ({ home, actor }: Context, { status, calls, limit }: PlansInputs["list"]) =>
  listPlans(home.db, { status, calls, limit, agent: listedAgent(actor) });

/** What is known of the result of a plan's jobs: its type, and how the capability that gives it would have it shown. */
export async function resultOf(
  caller: Context,
  { id: reference }: PlansInputs["resultOf"],
): Promise<{ type: Schema; display?: Capability["display"] }> {
  const { plan, context } = await openPlan(caller, reference);
  const { get: lookup } = context.catalog;
  const last = plan.output === undefined ? lastStep(plan) : undefined;
  const display = last?.use && last.for_each === undefined ? lookup(last.use)?.display : undefined;
  return { type: checkPlan(definitionOf(plan), { lookup }).type, display };
}

/** A unified diff: from the first plan to the second, or from one plan's parent to it. */
export async function diff(context: Context, { id: reference, to: other }: PlansInputs["diff"]) {
  const named = findPlan(context, reference);
  const parent = other ? named.id : named.parent;
  if (!parent) {
    throw new BehestError("invalid_argument", `Plan ${named.id} has no parent.`, { suggestion: "Name a second plan." });
  }
  const [from, to] = [readPlan(context.home.db, parent), other ? findPlan(context, other) : named];
  const [{ createTwoFilesPatch }, { toYaml }] = await Promise.all([import("diff"), documents()]);
  // A plan that was checked again has the same definition, and differs in what its capabilities do.
  const changed = (id = "") => id in from.hashes && id in to.hashes && from.hashes[id] !== to.hashes[id];
  const text = (plan: Plan) => {
    const calls = allSteps(plan).filter(({ use }) => changed(use));
    const capabilities = calls.map(({ use = "", effect, action }) => ({ use, hash: plan.hashes[use], effect, action }));
    return toYaml({
      ...toWritten(definitionOf(plan)),
      values: plan.values,
      cwd: plan.cwd,
      ...(calls.length > 0 && { capabilities }),
    });
  };
  const patch = createTwoFilesPatch(from.id, to.id, text(from), text(to));
  return { from: from.id, to: to.id, diff: patch.includes("\n@@") ? patch.replace(/^=+\n/, "") : "" };
}

function recordReview(
  context: Context,
  plan: StoredPlan,
  seen: string | undefined,
  decision: Omit<Review, "by" | "at">,
): PlanWithVerdict {
  const { db } = context.home;
  const review = alreadyMasked<Review>({ ...decision, by: context.actor.name, at: new Date().toISOString() });
  db.transaction(() => decideOnce(context, plan.id, seen, () => setReview(db, plan.id, review)));
  return { plan: withMasked<Plan>(plan, alreadyMasked({ review })), verdict: judgeByRules(context, plan) };
}

export async function approve(caller: Context, { id, inputs, cwd: folder, seen }: PlansInputs["approve"]) {
  const { plan: stored, context } = await openPlan(caller, id);
  // This throws if the plan is stale.
  capabilitiesOf(context, stored);
  const plan = withInputs(context, stored, inputs);
  const cwd = existingFolder(context, folder ?? plan.cwd);
  refuseDenied(plan, verdictOn(context, plan, cwd));
  return recordReview(context, plan, seen, { status: "approved", inputs: inputsToRun(plan), cwd });
}

export function reject(context: Context, { id, reason, seen }: PlansInputs["reject"]) {
  const maskedReason = reason && new Secrets(context.home).mask(reason);
  return recordReview(context, findPlan(context, id), seen, { status: "rejected", reason: maskedReason });
}

/** Makes the capability `workflow.NAME`, with the plan's literals as inputs. */
export async function save(context: Context, input: PlansInputs["save"]) {
  return (await import("../save-plan.ts")).savePlan(context, input);
}

/** The plan as a file that `behest plan` reads, or as a Mermaid flowchart. */
export async function serialize(context: Context, { id: reference, format }: PlansInputs["serialize"]) {
  const plan = findPlan(context, reference);
  if (format === "mermaid") return toMermaid(plan);
  const definition = toWritten(definitionOf(plan));
  return format === "json" ? toJson(definition, 2) : (await documents()).toYaml(definition).trimEnd();
}

/** The inputs that a plan file, a capability or a stored plan takes. */
export async function inputsOf(context: Context, { plan: source }: PlansInputs["inputsOf"]): Promise<Inputs> {
  if (isPlanFile(context, source)) {
    const { loadDocumentText, parseDocument } = await documents();
    const file = expandPath(source, context.cwd);
    const data = parseDocument(await loadDocumentText(file), file);
    return (await import("../../plan/plan-schema.ts")).parsePlan(data).definition?.inputs ?? {};
  }
  return (
    source.includes(".") ? requireCapability(context.catalog, source) : findPlan(context, source, { toRun: true })
  ).inputs;
}
