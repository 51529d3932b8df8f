import { suggest } from "../../../expression/suggest.ts";
import { isFields, own, toJson, toText, type Value } from "../../../expression/value.ts";
import { CallFailure } from "../../driver.ts";
import type { Given } from "../files.ts";

const loosely = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, "");

/** One column of the rows. Its name may differ from the header in case and spacing, and dots reach inside. */
function column(rows: Value[], name: string): Value[] {
  if (rows.length === 0) return [];
  const names = new Set<string>();
  for (const row of rows) if (isFields(row)) for (const key of Object.keys(row)) names.add(key);
  const near = names.has(name) ? [name] : [...names].filter((key) => loosely(key) === loosely(name));
  const [key] = near;
  if (key !== undefined && near.length === 1)
    return rows.map((row) => (isFields(row) ? (own(row, key) ?? null) : null));
  const dot = name.indexOf(".");
  if (dot > 0) return column(column(rows, name.slice(0, dot)), name.slice(dot + 1));
  throw new CallFailure(`There is ${key ? "more than one" : "no"} field called ${name}.`, {
    suggestion: suggest(name, [...names]),
  });
}

const isNumber = (value: Value): value is number | bigint => typeof value === "number" || typeof value === "bigint";
const isEmpty = (value: Value): boolean => value === null || value === "";
const isDate = (value: Value): boolean => typeof value === "string" && /^\d{4}-\d\d-\d\d($|[T ]\d\d:)/.test(value);
const PLAIN_NUMBER = /^-?\d+(\.\d+)?$/;

/** A column's numbers, with null for an empty cell. */
function numbers(cells: Value[], name: string): (number | bigint | null)[] {
  return cells.map((cell, index) => {
    if (isNumber(cell)) return cell;
    if (isEmpty(cell)) return null;
    if (PLAIN_NUMBER.test(toText(cell))) return Number(cell);
    throw new CallFailure(`In row ${index + 1}, ${name} is ${toJson(cell)}, which is not a plain number.`, {
      suggestion: "Correct that cell, or choose another column.",
    });
  });
}

/** Amounts such as $1,200 and dates such as 3/4/2026, which would be out of order as text. */
const DISGUISED =
  /^(?:[-(]?\p{Sc} ?-?[\d.,]+\)?|-?[\d.,]+ ?[\p{Sc}%]|\d\d?([/.-])\d\d?\1\d{4}( .*)?|(\d\d?[ -]\p{L}{3,9}|\p{L}{3,9} \d\d?,)[ -]\d{4})$/u;

function sorted(rows: Value[], by: string, order?: string): Value[] {
  const cells = column(rows, by);
  const filled = cells.filter((cell) => !isEmpty(cell));
  const disguised = filled.find((cell) => DISGUISED.test(toText(cell)));
  if (disguised) {
    throw new CallFailure(`${by} holds ${toJson(disguised)}, which cannot be put in order for certain.`, {
      suggestion: "Save amounts as plain numbers, and dates as 2026-03-14.",
    });
  }
  const isNumeric =
    filled.filter((cell) => isNumber(cell) || PLAIN_NUMBER.test(toText(cell))).length * 2 > filled.length;
  const times = filled.every(isDate) && cells.map((cell) => (isEmpty(cell) ? null : Date.parse(cell as string)));
  const keys = isNumeric ? numbers(cells, by) : times || cells.map((cell) => (isEmpty(cell) ? null : toText(cell)));
  const sign = (order ? order === "descending" : isNumeric || times) ? -1 : 1;
  const { compare } = new Intl.Collator("en", { numeric: true });
  const places = rows.map((_, index) => index);
  places.sort((left, right) => {
    const [a = null, b = null] = [keys[left], keys[right]];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return (
      sign * (typeof a === "string" ? compare(a, b as string) : Number(a > (b as number)) - Number(a < (b as number)))
    );
  });
  return places.map((place) => rows[place] as Value);
}

