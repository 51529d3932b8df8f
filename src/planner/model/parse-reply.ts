import { coerceText, tryParseJson } from "../../core/coerce.ts";
import type { Fault } from "../../core/errors.ts";
import { typeOfValue, typesOf } from "../../core/schema.ts";
import { type Fields, isFields, mapValues, own, toText, type Value } from "../../core/value.ts";
import { hasExpression, mapTexts, namesRead } from "../../expression/template.ts";
import type { Lookup } from "../../plan/capability.ts";
import type { Input, Inputs } from "../../plan/inputs.ts";
import { HANDLERS } from "../../plan/step.ts";
import { inOrder } from "./order.ts";

export interface Drafted {
  /** In the shape of a plan file, and not yet checked. */
  plan: Fields;
  /** The capabilities that the model set out to call. */
  uses?: Value;
  /** When to run it again and again, as a cron line. */
  schedule?: string;
}

/** What the model wants to be shown before it plans. */
export interface Wish {
  search?: string;
  inspect: string[];
  look: string[];
  samples: string[];
}

/** What a model said. */
export type ModelAnswer = Drafted | { question: string } | { refusal: string } | Wish | Fault;

const withoutNulls = (fields: Fields): Fields =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));

const textsIn = (value: Value = []): string[] => [value].flat().map(toText).filter(Boolean);

/** Reads a reply in the reply schema's shape or in a plan file's. `stages` are those of the plan that it revises. */
export function parseReply(reply: Value | undefined, lookup: Lookup, stages: string[][] = []): ModelAnswer {
  if (!isFields(reply)) return { place: "", message: "the reply is not a JSON object" };
  const wrapped = [reply.answer, reply.plan].find(isFields);
  const { question, refusal, search, inspect, look, samples, uses, schedule, ...plan } = withoutNulls(wrapped ?? reply);
  // A model that fills in every field gives a question beside an empty plan.
  if (typeof question === "string" && question.trim()) return { question };
  if (typeof refusal === "string" && refusal.trim()) return { refusal };
  const steps = Array.isArray(plan.steps) ? plan.steps : [];
  const lists = { inspect: textsIn(inspect), look: textsIn(look), samples: textsIn(samples) };
  const wish = { search: toText(search).trim() || undefined, ...lists };
  if (steps.length === 0 && (wish.search || Object.values(lists).flat().length > 0)) return wish;
  if (steps.length === 0 || !steps.every(isFields)) return { plan };
  const hasReplyShape = isFields(reply.answer) || uses !== undefined || steps.some((step) => step.do ?? step.options);
  return {
    plan: hasReplyShape ? fromReplyShape(plan, steps, lookup, stages) : { ...plan, steps: steps.map(withoutNulls) },
    uses,
    schedule: toText(schedule).trim() || undefined,
  };
}

/** The reply schema cannot type a value, so "5" may stand for 5, one item for a list, and JSON text for an object. */
function coerceArgument(value: Value, input: Input = {}): Value {
  const types = typesOf(input);
  if (types.length === 0 || typeof value === "object") return value;
  const text = String(value);
  // An input may take either a text or an object, as `tables` does. JSON for an object then means the object.
  const spelt = tryParseJson(text);
  if (typeof spelt === "object" && spelt !== null && types.includes(typeOfValue(spelt))) return spelt;
  if (hasExpression(text)) return text;
  const [choice, another] = input.enum?.filter((choice) => toText(choice).toLowerCase() === text.toLowerCase()) ?? [];
  if (choice !== undefined && another === undefined) return choice;
  const hasRightType = types.includes(typeof value) || (types.includes("integer") && Number.isInteger(value));
  return hasRightType ? value : coerceText(text, input);
}

/** Whatever the schema lets a model leave out comes as a list of names and values. */
function fromPairs(given: Value): Value {
  if (!Array.isArray(given) || !given.every(isFields)) return given;
  return Object.fromEntries(given.map(({ name, value = null }) => [toText(name), value]));
}

function unwrap({ do: step, controls = null, ...written }: Fields): Fields {
  const listed = fromPairs(controls);
  return { ...written, ...(isFields(listed) && listed), ...(isFields(step) && withoutNulls(unwrap(step))) };
}

function readArguments(given: Value[], inputs: Inputs | undefined): Value {
  const parts = given.filter((part) => part !== null).map(fromPairs);
  // The checker says what is wrong with arguments that have no names.
  if (!parts.every(isFields)) return parts.find((part) => !isFields(part)) ?? null;
  const args = withoutNulls(Object.assign({}, ...parts));
  const read = mapValues(args, (value, name) => coerceArgument(value, own(inputs, name)));
  return Object.keys(read).length > 0 ? read : null;
}

