import { CallFailure } from "../../core/call-failure.ts";
import { suggest } from "../../core/suggest.ts";
import { type Fields, isFields, own, toJson, toText, type Value } from "../../core/value.ts";
import { isNumeric } from "../../expression/operators.ts";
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

function sortRows(rows: Value[], by: string, order?: string): Value[] {
  const keys = sortKeys(column(rows, by), by);
  // Unless told otherwise, the largest number or the latest date comes first.
  const descending = order ? order === "descending" : keys.some(isNumeric);
  return sortByKeys(rows, keys, { descending });
}

export const get: Builtin<"data.get"> = async ({ args: { value, field } }) =>
  Array.isArray(value) ? column(value, field) : (column([value], field)[0] ?? null);

export const sort: Builtin<"data.sort"> = async ({ args }) => sortRows(args.rows, args.by, args.order) as Fields[];

export const top: Builtin<"data.top"> = async ({ args }) =>
  (args.by ? sortRows(args.rows, args.by, args.order) : args.rows).slice(0, args.limit);

export const last: Builtin<"data.last"> = async ({ args }) => args.rows.slice(-args.limit);

export const distinct: Builtin<"data.distinct"> = async ({ args }) => {
  const cells = column(args.rows, args.column).filter((cell) => !isEmptyCell(cell));
  const groups = groupItems(cells, (cell) => toJson(cell));
  return Array.from(groups.values(), ([first]) => first);
};

export const count: Builtin<"data.count"> = async ({ args }) => Object.keys(args.rows ?? []).length;

export const filter: Builtin<"data.filter"> = async ({ args }) => {
  const { rows, by, equals, above, below } = args;
  const cells = column(rows, by);
  const amounts = (above ?? below) === undefined ? undefined : toNumbers(cells, by);
  const isEqual = (cell: Value, text: string) =>
    typeof cell === "number" && text ? cell === Number(text) : toText(cell).trim().toLowerCase() === text.toLowerCase();
  return (rows as Fields[]).filter((_, index) => {
    if (equals !== undefined && !isEqual(cells[index] as Value, equals)) return false;
    const amount = amounts?.[index];
    return amount === undefined || (amount !== null && amount > (above ?? -Infinity) && amount < (below ?? Infinity));
  });
};

export const group: Builtin<"data.group"> = async ({ args: { rows, by, sum } }) => {
  const amounts = sum ? toNumbers(column(rows, sum), sum) : [];
  const entries = column(rows, by).map((key, index) => ({ key, amount: amounts[index] ?? 0 }));
  const groups = groupItems(entries, ({ key }) => toJson(key));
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
