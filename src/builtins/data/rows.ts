import { CallFailure } from "../../core/call-failure.ts";
import { keepColumns } from "../../core/rows.ts";
import { suggest } from "../../core/suggest.ts";
import { type Fields, own, toJson, toText, type Value } from "../../core/value.ts";
import { setSpelling, spellingOf } from "../../core/written.ts";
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
  toOrderedNumbers,
} from "../../expression/statistics.ts";
import type { Builtin } from "../builtin.ts";

export const looseName = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, "");

/** Where a column's cells are: each is the field `key` of a holder. */
interface Column {
  holders: Value[];
  key: string;
}

/** A list's items are its fields, with their positions for names. */
const hasFields = (value: Value | undefined): value is Fields => typeof value === "object" && value !== null;

const cellsOf = ({ holders, key }: Column): Value[] =>
  holders.map((holder) => (hasFields(holder) ? (own(holder, key) ?? null) : null));

/** How a cell was written in its file, such as 3.10 or 1,5, if that is not how its value is usually written. */
function spellingAt({ holders, key }: Column, index: number): string | undefined {
  const holder = holders[index];
  return hasFields(holder) ? spellingOf(holder, key) : undefined;
}

const column = (rows: Value[], name: string): Value[] => cellsOf(findColumn(rows, name));

/** One column of the rows. Its name may differ from the header in case and spacing. `a.b` is the field b of a. */
function findColumn(rows: Value[], name: string): Column {
  if (rows.length === 0) return { holders: [], key: name };
  const names = new Set<string>();
  for (const row of rows) if (hasFields(row)) for (const key of Object.keys(row)) names.add(key);
  const near = names.has(name) ? [name] : [...names].filter((key) => looseName(key) === looseName(name));
  const [key] = near;
  if (key !== undefined && near.length === 1) return { holders: rows, key };
  const path = name.replace(/\[(\d+)\]/g, ".$1");
  const dot = path.indexOf(".");
  if (dot > 0) return findColumn(column(rows, path.slice(0, dot)), path.slice(dot + 1));
  throw new CallFailure(`There is ${key ? "more than one" : "no"} field called ${name}.`, {
    suggestion: suggest(name, [...names], "The rows are plain values, with no fields."),
    missingField: true,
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
  const found = findColumn(args.rows, args.column);
  const cells = cellsOf(found);
  const filled = Array.from(cells.keys()).filter((index) => !isEmptyCell(cells[index] as Value));
  const groups = groupItems(filled, (index) => identityOf(cells[index] as Value));
  const firsts = Array.from(groups.values(), ([first]) => first);
  const values = firsts.map((index) => cells[index] as Value);
  for (const [place, index] of firsts.entries()) {
    const spelling = spellingAt(found, index);
    if (spelling !== undefined) setSpelling(values, place, spelling);
  }
  return values;
};

export const count: Builtin<"data.count"> = async ({ args }) => Object.keys(args.rows ?? []).length;

/** A number is equal to any spelling of it, and a text to itself in any letter case. */
function isEqual(cell: Value, spelling: string | undefined, wanted: string): boolean {
  const text = wanted.trim();
  if (spelling?.trim() === text) return true;
  // Where the cell has a decimal comma, 1,50 is 1,5.
  if (spelling?.includes(",") && /^-?\d+,\d+$/.test(text)) return cell === Number(text.replace(",", "."));
  if (typeof cell === "number") return text !== "" && cell === Number(text);
  return toText(cell).trim().toLowerCase() === text.toLowerCase();
}

export const filter: Builtin<"data.filter"> = async ({ args }) => {
  const { rows, by, equals, above, below } = args;
  const found = findColumn(rows, by);
  const cells = cellsOf(found);
  const amounts = (above ?? below) === undefined ? undefined : toNumbers(cells, by);
  const kept = (rows as Fields[]).filter((_, index) => {
    if (equals !== undefined && !isEqual(cells[index] as Value, spellingAt(found, index), equals)) return false;
    const amount = amounts?.[index];
    return amount === undefined || (amount !== null && amount > (above ?? -Infinity) && amount < (below ?? Infinity));
  });
  return keepColumns(rows, kept);
};

/** Two of the values that `filter` would take for one, if there are such. */
function lookAlikes(values: Value[]): [string, string] | undefined {
  const texts = values.filter((value) => typeof value === "string");
  const alike = groupItems(texts, (text) => text.trim().toLowerCase());
  return [...alike.values()].find((spellings) => spellings.length > 1)?.slice(0, 2) as [string, string] | undefined;
}

export const group: Builtin<"data.group"> = async ({ args: { rows, by, sum }, log }) => {
  const amounts = sum ? toNumbers(column(rows, sum), sum) : [];
  const found = findColumn(rows, by);
  const keys = cellsOf(found);
  const groups = groupItems(Array.from(keys.keys()), (index) => identityOf(keys[index] as Value));
  const summaries = Array.from(groups.values(), (members) => {
    const summary = {
      key: keys[members[0]] as Value,
      count: members.length,
      ...(sum && { sum: sumOf(members.map((index) => amounts[index] ?? 0)) }),
    };
    const spelling = spellingAt(found, members[0]);
    if (spelling !== undefined) setSpelling(summary, "key", spelling);
    return summary;
  });
  const pair = lookAlikes(summaries.map(({ key }) => key));
  if (pair) {
    const shown = pair.map((text) => toJson(text)).join(" and ");
    log("notice", `Values that differ only in letter case or spaces are grouped apart, such as ${shown}.`);
  }
  return summaries.sort((a, b) => Number(b.sum ?? b.count) - Number(a.sum ?? a.count));
};

export const total: Builtin<"data.total"> = async ({ args }) => {
  const read = args.measure === "sum" || args.measure === "average" ? toNumbers : toOrderedNumbers;
  const amounts = read(column(args.rows, args.column), args.column).filter((amount) => amount !== null);
  if (args.measure === "sum") return sumOf(amounts);
  if (args.measure === "average") return averageOf(amounts);
  return amounts[indexOfExtreme(amounts, args.measure === "maximum" ? "max" : "min")] ?? null;
};
