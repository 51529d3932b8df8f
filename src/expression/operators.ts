import { isFields, toJson, type Value } from "../core/value.ts";
import type { Budget } from "./budget.ts";
import { fail } from "./error.ts";
import type { Arithmetic, Operator } from "./syntax.ts";

export type Numeric = number | bigint;
export type Kind = "string" | "number" | "boolean" | "array" | "object" | "null";

export const isNumeric = (value: unknown): value is Numeric => typeof value === "number" || typeof value === "bigint";

export function kindOf(value: Value): Kind {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : isNumeric(value) ? "number" : (typeof value as Kind);
}

export const KIND_NAMES: Record<Kind, string> = {
  string: "text",
  number: "a number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
  null: "null",
};

export const nameOf = (value: Value): string => KIND_NAMES[kindOf(value)];

export const CONVERT = "Convert text with `Number(x)`, and give null a default with `x ?? 0`.";

/** A result as JSON can hold it: finite, and a bigint only when it has to be. */
export function settle(result: Numeric): Numeric {
  const approximate = Number(result);
  if (!Number.isFinite(approximate))
    fail("the result is not a finite number", "Check for zero or a missing value first.");
  // Adding zero turns -0 into 0.
  return typeof result === "number" || Number.isSafeInteger(approximate) ? approximate + 0 : result;
}

// The casts let one table serve numbers and bigints, since each operator is written the same for both.
const CALCULATIONS = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
  "**": (a, b) => a ** b,
} satisfies Record<Arithmetic, (a: number, b: number) => number> as Record<
  Arithmetic,
  <T extends Numeric>(a: T, b: T) => T
>;

const isExact = (value: Numeric): boolean => typeof value === "bigint" || Number.isSafeInteger(value);

export function calculate(operator: Arithmetic, left: Value, right: Value): Numeric {
  if (!isNumeric(left) || !isNumeric(right)) {
    return fail(`cannot apply \`${operator}\` to ${nameOf(left)} and ${nameOf(right)}`, CONVERT);
  }
  if (right === 0 && (operator === "/" || operator === "%"))
    fail("division by zero", "Check first: `n ? total / n : 0`.");
  const approximate = settle(CALCULATIONS[operator](Number(left), Number(right)));
  // Past 2^53 a float has lost digits, so whole numbers are calculated again as bigints.
  const isSafe =
    typeof left === "number" && typeof right === "number" && Math.abs(Number(approximate)) <= Number.MAX_SAFE_INTEGER;
  if (isSafe || !isExact(left) || !isExact(right)) return approximate;
  const [a, b] = [BigInt(left), BigInt(right)];
  const fractional = (operator === "/" && a % b !== 0n) || (operator === "**" && b < 0n);
  return fractional ? approximate : settle(CALCULATIONS[operator](a, b));
}

/** Negative, zero or positive. Only two values of the same kind can be compared. */
export function compare(left: Value, right: Value, budget: Budget): number {
  const kind = kindOf(left);
  if (kind !== kindOf(right) || typeof left === "object" || typeof right === "object") {
    return fail(`cannot order ${nameOf(left)} against ${nameOf(right)}`, CONVERT);
  }
  if (typeof left === "string") budget.characters(left.length);
  return left < right ? -1 : left > right ? 1 : 0;
}

const TIME_STAMP = /^\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.(\d{1,9}))?)?(?:Z|[+-]\d\d:\d\d)$/;

/** Orders two full time stamps as moments, since their offsets may differ. Gives nothing for any other values. */
function compareMoments(left: Value, right: Value): number | undefined {
  const first = typeof left === "string" && TIME_STAMP.exec(left);
  const second = first && typeof right === "string" && TIME_STAMP.exec(right);
  if (!first || !second) return undefined;
  const milliseconds = Date.parse(first[0]) - Date.parse(second[0]);
  if (Number.isNaN(milliseconds)) return undefined;
  // `Date.parse` drops the digits after the milliseconds.
  return milliseconds || Number(`0.${first[1] ?? 0}`) - Number(`0.${second[1] ?? 0}`);
}

/** Text that two values share exactly when they are equal. */
export function fingerprint(value: Value, budget: Budget): string {
  const write = (part: Value): string => {
    if (Array.isArray(part)) return `[${part.map(write)}]`;
    if (!isFields(part)) return toJson(part);
    return `{${Object.keys(part)
      .sort()
      .map((name) => toJson(name) + write(part[name] ?? null))}}`;
  };
  budget.weigh(value);
  const text = write(value);
  budget.spend(8 + text.length / 2);
  return text;
}

/** Lists and objects are equal when their contents are: values that came from JSON have no identity. */
export function equal(left: Value, right: Value, budget: Budget): boolean {
  if (typeof left === "string" && typeof right === "string") budget.characters(Math.min(left.length, right.length));
  if (left === right) return true;
  if (kindOf(left) !== kindOf(right)) return false;
  if (isNumeric(left)) return compare(left, right, budget) === 0;
  return typeof left === "object" && fingerprint(left, budget) === fingerprint(right, budget);
}

/** `==` also takes a number and the text that spells it as equal. */
function looselyEqual(left: Value, right: Value, budget: Budget): boolean {
  const [text, number] = typeof left === "string" ? [left, right] : [right, left];
  if (typeof text !== "string" || !isNumeric(number)) return equal(left, right, budget);
  budget.characters(text.length);
  return typeof number === "bigint" ? text === String(number) : text.trim() !== "" && Number(text) === number;
}

export function operate(operator: Operator, left: Value, right: Value, budget: Budget): Value {
  switch (operator) {
    case "===":
    case "!==":
      return equal(left, right, budget) === (operator === "===");
    case "==":
    case "!=":
      return looselyEqual(left, right, budget) === (operator === "==");
    case "<":
    case "<=":
    case ">":
    case ">=": {
      // As with `undefined` in JavaScript, and not as with its null, which would count as zero.
      if (left === null || right === null) return false;
      const order = compareMoments(left, right) ?? compare(left, right, budget);
      if (order === 0) return operator.endsWith("=");
      return operator.startsWith("<") ? order < 0 : order > 0;
    }
    default:
      if (operator === "+" && (typeof left === "string" || typeof right === "string"))
        return budget.join([left, right]);
      return calculate(operator, left, right);
  }
}
