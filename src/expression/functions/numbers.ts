import { parseNumber, type Value } from "../../core/value.ts";
import { fail, quote } from "../error.ts";
import { calculate, isNumeric, type Numeric, nameOf, settle } from "../operators.ts";
import { BOOLEAN, INTEGER, NUMBER, orNull, TEXT } from "../variants.ts";
import { define, type FunctionEntry, type Table } from "./entry.ts";

export const CONSTANTS: Record<string, number> = {
  "Math.PI": Math.PI,
  "Math.E": Math.E,
  "Number.MAX_SAFE_INTEGER": Number.MAX_SAFE_INTEGER,
};

/** The number that a value is or spells. Blank text spells none, though JavaScript takes it as zero. */
function numberIn(value: Value): Numeric | undefined {
  if (isNumeric(value)) return value;
  if (typeof value === "boolean") return Number(value);
  const text = typeof value === "string" ? value.trim() : "";
  return text !== "" && Number.isFinite(Number(text)) ? parseNumber(text) : undefined;
}

const notNumber = (value: Value): never =>
  fail(
    `${typeof value === "string" ? quote(value) : nameOf(value)} is not a number`,
    "Test it first with `isNaN(x)`, or give it a default: `Number(x || 0)`.",
  );

const rounding = (round: (number: number) => number): FunctionEntry =>
  define(["exact"], INTEGER, (_, number) => (typeof number === "bigint" ? number : round(number)));

const real = (compute: (number: number) => number): FunctionEntry =>
  define(["number"], NUMBER, (_, number) => compute(number));

const choosing = (better: (a: Numeric, b: Numeric) => boolean): FunctionEntry =>
  define(["exact..."], orNull(NUMBER), (_, all) =>
    all.reduce((best, next) => (better(next, best as Numeric) ? next : best), all[0]),
  );

function places(count: number): number {
  return count >= 0 && count <= 100 ? count : fail("the number of decimal places must be from 0 to 100");
}

export const numbers: Table = {
  Number: define(["any"], orNull(NUMBER), (_, value) =>
    value === null ? null : (numberIn(value) ?? notNumber(value)),
  ),
  Boolean: define(["any"], BOOLEAN, (_, value) => Boolean(value)),
  parseInt: define(["any", "number?"], INTEGER, ({ budget }, value, radix = 10) => {
    const text = budget.text(value);
    const rough = Number.parseInt(text, radix);
    if (!Number.isFinite(rough)) return notNumber(value);
    return radix === 10 ? settle(BigInt(/-?\d+/.exec(text)?.[0] ?? 0)) : rough;
  }),
  parseFloat: define(["any"], NUMBER, ({ budget }, value) => {
    const number = Number.parseFloat(budget.text(value));
    return Number.isNaN(number) ? notNumber(value) : number;
  }),
  isNaN: define(["any"], BOOLEAN, (_, value) => numberIn(value) === undefined),
  "Number.isInteger": define(["any"], BOOLEAN, (_, value) => typeof value === "bigint" || Number.isInteger(value)),
  "Number.isFinite": define(["any"], BOOLEAN, (_, value) => isNumeric(value)),
  round: define(["exact", "number?"], NUMBER, (_, number, count = 0) => {
    if (typeof number === "bigint" || Number.isInteger(number)) return number;
    // Shifting the exponent, not multiplying, rounds 1.005 as it is written.
    const [digits, exponent] = number.toExponential().split("e");
    const shift = Math.trunc(places(count));
    return Math.round(Number(`${digits}e${Number(exponent) + shift}`)) / 10 ** shift;
  }),
  "Math.round": rounding(Math.round),
  "Math.floor": rounding(Math.floor),
  "Math.ceil": rounding(Math.ceil),
  "Math.trunc": rounding(Math.trunc),
  "Math.abs": define(["exact"], NUMBER, (_, number) => (number < 0 ? -number : number)),
  "Math.min": choosing((a, b) => a < b),
  "Math.max": choosing((a, b) => a > b),
  "Math.pow": define(["exact", "exact"], NUMBER, (_, base, power) => calculate("**", base, power)),
  "Math.sign": real(Math.sign),
  "Math.sqrt": real(Math.sqrt),
  "Math.exp": real(Math.exp),
  "Math.log": real(Math.log),
  "Math.log2": real(Math.log2),
  "Math.log10": real(Math.log10),
  "Math.sin": real(Math.sin),
  "Math.cos": real(Math.cos),
  "Math.tan": real(Math.tan),
};

export const numberMethods: Table = {
  toFixed: define(["exact", "number?"], TEXT, (_, number, count = 0) =>
    typeof number === "bigint" ? number + (0).toFixed(places(count)).slice(1) : number.toFixed(places(count)),
  ),
  toLocaleString: define(["exact"], TEXT, ({ budget }, number) => {
    budget.spend(20);
    return number.toLocaleString("en-US");
  }),
};
