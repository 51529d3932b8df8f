import { existsSync } from "node:fs";
import { BehestError } from "../../core/errors.ts";
import type { Schema } from "../../core/schema.ts";
import { toJson } from "../../core/value.ts";
import { writePrivate } from "../../home/files.ts";
import { expandPath } from "../../home/paths.ts";
import { type Capability, NAME } from "../../plan/capability.ts";
import { checkPlan } from "../../plan/check.ts";
import type { Inputs } from "../../plan/inputs.ts";
import { toMermaid } from "../../plan/mermaid.ts";
import { definitionOf, type Plan, type Review } from "../../plan/plan.ts";
import { allSteps } from "../../plan/step.ts";
import { listedAgent } from "../../policy/ownership.ts";
import { judgeByRules, refuseDenied, verdictOn } from "../../policy/verdict.ts";
import { findStoredMark } from "../../secrets/marks.ts";
import { alreadyMasked, withMasked } from "../../secrets/masked.ts";
import { Secrets } from "../../secrets/secrets.ts";
import { listPlans, readPlan, type StoredPlan, setReview } from "../../store/plans.ts";
import { capabilitiesOf, checkAndMask, existingFolder, findPlan, inputsToRun, withInputs } from "../checked-plan.ts";
import type { Context } from "../context.ts";
import { requireCapability } from "../find-capability.ts";
import { isPlanFile, parseDefinition, planFrom, refuseMarks } from "../plan-sources.ts";
import { type PlanWithVerdict, storeAndShow, withVerdict } from "../shown-plan.ts";
import type { PlansInputs } from "../table/plans.ts";

const documents = () => import("../../home/documents.ts");

export async function create(context: Context, { plan: source, inputs, piped }: PlansInputs["create"]) {
  return storeAndShow(context, await planFrom(context, source, { inputs, piped }));
}

/** The new plan keeps its parent's folder, and those of its values that it still takes. */
export async function edit(context: Context, { id, plan: edited }: PlansInputs["edit"]) {
  const secrets = new Secrets(context.home);
  const parent = secrets.unmask(findPlan(context, id));
  const data = typeof edited === "string" ? (await documents()).parseDocument(edited, "the plan") : edited;
  const definition = secrets.unmask(await parseDefinition(context, data));
  const isKept = (name: string) => Object.hasOwn(definition.inputs ?? {}, name);
  const plan = checkAndMask({ ...context, cwd: parent.cwd }, definition, {
    inputs: Object.fromEntries(Object.entries(parent.values).filter(([name]) => isKept(name))),
    piped: parent.piped?.filter(isKept),
    provenance: { planner: "author", request: parent.request, parent: parent.id },
  });
  return storeAndShow(context, plan);
}

export const show = (context: Context, { id }: PlansInputs["show"]) => withVerdict(context, findPlan(context, id));

export const list = ({ home, actor }: Context, { status, limit }: PlansInputs["list"]) =>
  listPlans(home.db, { status, limit, agent: listedAgent(actor) });

/** What is known of the result of a plan's jobs: its type, and how the capability that gives it would have it shown. */
export function resultOf(
  context: Context,
  { id: reference }: PlansInputs["resultOf"],
): { type: Schema; display?: Capability["display"] } {
  const plan = findPlan(context, reference);
  const { get: lookup } = context.catalog;
  const last = plan.output === undefined ? plan.steps.at(-1) : undefined;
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
      ...definitionOf(plan),
      values: plan.values,
      cwd: plan.cwd,
      ...(calls.length > 0 && { capabilities }),
    });
  };
  const patch = createTwoFilesPatch(from.id, to.id, text(from), text(to));
  return { from: from.id, to: to.id, diff: patch.includes("\n@@") ? patch.replace(/^=+\n/, "") : "" };
}

function recordReview(context: Context, plan: StoredPlan, decision: Omit<Review, "by" | "at">): PlanWithVerdict {
  const review = alreadyMasked<Review>({ ...decision, by: context.actor.name, at: new Date().toISOString() });
  setReview(context.home.db, plan.id, review);
  return { plan: withMasked<Plan>(plan, alreadyMasked({ review })), verdict: judgeByRules(context, plan) };
}

export function approve(context: Context, { id, inputs, cwd: folder }: PlansInputs["approve"]) {
  const stored = findPlan(context, id);
  // This throws if the plan is stale.
  capabilitiesOf(context, stored);
  const plan = withInputs(context, stored, inputs);
  const cwd = existingFolder(context, folder ?? plan.cwd);
  refuseDenied(plan, verdictOn(context, plan, cwd));
  return recordReview(context, plan, { status: "approved", inputs: inputsToRun(plan), cwd });
}

export function reject(context: Context, { id, reason }: PlansInputs["reject"]) {
  const maskedReason = reason && new Secrets(context.home).mask(reason);
  return recordReview(context, findPlan(context, id), { status: "rejected", reason: maskedReason });
}

/** Makes the capability `workflow.NAME`, with the plan's literals as inputs. */
export async function save(context: Context, { id: reference, name, overwrite }: PlansInputs["save"]) {
  if (!NAME.test(name)) {
    throw new BehestError("invalid_argument", `\`${name}\` is not a name.`, {
      suggestion: "Use letters, digits, _ and -.",
    });
  }
  const id = `workflow.${name}`;
  const origin = context.catalog.get(id)?.origin;
  const file =
    origin?.layer === "user" && origin.file.startsWith(context.home.file("plans"))
      ? origin.file
      : context.home.file("plans", `${name}.yaml`);
  if (existsSync(file) && !overwrite) {
    throw new BehestError("invalid_argument", `${file} exists.`, {
      suggestion: "Choose another name, or add --overwrite.",
    });
  }
  const { liftLiterals } = await import("../../planner/literals.ts");
  const definition = liftLiterals(findPlan(context, reference), context.catalog.get);
  for (const input of Object.values(definition.inputs ?? {}))
    if (findStoredMark(toJson(input.default))) delete input.default;
  refuseMarks(definition);
  writePrivate(file, (await documents()).toYaml(definition));
  return { id, file, inputs: Object.keys(definition.inputs ?? {}) };
}

/** The plan as a file that `behest plan` reads, or as a Mermaid flowchart. */
export async function serialize(context: Context, { id: reference, format }: PlansInputs["serialize"]) {
  const plan = findPlan(context, reference);
  if (format === "mermaid") return toMermaid(plan);
  const definition = definitionOf(plan);
  return format === "json" ? toJson(definition, 2) : (await documents()).toYaml(definition).trimEnd();
}

/** The inputs that a plan file, a capability or a stored plan takes. */
export async function inputsOf(context: Context, { plan: source }: PlansInputs["inputsOf"]): Promise<Inputs> {
  if (isPlanFile(context, source)) {
    const data = (await documents()).readDocument(expandPath(source, context.cwd));
    return (await import("../../plan/plan-schema.ts")).parsePlan(data).definition?.inputs ?? {};
  }
  return (
    source.includes(".") ? requireCapability(context.catalog, source) : findPlan(context, source, { toRun: true })
  ).inputs;
}
