import { type Fields, isFields, mapValues, own, toJson, type Value } from "../core/value.ts";
import { hasExpression, parseTemplate } from "../expression/template.ts";
import type { Lookup } from "../plan/capability.ts";
import type { Input, Inputs } from "../plan/inputs.ts";
import { definitionOf, type Plan, type PlanDefinition } from "../plan/plan.ts";
import { type StepDefinition, TEMPLATE_OPTIONS } from "../plan/step.ts";

/** A text or a number that is written into a plan. */
export interface Literal {
  text: string;
  /** A whole value, the text around an expression, or a constant inside one. */
  kind: "value" | "text" | "constant";
  place: string;
  /** The argument that it is part of. */
  name?: string;
  input?: Input;
  /** Of a constant: its whole expression, and the function that it is a plain argument of. */
  expression?: string;
  callee?: string;
}

type Leaf = string | number | bigint;
type LiteralPlace = Pick<Literal, "place" | "name" | "input">;

const CONSTANT = /(["'`])((?:\\.|(?!\1)[^\\])*)\1|(?<![\w$.])\d+(?:\.\d+)?/g;

const CALLEE = /(\w+)\((?:(?:-?\d+|[\w.]+\(\)), *)?-?$/;
const END = "(?![\\p{L}\\p{N}]|[.,]\\d)";

/** Finds a text where it stands alone, and not inside a longer word or number. The 7 of "-7d" stands alone. */
export const standalone = (texts: string[], flags = ""): RegExp => {
  const any = texts.map((text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).sort((a, b) => b.length - a.length);
  return new RegExp(`(?<![\\p{L}\\p{N}]|\\d[.,])(?:${any.join("|")})(?=(?:(?<=-\\d+)[hdw])?${END})`, `gu${flags}`);
};

export const occurrences = (text: string, within: string, flags?: string): number =>
  within.match(standalone([text], flags))?.length ?? 0;

/** The plan with every text and number in its arguments, conditions, defaults and output changed. */
export function mapLeaves(
  plan: PlanDefinition,
  lookup: Lookup,
  change: (leaf: Leaf, site: LiteralPlace) => Value,
): PlanDefinition {
  const walk = (value: Value, site: LiteralPlace): Value => {
    if (Array.isArray(value)) return value.map((item) => walk(item, site));
    if (isFields(value)) return mapValues(value, (field) => walk(field, site));
    return value === null || typeof value === "boolean" ? value : change(value, site);
  };
  const at = <Owner>(owner: Owner, key: keyof Owner & string, site: LiteralPlace) =>
    owner[key] === undefined ? {} : { [key]: walk(owner[key] as Value, site) };
  const argumentsOf = ({ use = "", with: args }: Pick<StepDefinition, "use" | "with">, place: string) => {
    const inputs = lookup(use)?.inputs;
    const each = (value: Value, name: string) =>
      walk(value, { place: `${place}.with.${name}`, name, input: own(inputs, name) });
    return args && { with: mapValues(args, each) };
  };
  const steps = plan.steps.map((step): StepDefinition => {
    const place = `steps.${step.id}`;
    const templates = (["value", ...TEMPLATE_OPTIONS] as const).map((key) =>
      at(step, key, { place: `${place}.${key}` }),
    );
    const undo = step.undo && { undo: { ...step.undo, ...argumentsOf(step.undo, `${place}.undo`) } };
    return Object.assign({ ...step }, argumentsOf(step, place), undo, ...templates);
  });
  const withDefault = (input: Input, name: string) => ({
    ...input,
    ...at(input, "default", { place: `inputs.${name}.default`, name }),
  });
  const inputs = plan.inputs && { inputs: mapValues(plan.inputs, withDefault) };
  return { ...plan, ...inputs, steps, ...at(plan, "output", { place: "output" }) };
}

/** The plan with other ids for its steps, also where they are read, waited for, or name a part of the output. */
export function renameSteps(plan: PlanDefinition, lookup: Lookup, rename: (id: string) => string): PlanDefinition {
  const ids = new Set(plan.steps.map(({ id }) => id));
  const renamed = (id: string) => (ids.has(id) ? rename(id) : id);
  const { steps, output, ...rest } = mapLeaves(plan, lookup, (leaf) =>
    typeof leaf === "string" && hasExpression(leaf) ? leaf.replace(/(?<=\bsteps\.)\w+/g, renamed) : leaf,
  );
  return {
    ...rest,
    steps: steps.map((step) => ({ ...step, id: renamed(step.id), needs: step.needs?.map(renamed) })),
    output: isFields(output)
      ? Object.fromEntries(Object.entries(output).map(([key, part]) => [renamed(key), part]))
      : output,
  };
}

/** The literals of a plan whose expressions all parse. */
export function literalsOf(plan: PlanDefinition, lookup: Lookup): Literal[] {
  const literals: Literal[] = [];
  mapLeaves(plan, lookup, (leaf, site) => {
    const parts = typeof leaf === "string" && hasExpression(leaf) ? parseTemplate(leaf) : undefined;
    if (!parts) literals.push({ ...site, text: String(leaf), kind: "value" });
    for (const part of parts ?? []) {
      if (typeof part === "string") literals.push({ ...site, text: part, kind: "text" });
      else {
        const { source: expression } = part;
        for (const { 0: whole, 2: quoted, index } of expression.matchAll(CONSTANT)) {
          const callee = CALLEE.exec(expression.slice(Math.max(0, index - 40), index))?.[1];
          literals.push({ ...site, text: quoted ?? whole, kind: "constant", expression, callee });
        }
      }
    }
    return leaf;
  });
  return literals;
}

/**
 * A plan to keep under a name. Its literal arguments become inputs that default to them, as does a constant
 * in an expression that the request gave, and the request becomes an example with slots.
 */
export function liftLiterals(plan: Plan, lookup: Lookup = () => undefined): PlanDefinition {
  const request = plan.request ?? "";
  const kept = (name: string) => !plan.piped?.includes(name) && own(plan.values, name) !== undefined;
  const inputs: Inputs = mapValues(plan.inputs, (input, name) =>
    kept(name) ? { ...input, default: plan.values[name] } : input,
  );
  const lifted = new Map<string, Leaf>();
  const lift = (wanted: string, value: Leaf, input: Input = {}): string => {
    const stem = wanted.replace(/\W+/g, "_").replace(/^(?=\d)/, "_");
    let name = stem;
    for (let n = 2; own(inputs, name) && lifted.get(name) !== value; n++) name = `${stem}_${n}`;
    const { optional, stream, ...schema } = input;
    inputs[name] ??= { type: typeof value === "string" ? "string" : "number", ...schema, default: value };
    lifted.set(name, value);
    return `inputs.${name}`;
  };

  const original = definitionOf(plan);
  const written = toJson([original.steps, original.output]);
  const liftConstant = (whole: string, _quote?: string, quoted?: string) => {
    const text = quoted ?? whole;
    if (!/^[^\\$]+$/.test(text) || occurrences(text, request) !== 1 || occurrences(text, written) !== 1) return whole;
    const before = request.slice(0, request.search(standalone([text])));
    const name = before.match(/[a-z]+/gi)?.findLast((word) => !/^(an?|the|than|of|to|is|are)$/i.test(word));
    return lift(name?.toLowerCase() ?? "value", quoted ?? Number(whole));
  };
  const liftConstants = (leaf: Leaf): Value =>
    typeof leaf === "string" && hasExpression(leaf)
      ? parseTemplate(leaf).reduce<string>(
          (text, part) =>
            typeof part === "string"
              ? text
              : text.replace(part.source, () => part.source.replace(CONSTANT, liftConstant)),
          leaf,
        )
      : leaf;
  const liftArguments = (args: Fields, of?: Inputs) =>
    mapValues(args, (value, name) => {
      const input = own(of, name);
      const isLeaf = typeof value !== "object" && typeof value !== "boolean" && !hasExpression(value);
      // An argument that can raise the effect stays as it was reviewed.
      return isLeaf && !input?.raises ? `\${{ ${lift(name, value, input)} }}` : value;
    });

  const definition = mapLeaves({ ...original, inputs: undefined }, lookup, liftConstants);
  const steps = definition.steps.map((step) => {
    const args = (call: Pick<StepDefinition, "use" | "with">) =>
      call.with && { with: liftArguments(call.with, lookup(call.use ?? "")?.inputs) };
    return { ...step, ...args(step), ...(step.undo && { undo: { ...step.undo, ...args(step.undo) } }) };
  });
  const slots = [...lifted].filter(([, value]) => value !== "" && occurrences(String(value), request) === 1);
  const slotOf = (text: string) => `{${slots.find(([, value]) => String(value) === text)?.[0]}}`;
  const example =
    slots.length > 0 ? request.replace(standalone(slots.map(([, value]) => String(value))), slotOf) : request;
  return {
    description: plan.description ?? plan.request,
    examples: request ? [example] : undefined,
    inputs: Object.keys(inputs).length > 0 ? inputs : undefined,
    steps,
    output: definition.output,
  };
}

export const termsOf = (text: string): string[] =>
  (text.toLowerCase().match(/\p{L}+|\d+(?:\.\d+)?/gu) ?? []).map((word) => word.replace(/(?<=\p{L}{3})s$/u, ""));
