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

const roundingFunction = (round: (number: number) => number): FunctionEntry =>
  define(["exact"], INTEGER, (_, number) => (typeof number === "bigint" ? number : round(number)));

const floatFunction = (compute: (number: number) => number): FunctionEntry =>
  define(["number"], NUMBER, (_, number) => compute(number));

const extremeFunction = (better: (a: Numeric, b: Numeric) => boolean): FunctionEntry =>
  define(["exact..."], orNull(NUMBER), (_, all) =>
    all.reduce((best, next) => (better(next, best as Numeric) ? next : best), all[0]),
  );

function checkPlaces(count: number): number {
  return count >= 0 && count <= 100 ? count : fail("the number of decimal places must be from 0 to 100");
}

const readInteger = define(["any", "number?"], INTEGER, ({ budget }, value, radix = 10) => {
  const text = budget.text(value);
  const approximate = Number.parseInt(text, radix);
  if (!Number.isFinite(approximate)) return notNumber(value);
  return radix === 10 ? settle(BigInt(/-?\d+/.exec(text)?.[0] ?? 0)) : approximate;
});

const readFloat = define(["any"], NUMBER, ({ budget }, value) => {
  const number = Number.parseFloat(budget.text(value));
  return Number.isNaN(number) ? notNumber(value) : number;
});

const isNotNumber = define(["any"], BOOLEAN, (_, value) => numberIn(value) === undefined);

export const numbers: Table = {
  Number: define(["any"], orNull(NUMBER), (_, value) =>
    value === null ? null : (numberIn(value) ?? notNumber(value)),
  ),
  Boolean: define(["any"], BOOLEAN, (_, value) => Boolean(value)),
  parseInt: readInteger,
  parseFloat: readFloat,
  isNaN: isNotNumber,
  "Number.parseInt": readInteger,
  "Number.parseFloat": readFloat,
  "Number.isSafeInteger": define(["any"], BOOLEAN, (_, value) => Number.isSafeInteger(value)),
  "Number.isInteger": define(["any"], BOOLEAN, (_, value) => typeof value === "bigint" || Number.isInteger(value)),
  "Number.isFinite": define(["any"], BOOLEAN, (_, value) => isNumeric(value)),
  round: define(["exact", "number?"], NUMBER, (_, number, count = 0) => {
    if (typeof number === "bigint" || Number.isInteger(number)) return number;
    // Shifting the exponent, not multiplying, rounds 1.005 as it is written.
    const [digits, exponent] = number.toExponential().split("e");
    const shift = Math.trunc(checkPlaces(count));
    return Math.round(Number(`${digits}e${Number(exponent) + shift}`)) / 10 ** shift;
  }),
  "Math.round": roundingFunction(Math.round),
  "Math.floor": roundingFunction(Math.floor),
  "Math.ceil": roundingFunction(Math.ceil),
  "Math.trunc": roundingFunction(Math.trunc),
  "Math.abs": define(["exact"], NUMBER, (_, number) => (number < 0 ? -number : number)),
  "Math.min": extremeFunction((a, b) => a < b),
  "Math.max": extremeFunction((a, b) => a > b),
  "Math.pow": define(["exact", "exact"], NUMBER, (_, base, power) => calculate("**", base, power)),
  "Math.sign": floatFunction(Math.sign),
  "Math.sqrt": floatFunction(Math.sqrt),
  "Math.cbrt": floatFunction(Math.cbrt),
  "Math.hypot": define(["number", "number"], NUMBER, (_, a, b) => Math.hypot(a, b)),
  "Math.atan2": define(["number", "number"], NUMBER, (_, y, x) => Math.atan2(y, x)),
  "Math.exp": floatFunction(Math.exp),
  "Math.log": floatFunction(Math.log),
  "Math.log2": floatFunction(Math.log2),
  "Math.log10": floatFunction(Math.log10),
  "Math.sin": floatFunction(Math.sin),
  "Math.cos": floatFunction(Math.cos),
  "Math.tan": floatFunction(Math.tan),
};

export const numberMethods: Table = {
  toFixed: define(["exact", "number?"], TEXT, (_, number, count = 0) =>
    typeof number === "bigint" ? number + (0).toFixed(checkPlaces(count)).slice(1) : number.toFixed(checkPlaces(count)),
  ),
  toPrecision: define(["number", "number"], TEXT, (_, number, digits) =>
    digits >= 1 && digits <= 100 ? number.toPrecision(digits) : fail("the number of digits must be from 1 to 100"),
  ),
  toLocaleString: define(["exact"], TEXT, ({ budget }, number) => {
    budget.spend(20);
    return number.toLocaleString("en-US");
  }),
};