/** A model may give a list of steps as one text, such as "a, b". */
const readIds = (ids: Value = null): Value => (typeof ids === "string" ? ids.split(/[\s,]+/) : ids);

function readStep(written: Fields, lookup: Lookup): Fields {
  const { with: args = null, options = null, needs, after, retry = null, ...rest } = written;
  const { until = null, every = null, within = null, ...step } = rest;
  return withoutNulls({
    id: "step",
    ...step,
    with: readArguments([args, options], lookup(toText(step.use))?.inputs),
    needs: readIds(needs),
    after: readIds(after),
    retry: typeof retry === "object" ? retry : { attempts: Number(retry) },
    until: typeof until === "object" ? until : withoutNulls({ condition: until, every, within }),
  });
}

/** An input takes the type of the argument that it fills. */
function declareInputs(steps: Fields[], lookup: Lookup): Inputs {
  const inputs: Inputs = Object.fromEntries(namesRead(steps, "inputs").map((name) => [name, {}]));
  for (const step of steps) {
    for (const [argument, value] of Object.entries(isFields(step.with) ? step.with : {})) {
      const name = /^\$\{\{\s*inputs\.(\w+)\s*\}\}$/.exec(toText(value))?.[1];
      const { optional, default: _, raises, stream, ...type } = own(lookup(toText(step.use))?.inputs, argument) ?? {};
      if (name) inputs[name] = type;
    }
  }
  return inputs;
}

const EXPRESSION = /\$\{\{.*?\}\}/gs;
const WITHOUT_OUTPUT = /(?<![\w.'"])steps\.[\w-]+(?![\w-]|\??\.(output|status|error)\b|\[["'])/g;

/** Models name a step after its capability and read `steps.git.log.output`, or leave `.output` out. */
function withRepairedReferences(steps: Fields[]): Fields[] {
  const dotted = steps.map(({ id }) => toText(id)).filter((id) => id.includes("."));
  const undotted = (id: string) => id.replace(/\W+/g, "_");
  const repair = (expression: string) =>
    dotted
      .reduce((text, id) => text.replaceAll(`steps.${id}`, `steps.${undotted(id)}`), expression)
      .replace(WITHOUT_OUTPUT, "$&.output");
  return (mapTexts(steps, (text) => text.replace(EXPRESSION, repair)) as Fields[]).map((step) =>
    dotted.includes(toText(step.id)) ? { ...step, id: undotted(toText(step.id)) } : step,
  );
}

/** An id that nothing reads is only a label, so a bad or repeated one is not worth a repair. */
function withValidIds(steps: Fields[], used: Set<Value>): Fields[] {
  const taken = new Set<string>();
  return steps.map((step) => {
    if (used.has(toText(step.id))) {
      taken.add(toText(step.id));
      return step;
    }
    const stem = toText(step.id)
      .replace(/\W+/g, "_")
      .replace(/^(?=\d|$)/, "step");
    let id = stem;
    for (let n = 2; taken.has(id); n++) id = `${stem}_${n}`;
    taken.add(id);
    return { ...step, id };
  });
}

/** Shows the steps that no other reads. A plan with no output gives its last step's. */
function outputFor(results: string[], lastId: string): Value {
  const outputOf = (id: string) => `\${{ steps.${id}.output }}`;
  if (results.length > 1) return Object.fromEntries(results.map((id) => [id, outputOf(id)]));
  const [only] = results;
  return only && only !== lastId ? outputOf(only) : null;
}

/** A reply leaves out what follows from its steps: the plan's inputs, its output, and what waits for what. */
function fromReplyShape(plan: Fields, written: Fields[], lookup: Lookup, stages: string[][]): Fields {
  const calls = withRepairedReferences(written.map(unwrap)).map((step) => readStep(step, lookup));
  const read = new Set(namesRead(calls, "steps"));
  const waitedFor = calls.flatMap(({ needs, after }) => [needs ?? [], after ?? []].flat());
  const steps = withValidIds(calls, new Set([...read, ...waitedFor]));
  const ownSteps = steps.filter(({ handler }) => handler === undefined);
  const withResults = ownSteps.filter(({ wait, approve }) => wait === undefined && approve === undefined);
  const results = withResults.map(({ id }) => toText(id)).filter((id) => !read.has(id));
  const output = outputFor(results, toText(ownSteps.at(-1)?.id));
  const lists = [undefined, ...HANDLERS].map((list) => steps.filter(({ handler }) => handler === list));
  const [ordered = [], ...handlers] = lists.map((list) => inOrder(list, lookup, stages));
  const declared = declareInputs(steps, lookup) as Fields;
  const inputs = Object.keys(declared).length > 0 ? declared : null;
  return withoutNulls({
    inputs,
    output,
    ...plan,
    steps: [...ordered, ...handlers.flat(), ...steps.filter((step) => !lists.flat().includes(step))],
  });
}
