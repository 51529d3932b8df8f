import { existsSync } from "node:fs";
import { BehestError, type Fault, invalid } from "../errors.ts";
import type { Schema } from "../expression/schema.ts";
import { type Fields, toJson } from "../expression/value.ts";
import { expandPath, writePrivate } from "../home/files.ts";
import { type Capability, type Inputs, isRequired, NAME } from "../plan/capability.ts";
import { checkPlan } from "../plan/check.ts";
import { toMermaid } from "../plan/mermaid.ts";
import { allSteps, definitionOf, type Plan, type PlanDefinition, type Review } from "../plan/plan.ts";
import type { Verdict } from "../plan/policy.ts";
import { rememberLast } from "../store/ids.ts";
import { insertPlan, listPlans, type PlanFilter, setReview } from "../store/plans.ts";
import { type Context, requirePerson } from "./context.ts";
import {
  capabilitiesOf,
  type DraftOptions,
  draftPlan,
  folderFor,
  inputsToRun,
  loadPlan,
  masked,
  refuseDenied,
  staleIn,
  unmasked,
  verdictOf,
  withInputs,
} from "./gate.ts";
import { isPlanFile, requireCapability } from "./lookup.ts";
import { confined, missingFor } from "./standing.ts";

export interface Shown {
  plan: Plan;
  verdict: Verdict;
  /** The capabilities that have changed since it was checked, if any. */
  stale?: string[];
  /** The programs that it needs and this machine lacks, if any. */
  missing?: NonNullable<Capability["requires"]>[];
}

const documents = () => import("../home/documents.ts");

function shown(context: Context, plan: Plan): Shown {
  if (context.actor.surface === "cli" && !context.actor.agent)
    rememberLast(context.home.db, "plan", context.cwd, plan.id);
  const stale = staleIn(context, plan);
  const missing = missingFor(context, plan);
  const verdict = confined(context, plan, verdictOf(context, plan));
  return { plan, verdict, ...(stale.length > 0 && { stale }), ...(missing.length > 0 && { missing }) };
}

async function parsed(context: Context, data: unknown): Promise<PlanDefinition> {
  const { parsePlan, soundPart } = await import("../plan/shapes.ts");
  const { definition, faults } = parsePlan(data);
  if (definition) return definition;
  const sound = soundPart(data);
  const others = sound ? checkPlan(sound, { lookup: context.catalog.get, ids: context.catalog.ids }).faults : [];
  throw invalid("The plan", [...faults, ...masked(context, others)]);
}

/** The secret whose mark a value holds. In a file a mark is mere text, and would be sent in the secret's place. */
const markIn = (value: unknown): string | undefined => /‹secret ([\w.-]+) #[0-9a-f]{6}›/.exec(toJson(value))?.[1];

function refuseMarks(definition: unknown): void {
  const name = markIn(definition);
  if (name === undefined) return;
  throw new BehestError("validation_error", `The plan holds a mask in place of the secret ${name}.`, {
    suggestion: `Make that value an input, or have a manifest read it as \${{ secrets.${name} }}.`,
  });
}

async function draftFile(context: Context, file: string, options: DraftOptions): Promise<Plan> {
  const { readDocument, locate } = await documents();
  const data = readDocument(file);
  refuseMarks(data);
  try {
    return draftPlan(context, await parsed(context, data), options);
  } catch (error) {
    const faults = error instanceof BehestError && (error.data as { faults?: Fault[] } | undefined)?.faults;
    throw faults ? invalid("The plan", locate(file, faults)) : error;
  }
}

/** One call. A required input that has no value yet becomes an input of the plan. */
function draftCall(context: Context, id: string, { inputs: args = {}, drafting }: DraftOptions): Plan {
  const capability = requireCapability(context.catalog, id);
  const open = Object.entries(capability.inputs).filter(
    ([name, input]) => isRequired(input) || Object.hasOwn(args, name),
  );
  const step = {
    id: id.split(".").at(-1) as string,
    use: id,
    with: Object.fromEntries(
      open.map(([name]) => [name, `\${{ inputs${/^[a-z_]\w*$/i.test(name) ? `.${name}` : `[${toJson(name)}]`} }}`]),
    ),
  };
  const definition = { description: capability.description, inputs: Object.fromEntries(open), steps: [step] };
  return draftPlan(context, definition, { inputs: args, drafting });
}

function draftAgain(context: Context, reference: string, { inputs }: DraftOptions): Plan {
  const parent = unmasked(context, loadPlan(context, reference));
  const { request, model, doubts, piped, cwd, values } = parent;
  const planner = parent.planner === "direct" ? "author" : parent.planner;
  const drafting = { planner, request, model, doubts, parent: parent.id };
  return draftPlan({ ...context, cwd }, definitionOf(parent), { inputs: { ...values, ...inputs }, piped, drafting });
}

