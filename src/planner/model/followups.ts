import { isDeepStrictEqual } from "node:util";
import { isBlob } from "../../core/blob.ts";
import { BehestError, type Fault } from "../../core/errors.ts";
import { type Fields, mapValues, toJson, type Value } from "../../core/value.ts";
import { namesRead, render } from "../../expression/template.ts";
import type { Lookup } from "../../plan/capability.ts";
import { checkPlan } from "../../plan/check.ts";
import { stagesOf } from "../../plan/graph.ts";
import type { Inputs } from "../../plan/inputs.ts";
import type { Job, JobStep } from "../../plan/job.ts";
import { definitionOf, type Plan, type PlanDefinition } from "../../plan/plan.ts";
import { allSteps, type Step, type StepOptions, UNDRAFTED_OPTIONS } from "../../plan/step.ts";
import type { PastRun } from "../planner.ts";
import { shapeOf } from "../shapes.ts";
import { promptText } from "./prompt.ts";
import { shortType } from "./short-type.ts";
import { clip } from "./signature.ts";
import type { DraftTask } from "./task.ts";

/** What drafting from an earlier plan adds to a task. `data` holds the values of which a model sees only the shape. */
export type Followup = Pick<DraftTask, "background" | "pinned" | "inputs" | "values" | "check" | "stages"> & {
  data: Fields;
};

const PLAN_BYTES = 6000;

export const describeData = (name: string, value: Value, what: string): string =>
  `inputs.${name}: ${shortType(shapeOf([value]) ?? {}, 700)} is ${what}.`;

function startFrom(plan: Plan, values: Fields) {
  const { steps, output } = definitionOf(plan);
  const isData = ([name]: [string, unknown]) => plan.piped?.includes(name);
  const data = Object.fromEntries(Object.entries(values).filter(isData));
  const inputs: Inputs = Object.fromEntries(Object.entries(plan.inputs).filter((input) => !isData(input)));
  const shown = mapValues(inputs, (input, name) => ({ ...input, default: values[name] ?? input.default }));
  const text = toJson({ inputs: Object.keys(shown).length > 0 ? shown : undefined, steps, output });
  if (Buffer.byteLength(text) > PLAN_BYTES) {
    throw new BehestError("invalid_argument", `Plan ${plan.id} is too large to give to a model.`, {
      suggestion: `Change it with \`behest plans edit ${plan.id}\`.`,
    });
  }
  const request = clip(plan.request ?? plan.description ?? "", 500);
  const notes = Object.entries(data).map(([name, value]) => describeData(name, value, "data from before"));
  return { slots: { plan: text, request }, notes, inputs, values, data, pinned: steps.flatMap(({ use }) => use ?? []) };
}

export function revising(plan: Plan): Followup {
  const { slots, notes, ...followup } = startFrom(plan, plan.values);
  return {
    ...followup,
    stages: stagesOf(plan.steps).map((stage) => stage.map(({ id }) => id)),
    background: [promptText("revise", slots), ...notes],
    check: (definition) => strayHandlers(definition, plan),
  };
}

/** A handler that has lost its place would run in every job, and not only after a failure. */
function strayHandlers({ steps }: PlanDefinition, parent: Plan): Fault[] {
  return steps.flatMap(({ id, use, handler }) => {
    const before = parent.steps.find((step) => step.id === id && step.use === use)?.handler;
    if (!before || handler) return [];
    const suggestion = `give it the control "handler": "${before}" again, or another id if it is to be a plain step`;
    return { place: `steps.${id}`, message: `it was a step of \`${before}\``, suggestion };
  });
}

/** The options that a model cannot write stay as they were, on each step that is still the same call. */
export function keepUndraftedOptions(definition: PlanDefinition, parent: Plan): PlanDefinition {
  const steps = definition.steps.map((step) => {
    const before = parent.steps.find(({ id, use }) => id === step.id && use === step.use);
    const kept: StepOptions = Object.fromEntries(UNDRAFTED_OPTIONS.map((name) => [name, step[name] ?? before?.[name]]));
    // An undo that was written for other arguments would take back the wrong thing.
    const undo = isDeepStrictEqual(before?.with, step.with) ? kept.undo : step.undo;
    const retry = step.retry && { ...before?.retry, ...step.retry };
    return { ...step, ...kept, undo, retry };
  });
  return { ...definition, steps };
}

