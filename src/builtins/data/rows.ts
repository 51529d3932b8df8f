import { CallFailure } from "../../core/call-failure.ts";
import { keepColumns } from "../../core/rows.ts";
import { suggest } from "../../core/suggest.ts";
import { type Fields, isFields, own, toJson, toText, type Value } from "../../core/value.ts";
import { Budget } from "../../expression/budget.ts";
import { fingerprint, isNumeric } from "../../expression/operators.ts";
import {
  averageOf,
  groupItems,
  indexOfExtreme,
  isEmptyCell,
  sortByKeys,
  sortKeys,
  sumOf,
  toNumbers,
} from "../../expression/statistics.ts";
import type { Builtin } from "../builtin.ts";

const looseName = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, "");

function cellsOf(rows: Value[], key: string): Value[] {
  return rows.map((row) => (isFields(row) ? (own(row, key) ?? null) : null));
}

/** One column of the rows. Its name may differ from the header in case and spacing. `a.b` is the field b of a. */
function column(rows: Value[], name: string): Value[] {
  if (rows.length === 0) return [];
  const names = new Set<string>();
  for (const row of rows) if (isFields(row)) for (const key of Object.keys(row)) names.add(key);
  const near = names.has(name) ? [name] : [...names].filter((key) => looseName(key) === looseName(name));
  const [key] = near;
  if (key !== undefined && near.length === 1) return cellsOf(rows, key);
  const dot = name.indexOf(".");
  if (dot > 0) return column(column(rows, name.slice(0, dot)), name.slice(dot + 1));
  throw new CallFailure(`There is ${key ? "more than one" : "no"} field called ${name}.`, {
    suggestion: suggest(name, [...names]),
  });
}

/** Text that two cells share exactly when they are equal, by the rule of an expression's `unique`. */
const identityOf = (cell: Value): string =>
  typeof cell === "object" && cell !== null ? fingerprint(cell, new Budget()) : toJson(cell);

function sortRows(rows: Value[], by: string, order?: string): Value[] {
  const keys = sortKeys(column(rows, by), by);
  // Unless told otherwise, the largest number or the latest date comes first.
  const descending = order ? order === "descending" : keys.some(isNumeric);
  return keepColumns(rows, sortByKeys(rows, keys, { descending }));
}

export const get: Builtin<"data.get"> = async ({ args: { value, field } }) =>
  Array.isArray(value) ? column(value, field) : (column([value], field)[0] ?? null);

export const sort: Builtin<"data.sort"> = async ({ args }) => sortRows(args.rows, args.by, args.order) as Fields[];

export const top: Builtin<"data.top"> = async ({ args: { rows, by, order, limit } }) =>
  keepColumns(rows, (by ? sortRows(rows, by, order) : rows).slice(0, limit));

export const last: Builtin<"data.last"> = async ({ args }) => keepColumns(args.rows, args.rows.slice(-args.limit));

export const distinct: Builtin<"data.distinct"> = async ({ args }) => {
  const cells = column(args.rows, args.column).filter((cell) => !isEmptyCell(cell));
  const groups = groupItems(cells, identityOf);
  return Array.from(groups.values(), ([first]) => first);
};

export const count: Builtin<"data.count"> = async ({ args }) => Object.keys(args.rows ?? []).length;

/** A number is equal to any spelling of it, and a text to itself in any letter case. */
function isEqual(cell: Value, wanted: string): boolean {
  const text = wanted.trim();
  if (typeof cell === "number") return text !== "" && cell === Number(text);
  return toText(cell).trim().toLowerCase() === text.toLowerCase();
}

export const filter: Builtin<"data.filter"> = async ({ args }) => {
  const { rows, by, equals, above, below } = args;
  const cells = column(rows, by);
  const amounts = (above ?? below) === undefined ? undefined : toNumbers(cells, by);
  const kept = (rows as Fields[]).filter((_, index) => {
    if (equals !== undefined && !isEqual(cells[index] as Value, equals)) return false;
    const amount = amounts?.[index];
    return amount === undefined || (amount !== null && amount > (above ?? -Infinity) && amount < (below ?? Infinity));
  });
  return keepColumns(rows, kept);
};

export const group: Builtin<"data.group"> = async ({ args: { rows, by, sum } }) => {
  const amounts = sum ? toNumbers(column(rows, sum), sum) : [];
  const entries = column(rows, by).map((key, index) => ({ key, amount: amounts[index] ?? 0 }));
  const groups = groupItems(entries, ({ key }) => identityOf(key));
  const summaries = Array.from(groups.values(), (members) => ({
    key: members[0].key,
    count: members.length,
    ...(sum && { sum: sumOf(members.map(({ amount }) => amount)) }),
  }));
  return summaries.sort((a, b) => Number(b.sum ?? b.count) - Number(a.sum ?? a.count));
};

export const total: Builtin<"data.total"> = async ({ args }) => {
  const amounts = toNumbers(column(args.rows, args.column), args.column).filter((amount) => amount !== null);
  if (args.measure === "sum") return sumOf(amounts);
  if (args.measure === "average") return averageOf(amounts);
  return amounts[indexOfExtreme(amounts, args.measure === "maximum" ? "max" : "min")] ?? null;
};