/** The dry run: checks and stores a definition, a plan file, a capability, or a stored plan over again. */
export async function create(
  context: Context,
  source: PlanDefinition | string,
  options: DraftOptions = {},
): Promise<Shown> {
  let plan: Plan;
  // A planner's draft has its shape already, and is spared loading zod.
  if (typeof source !== "string")
    plan = draftPlan(context, options.drafting ? source : await parsed(context, source), options);
  else if (isPlanFile(context, source)) plan = await draftFile(context, expandPath(source, context.cwd), options);
  else if (source.includes(".")) plan = draftCall(context, source, options);
  else plan = draftAgain(context, source, options);
  insertPlan(context.home.db, plan);
  return shown(context, plan);
}

/** A changed plan is a new one, which names its parent and keeps its folder and the values that it still takes. */
export async function edit(context: Context, reference: string, edited: unknown): Promise<Shown> {
  requirePerson(context, "edit a stored plan");
  const parent = unmasked(context, loadPlan(context, reference));
  const definition = unmasked(context, await parsed(context, edited));
  const kept = (name: string) => Object.hasOwn(definition.inputs ?? {}, name);
  const plan = draftPlan({ ...context, cwd: parent.cwd }, definition, {
    inputs: Object.fromEntries(Object.entries(parent.values).filter(([name]) => kept(name))),
    piped: parent.piped?.filter(kept),
    drafting: { planner: "author", request: parent.request, parent: parent.id },
  });
  insertPlan(context.home.db, plan);
  return shown(context, plan);
}

export const show = (context: Context, reference: string) => shown(context, loadPlan(context, reference));

export const list = ({ home, actor }: Context, { status, limit = 20 }: Partial<Omit<PlanFilter, "agent">> = {}) =>
  listPlans(home.db, { status, limit, agent: actor.agent ? actor.name : undefined });

/** What is known of the result of a plan's jobs: its type, and how the capability that gives it would have it shown. */
export function resultOf(context: Context, reference: string): { type: Schema; display?: Capability["display"] } {
  const plan = loadPlan(context, reference);
  const { get: lookup } = context.catalog;
  const last = plan.output === undefined ? plan.steps.at(-1) : undefined;
  const display = last?.use && last.for_each === undefined ? lookup(last.use)?.display : undefined;
  return { type: checkPlan(definitionOf(plan), { lookup }).type, display };
}

/** A unified diff: from the first plan to the second, or from one plan's parent to it. */
export async function diff(context: Context, reference: string, other?: string) {
  const named = loadPlan(context, reference);
  const parent = other ? named.id : named.parent;
  if (!parent) {
    throw new BehestError("invalid_argument", `Plan ${named.id} has no parent.`, { suggestion: "Name a second plan." });
  }
  const [from, to] = [loadPlan(context, parent), other ? loadPlan(context, other) : named];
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

function review(context: Context, plan: Plan, decision: Omit<Review, "by" | "at">): Shown {
  const made = { ...decision, by: context.actor.name, at: new Date().toISOString() };
  setReview(context.home.db, plan.id, made);
  return { plan: { ...plan, review: made }, verdict: verdictOf(context, plan) };
}

/** Covers one job of this plan, with these inputs, in this folder. */
export function approve(context: Context, reference: string, options: { inputs?: Fields; cwd?: string } = {}) {
  requirePerson(context, "approve a plan");
  const stored = loadPlan(context, reference);
  capabilitiesOf(context, stored);
  const plan = withInputs(context, stored, options.inputs);
  const cwd = folderFor(context, plan, options.cwd);
  refuseDenied(plan, confined(context, plan, verdictOf(context, plan), cwd));
  return review(context, plan, { status: "approved", inputs: inputsToRun(plan), cwd });
}

export function reject(context: Context, reference: string, { reason }: { reason?: string } = {}): Shown {
  requirePerson(context, "reject a plan");
  return review(context, loadPlan(context, reference), {
    status: "rejected",
    reason: reason && masked(context, reason),
  });
}

/** Makes the capability `workflow.NAME`, with the plan's literals as inputs. */
export async function save(context: Context, reference: string, name: string, { overwrite = false } = {}) {
  requirePerson(context, "save a named plan");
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
  const { liftLiterals } = await import("../planner/literals.ts");
  const definition = liftLiterals(loadPlan(context, reference), context.catalog.get);
  for (const input of Object.values(definition.inputs ?? {})) if (markIn(input.default)) delete input.default;
  refuseMarks(definition);
  writePrivate(file, (await documents()).toYaml(definition));
  return { id, file, inputs: Object.keys(definition.inputs ?? {}) };
}

/** The plan as a file that `behest plan` reads, or as a Mermaid flowchart. */
export async function serialize(context: Context, reference: string, format: "yaml" | "json" | "mermaid" = "yaml") {
  const plan = loadPlan(context, reference);
  if (format === "mermaid") return toMermaid(plan);
  const definition = definitionOf(plan);
  return format === "json" ? toJson(definition, 2) : (await documents()).toYaml(definition).trimEnd();
}

/** The inputs that a plan file, a capability or a stored plan takes. */
export async function inputsOf(context: Context, source: string): Promise<Inputs> {
  if (isPlanFile(context, source)) {
    const data = (await documents()).readDocument(expandPath(source, context.cwd));
    return (await import("../plan/shapes.ts")).parsePlan(data).definition?.inputs ?? {};
  }
  return (source.includes(".") ? requireCapability(context.catalog, source) : loadPlan(context, source)).inputs;
}
