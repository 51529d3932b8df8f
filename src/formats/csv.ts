// This folder reads and writes the formats of users' data. Start here, with CSV. numbers.ts reads the numbers in its
// cells, and html.ts turns a page into Markdown.

import Papa from "papaparse";
import { CallFailure } from "../core/call-failure.ts";
import { type Fields, isFields, own, toText, type Value } from "../core/value.ts";
import { readColumn } from "./numbers.ts";

const SEPARATORS = [",", ";", "\t", "|"];
const SAMPLE_ROWS = 200;

/** Text that a spreadsheet would run as a formula, which is saved with a ' before it. A plain negative number is not. */
const FORMULA = /^'*(?!-\d+(?:\.\d+)?$)(?:\s*[=+\-@]|[\t\r])/;
const unguard = (cell: string): string => (cell.startsWith("'") && FORMULA.test(cell) ? cell.slice(1) : cell);

const refuse = (cause: string, suggestion: string) => new CallFailure(`The CSV ${cause}.`, { suggestion });
const isFilled = (cell: string | undefined): boolean => Boolean(cell?.trim());
const filledWidth = (row: string[]): number => row.findLastIndex(isFilled) + 1;

/** How well a separator explains the text: the number of rows that are as wide as the header that it gives. */
function fit(text: string, delimiter: string): number {
  const { data } = Papa.parse<string[]>(text, { delimiter, preview: SAMPLE_ROWS, skipEmptyLines: "greedy" });
  const counts = new Map<number, number>();
  for (const { length } of data) if (length > 1) counts.set(length, (counts.get(length) ?? 0) + 1);
  const split = data.filter((row) => row.length > 1).length;
  return split * 2 < data.length && split < 2 ? 0 : Math.max(0, ...counts.values());
}

function findSeparator(text: string): string {
  const fits = SEPARATORS.map((separator) => fit(text, separator));
  const best = Math.max(...fits);
  if (best === 0) return "\u001f";
  const [first = ",", second] = SEPARATORS.filter((_, index) => fits[index] === best);
  if (second === undefined) return first;
  // A tab in every row is never part of the text.
  if (fits[SEPARATORS.indexOf("\t")] === best) return "\t";
  throw refuse(
    `could be separated by ${JSON.stringify(first)} or by ${JSON.stringify(second)}`,
    "Name the separator in a first line such as `sep=;`.",
  );
}

/** The header is the first row that is not a title, which is one that fills far fewer cells than the table. */
function findHeader(rows: string[][]): number {
  const width = Math.max(...rows.slice(0, SAMPLE_ROWS).map(filledWidth));
  // The first column often holds the rows' labels, and has no name.
  const named = (row: string[]) => row.filter(isFilled).length + Number(!isFilled(row[0]) && isFilled(row[1]));
  const wanted = Math.min(width, Math.floor(width / 2) + 1);
  const at = Math.max(
    0,
    rows.findIndex((row) => named(row) >= wanted),
  );
  const isTitled = rows.slice(0, at).some((row) => row.some(isFilled));
  if (isTitled && rows[at - 1]?.some(isFilled) && rows[at]?.some((cell) => /^-?[\d.,]+$/.test(cell))) {
    throw refuse(
      `starts with a short row, and row ${at + 1} holds numbers, so either could be the header`,
      "Name every column in the first row, or leave an empty row under the title.",
    );
  }
  return at;
}

function nameColumns(header: string[], width: number): string[] {
  const taken = new Set<string>();
  return Array.from({ length: width }, (_, index) => {
    const wanted = unguard(header[index]?.trim() ?? "") || `column_${index + 1}`;
    let name = wanted;
    for (let count = 2; taken.has(name); count++) name = `${wanted}_${count}`;
    taken.add(name);
    return name;
  });
}

/** A last row that is labelled as a total, and adds up, is not one of the records. */
function endsInTotals(rows: string[][], separator: string): boolean {
  const last = rows.at(-1) ?? [];
  if (rows.length < 3 || !/^\s*(grand )?(totals?|sum):?\s*$/i.test(last.find(isFilled) ?? "")) return false;
  return last.some((_, index) => {
    const cells = rows.map((row) => row[index] ?? "");
    const amounts = readColumn(`column ${index + 1}`, cells, separator);
    const total = amounts.pop();
    return (
      typeof total === "number" &&
      Math.abs(amounts.reduce<number>((rest, amount) => rest - Number(amount), total)) < 0.011
    );
  });
}

/** Rows keyed by the header, from a file as a spreadsheet saves it. */
export function parseCsv(source: string): Fields[] {
  const [hint = "", declared] = /^\ufeff?(?:"?sep=(.)"?\n)?/i.exec(source.slice(0, 12).replace(/\r\n?/, "\n")) ?? [];
  const text = source.replace(/\r\n?/g, "\n").slice(hint.length);
  const delimiter = declared ?? findSeparator(text);
  const { data, errors } = Papa.parse<string[]>(text, { delimiter, newline: "\n" });
  if (errors[0]) {
    throw refuse(
      `has a stray quote in row ${(errors[0].row ?? 0) + 1}`,
      'Close it, and write a quote in a cell as "".',
    );
  }
  if (!data.some((row) => row.some(isFilled))) return [];

  const at = findHeader(data);
  const header = data[at] as string[];
  const tooWide = data.findIndex((row, index) => index > at && filledWidth(row) > header.length);
  if (tooWide >= 0) {
    throw refuse(
      `has more cells in row ${tooWide + 1} than the ${header.length} of its header`,
      `Put quotes around cells that hold ${JSON.stringify(delimiter)}.`,
    );
  }
  const isPadded = header.length > 1 && header.slice(1).every((name) => name.startsWith(" "));
  const body = data.slice(at + 1).filter((row) => row.some(isFilled));
  const rows = endsInTotals(body, delimiter) ? body.slice(0, -1) : body;
  const width = rows.reduce((widest, row) => Math.max(widest, filledWidth(row)), filledWidth(header));
  const columns = nameColumns(header, width).map((name, index) => {
    const cells = rows.map((row) => unguard((isPadded ? row[index]?.trim() : row[index]) ?? ""));
    return { name, values: readColumn(name, cells, delimiter) };
  });
  return rows.map((_, row) => Object.fromEntries(columns.map(({ name, values }) => [name, values[row] ?? null])));
}

export function toCsv(rows: Value[], delimiter = ","): string {
  const records = rows.map((row) => (isFields(row) ? row : { value: row }));
  const fields = [...new Set(records.flatMap(Object.keys))];
  if (fields.length === 0) return "";
  const cells = records.map((record) =>
    fields.map((field) => {
      const value = own(record, field);
      return typeof value === "number" ? value : toText(value);
    }),
  );
  return `${Papa.unparse([fields, ...cells], { delimiter, newline: "\n", escapeFormulae: FORMULA })}\n`;
}
