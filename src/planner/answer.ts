import type { Fault } from "../errors.ts";
import { hasExpression, references } from "../expression/template.ts";
import { type Fields, isFields, mapValues, own, parseJson, toJson, toText, type Value } from "../expression/value.ts";
import { variants } from "../expression/variants.ts";
import type { Input, Inputs, Lookup } from "../plan/capability.ts";
import { CONTROLS } from "./wire.ts";

/** What a model said. A `plan` is in the shape of a plan file, and not yet checked. */
export type Answer = { plan: Fields } | { question: string } | { refusal: string } | { search: string } | Fault;

const withoutNulls = (fields: Fields): Fields =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));

/** Reads a reply in the wire schema's shape or in a plan file's, whichever the endpoint gave. */
export function readAnswer(reply: Value | undefined, lookup: Lookup): Answer {
  if (!isFields(reply)) return { place: "", message: "the reply is not a JSON object" };
  const wrapped = [reply.answer, reply.plan].find(isFields);
  const { question, refusal, search, ...plan } = withoutNulls(wrapped ?? reply);
  // A model that fills in every field gives a question beside an empty plan.
  if (typeof question === "string" && question.trim()) return { question };
  if (typeof refusal === "string" && refusal.trim()) return { refusal };
  const steps = Array.isArray(plan.steps) ? plan.steps : [];
  if (typeof search === "string" && search.trim() && steps.length === 0) return { search };
  if (steps.length === 0 || !steps.every(isFields)) return { plan };
  const onWire = isFields(reply.answer) || steps.some((step) => Array.isArray(step.options));
  return { plan: onWire ? fromWire(plan, steps, lookup) : { ...plan, steps: steps.map(withoutNulls) } };
}

/** The wire schema cannot type a value, so "5" may stand for 5, one item for a list, and JSON text for an object. */
function typed(value: Value, input: Input | undefined): Value {
  if (!input || hasExpression(value)) return value;
  const types = variants(input).map(({ type }) => type);
  if (types.includes(undefined) || typeof value === "object") return value;
  const text = String(value);
  const choices = input.enum?.filter((choice) => toText(choice).toLowerCase() === text.toLowerCase());
  if (choices?.length === 1) return choices[0] as Value;
  if (typeof value === "string" ? types.includes("string") : types.includes(typeof value as "number")) return value;
  if (types.includes("integer") && Number.isInteger(value)) return value;
  if (types.includes("string")) return text;
  const parsed = tryJson(text);
  return types.includes("array") && !Array.isArray(parsed) ? [typed(value, input.items)] : parsed;
}

function tryJson(text: string): Value {
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}

function readControl(name: string, value: Value): Value {
  if (name === "needs") return typeof value === "string" ? value.split(/[\s,]+/) : value;
  return name === "retry" && !isFields(value) ? { attempts: Number(value) } : value;
}

function readStep({ options, ...step }: Fields, lookup: Lookup): Fields {
  const pairs = (Array.isArray(options) ? options : []).filter(isFields);
  const given = pairs.map(({ name, value = null }): [string, Value] => [toText(name), value]);
  const controls = given.filter(([name]) => CONTROLS.includes(name));
  const args = { ...Object.fromEntries(given.filter((pair) => !controls.includes(pair))), ...(step.with as Fields) };
  const inputs = lookup(toText(step.use))?.inputs;
  return withoutNulls({
    id: "step",
    ...step,
    with:
      Object.keys(args).length > 0
        ? mapValues(withoutNulls(args), (value, name) => typed(value, own(inputs, name)))
        : null,
    ...Object.fromEntries(controls.map(([name, value]) => [name.slice(1), readControl(name.slice(1), value)])),
  });
}

/** The second names of the paths under `root` that a template reads. The checker reports one that does not parse. */
export function namesRead(template: Value, root: string): string[] {
  try {
    return references(template).flatMap(([first, name]) => (first === root && name ? name : []));
  } catch {
    return [];
  }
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

/** Models often name a step after its capability, and then read it as `steps.git.log.output`. */
function withoutDots(steps: Fields[]): Fields[] {
  const dotted = steps.map(({ id }) => toText(id)).filter((id) => id.includes("."));
  const undotted = (id: string) => id.replace(/\W+/g, "_");
  const text = dotted.reduce((json, id) => json.replaceAll(`steps.${id}.`, `steps.${undotted(id)}.`), toJson(steps));
  return parseJson<Fields[]>(text).map((step) =>
    dotted.includes(toText(step.id)) ? { ...step, id: undotted(toText(step.id)) } : step,
  );
}

/** The wire leaves out what follows from the steps: the plan's inputs, and its output. */
function fromWire(plan: Fields, written: Fields[], lookup: Lookup): Fields {
  const steps = withoutDots(written).map((step) => readStep(step, lookup));
  const read = new Set(namesRead(steps, "steps"));
  // An id that nothing reads is only a label, so a bad or repeated one is not worth a repair.
  const waitedFor = new Set(steps.flatMap(({ needs }) => needs ?? []));
  const taken = new Set<string>();
  for (const step of steps) {
    const id = toText(step.id);
    const stem = read.has(id) || waitedFor.has(id) ? undefined : id.replace(/\W+/g, "_").replace(/^(?=\d|$)/, "step");
    step.id = stem ?? id;
    for (let n = 2; stem && taken.has(step.id); n++) step.id = `${stem}_${n}`;
    taken.add(step.id);
  }
  const results = steps.map(({ id }) => toText(id)).filter((id) => !read.has(id) && !waitedFor.has(id));
  const outputOf = (id: string) => `\${{ steps.${id}.output }}`;
  const [only = ""] = results;
  const output =
    results.length > 1
      ? Object.fromEntries(results.map((id) => [id, outputOf(id)]))
      : only && only !== steps.at(-1)?.id
        ? outputOf(only)
        : null;
  const inputs = declareInputs(steps, lookup) as Fields;
  return withoutNulls({ inputs: Object.keys(inputs).length > 0 ? inputs : null, output, ...plan, steps });
}