type Rows<More = unknown> = Given<{ rows: Value[] } & More>;

export const get = async ({ args: { value, field } }: Given<{ value: Value; field: string }>) =>
  Array.isArray(value) ? column(value, field) : column([value], field)[0];

export const sort = async ({ args }: Rows<{ by: string; order: string }>) => sorted(args.rows, args.by, args.order);

export const top = async ({ args }: Rows<{ by?: string; order?: string; limit: number }>) =>
  (args.by ? sorted(args.rows, args.by, args.order) : args.rows).slice(0, args.limit);

export const last = async ({ args }: Rows<{ limit: number }>) => args.rows.slice(-args.limit);

export async function distinct({ args }: Rows<{ column: string }>) {
  const cells = column(args.rows, args.column).filter((cell) => !isEmpty(cell));
  return [...new Map(cells.map((cell) => [toJson(cell), cell])).values()];
}

export const count = async ({ args }: Rows) => Object.keys(args.rows).length;

export async function filter({ args }: Rows<{ by: string; equals?: string; above?: number; below?: number }>) {
  const { rows, by, equals, above, below } = args;
  const cells = column(rows, by);
  const amounts = (above ?? below) === undefined ? undefined : numbers(cells, by);
  const isEqual = (cell: Value, text: string) =>
    typeof cell === "number" && text ? cell === Number(text) : toText(cell).trim().toLowerCase() === text.toLowerCase();
  return rows.filter((_, index) => {
    if (equals !== undefined && !isEqual(cells[index] as Value, equals)) return false;
    const amount = amounts?.[index];
    return amount === undefined || (amount !== null && amount > (above ?? -Infinity) && amount < (below ?? Infinity));
  });
}

function decimalsOf(amount: number | bigint): number {
  const [, fraction = "", exponent = 0] = /(?:\.(\d+))?(?:e(.+))?$/.exec(String(amount)) ?? [];
  return fraction.length - Number(exponent);
}

/** Rounds away the binary noise of adding decimals, so that 0.1 and 0.2 make 0.3. */
function add(amounts: (number | bigint)[]): number | bigint {
  if (amounts.every((amount) => typeof amount === "bigint" || Number.isInteger(amount))) {
    const exact = amounts.reduce<bigint>((sum, amount) => sum + BigInt(amount), 0n);
    return Number.isSafeInteger(Number(exact)) ? Number(exact) : exact;
  }
  const decimals = amounts.reduce<number>((most, amount) => Math.max(most, decimalsOf(amount)), 0);
  return Number(amounts.reduce<number>((sum, amount) => sum + Number(amount), 0).toFixed(Math.min(decimals, 100)));
}

export async function group({ args: { rows, by, sum } }: Rows<{ by: string; sum?: string }>) {
  const amounts = sum ? numbers(column(rows, sum), sum) : [];
  const groups = new Map<string, { key: Value; amounts: (number | bigint)[] }>();
  for (const [index, key] of column(rows, by).entries()) {
    const found = groups.get(toJson(key)) ?? { key, amounts: [] };
    found.amounts.push(amounts[index] ?? 0);
    groups.set(toJson(key), found);
  }
  return [...groups.values()]
    .map(({ key, amounts }) => ({ key, count: amounts.length, ...(sum && { sum: add(amounts) }) }))
    .sort((a, b) => Number(b.sum ?? b.count) - Number(a.sum ?? a.count));
}

export async function total({ args }: Rows<{ column: string; measure: string }>) {
  const amounts = numbers(column(args.rows, args.column), args.column).filter((amount) => amount !== null);
  if (args.measure === "sum") return add(amounts);
  if (amounts.length === 0) return null;
  if (args.measure === "average") return Number(add(amounts)) / amounts.length;
  return amounts.reduce((best, amount) =>
    (args.measure === "maximum" ? amount > best : amount < best) ? amount : best,
  );
}