/** A step whose outcome is unknown may have taken effect, so it counts as done. */
const isDone = ({ status }: JobStep): boolean => status === "succeeded" || status === "unknown";
const isBegun = (step: JobStep): boolean => isDone(step) || (step.children ?? []).some(isBegun);
const withChildren = (step: JobStep): JobStep[] => [step, ...(step.children ?? []).flatMap(withChildren)];

/** The items that a `for_each` has not begun, if its list can be worked out again. */
function itemsLeft({ for_each = null, optional }: Step, ran: JobStep, job: Job): Value[] | undefined {
  const steps = Object.fromEntries(job.steps.map(({ id, output, status, error }) => [id, { output, status, error }]));
  const begun = new Set(ran.children?.filter(isBegun).map(({ id }) => Number(/(\d+)\]$/.exec(id)?.[1])));
  try {
    const clock = { now: Date.parse(job.started_at), zone: job.zone ?? "UTC" };
    const items = render(for_each, { inputs: job.inputs, steps }, { optional, ...clock });
    return Array.isArray(items) ? items.filter((_, index) => !begun.has(index)) : undefined;
  } catch {
    return undefined;
  }
}

/** The calls of a job that have taken effect, or may have. */
const doneBy = ({ plan, job }: PastRun): string[] =>
  job.steps
    .filter((ran) => plan.steps.some(({ id, effect }) => id === ran.id && effect !== "read"))
    .flatMap(withChildren)
    .filter(isDone)
    .flatMap(({ attempts }) => attempts.map(({ action }) => action));

/** `earlier` are the failed runs that this one was itself a fix for. */
export function fixing({ plan, job }: PastRun, earlier: PastRun[], lookup: Lookup): Followup {
  const { slots, notes, ...followup } = startFrom(plan, { ...plan.values, ...job.inputs });
  const offer = (name: string, value: Value | undefined, what: string) => {
    if (value === undefined || value === null || isBlob(value)) return;
    followup.data[name] = value;
    notes.push(describeData(name, value, what));
  };
  const effects: Step[] = [];
  const actions = new Set([{ plan, job }, ...earlier].flatMap(doneBy));
  const lines = plan.steps.map((step) => {
    const ran = job.steps.find(({ id }) => id === step.id);
    const name = step.id.replaceAll("-", "_");
    const cause = ran && withChildren(ran).findLast(({ error }) => error)?.error?.message;
    const state = `${step.id}: ${ran?.status ?? "pending"}${cause ? `, with the error: ${clip(cause, 500)}` : ""}`;
    if (!ran || step.effect === "read" || !isBegun(ran)) return state;
    effects.push(step);
    if (isDone(ran)) offer(`output_of_${name}`, ran.output, `the output of ${step.id}`);
    else if (step.for_each !== undefined)
      offer(`rest_of_${name}`, itemsLeft(step, ran, job), `the items left in ${step.id}`);
    return `${state} (${isDone(ran) ? "done" : "partly done"}: do not repeat it)`;
  });
  if (job.error && job.steps.every(({ error }) => !error)) lines.push(`The job: ${clip(job.error.message, 500)}`);
  // A call's real arguments may hold results, so the model gets the step as it was written.
  const before = earlier.flatMap((run) =>
    run.plan.steps.filter(
      ({ id, effect }) => effect !== "read" && run.job.steps.some((ran) => ran.id === id && isDone(ran)),
    ),
  );
  for (const { use, with: args } of before)
    lines.push(`Done by an earlier job: ${use} ${clip(toJson(args ?? {}), 200)}`);
  effects.push(...before.filter(({ for_each }) => for_each === undefined));

  const check = (definition: PlanDefinition): Fault[] => {
    const { program } = checkPlan(definition, { lookup, values: { ...followup.values, ...followup.data } });
    const repeats = (step: Step) =>
      actions.has(step.action ?? "") ||
      effects.some((done) => {
        const onlyTheRest = namesRead(step.for_each ?? null, "inputs").includes(
          `rest_of_${done.id.replaceAll("-", "_")}`,
        );
        const sameCall = isDeepStrictEqual(done.with, step.with) || (done.for_each && step.for_each);
        return done.use === step.use && sameCall && !onlyTheRest;
      });
    return allSteps(program)
      .filter((step) => step.effect !== "read" && repeats(step))
      .map(({ id }) => ({
        place: `steps.${id}`,
        message: "repeats what the job has done",
        suggestion: "leave it out",
      }));
  };
  return {
    ...followup,
    check: (definition) => [...check(definition), ...strayHandlers(definition, plan)],
    background: [promptText("fix", { ...slots, steps: lines.join("\n") }), ...notes],
  };
}
