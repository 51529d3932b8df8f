// Finds and changes the texts and numbers that are written into a plan.

import { isFields, mapValues, own, type Value } from "../core/value.ts";
import { hasExpression, parseTemplate } from "../expression/template.ts";
import type { Lookup } from "../plan/capability.ts";
import type { Input } from "../plan/inputs.ts";
import type { PlanDefinition } from "../plan/plan.ts";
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

export type Leaf = string | number | bigint;
type LiteralPlace = Pick<Literal, "place" | "name" | "input">;

/** A quoted text or a number in an expression. The second group is the text without its quotes. */
export const CONSTANT = /(["'`])((?:\\.|(?!\1)[^\\])*)\1|(?<![\w$.])\d+(?:\.\d+)?/g;

/** The start of the call that a constant is an argument of: `slice(`, `slice(0, ` or `addTime(now(), `. */
const CALLEE = /(\w+)\((?:(?:-?\d+|[\w.]+\(\)|\w+\(\w+\(\), *"[\w-]+"\)), *)?-?$/;
const CALLEE_LOOKBEHIND = 60;

const WORD_START = "(?<![\\p{L}\\p{N}]|\\d[.,])";
/** The end of a word or a number. The unit of a duration such as "-7d" may come first. */
const WORD_END = "(?=(?:(?<=-\\d+)[hdw])?(?![\\p{L}\\p{N}]|[.,]\\d))";

/** Finds a text where it stands alone, and not inside a longer word or number. The 7 of "-7d" stands alone. */
export function standalone(texts: string[], flags = ""): RegExp {
  const escaped = texts.map((text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  const longestFirst = escaped.sort((a, b) => b.length - a.length);
  return new RegExp(`${WORD_START}(?:${longestFirst.join("|")})${WORD_END}`, `gu${flags}`);
}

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
          const callee = CALLEE.exec(expression.slice(Math.max(0, index - CALLEE_LOOKBEHIND), index))?.[1];
          literals.push({ ...site, text: quoted ?? whole, kind: "constant", expression, callee });
        }
      }
    }
    return leaf;
  });
  return literals;
}

/** The words and numbers of a text, in lower case and without a plural s. */
export const termsOf = (text: string): string[] =>
  (text.toLowerCase().match(/\p{L}+|\d+(?:\.\d+)?/gu) ?? []).map((word) => word.replace(/(?<=\p{L}{3})s$/u, ""));
