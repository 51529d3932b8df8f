import stringWidth from "fast-string-width";
import { isBlob } from "../../core/blob.ts";
import { columnsOf } from "../../core/rows.ts";
import { type Fields, isFields, mapValues, own, toText, type Value } from "../../core/value.ts";
import { entriesOf, fieldsFrom, spellingOf } from "../../core/written.ts";
import type { Capability } from "../../plan/capability.ts";
import { color, indent, isPainted, oneLine, paint, safeText } from "./text.ts";

const GAP = "  ";
const NARROWEST = 12;
/** With more columns than this, rows that do not fit are too long to read field by field. */
const MANY_COLUMNS = 12;
/** The columns that say which row is which. */
const NAMING_COLUMN = /^(id|number|key|name|title|subject|state|status)$/;

const screenWidth = (): number => process.stdout.columns || Number.POSITIVE_INFINITY;

function clip(text: string, width: number): string {
  if (stringWidth(text) <= width) return text;
  const characters = [...text.slice(0, width * 2)].slice(0, width - 1);
  while (stringWidth(characters.join("")) >= width) characters.pop();
  return `${characters.join("")}…`;
}

/** Narrows the widest columns until a row fits the terminal, or gives nothing if it cannot. `whole` columns keep their width. */
function fit(widths: number[], whole: boolean[], margin: number): number[] | undefined {
  const room = screenWidth() - margin - GAP.length * (widths.length - 1);
  for (let cap = Math.max(NARROWEST, Math.min(Math.max(...widths), room)); cap >= NARROWEST; cap--) {
    const capped = widths.map((width, at) => (whole[at] ? width : Math.min(width, cap)));
    if (capped.reduce((sum, width) => sum + width, 0) <= room) return capped;
  }
  return undefined;
}

function cellText(value: Value | undefined): string {
  const plain = Array.isArray(value) && value.every((item) => typeof item !== "object");
  return oneLine(plain ? value.join(", ") : toText(value));
}

/** A cell as it was written in its file, if it came from one. */
const cellOf = (row: Fields, column: string): string => cellText(spellingOf(row, column)?.trim() ?? own(row, column));

/** Amounts line up on the right. */
const isAmount = (value: Value): boolean =>
  typeof value === "string"
    ? /^[\d.]+ ([kMGT]?B|ms|s)$/.test(value)
    : typeof value === "number" || typeof value === "bigint";

/** The columns that name a row, and then as many others of plain values as the terminal has room for. */
function mainColumns(rows: Fields[], columns: string[], margin: number): string[] {
  const isPlain = (column: string) => rows.some((row) => typeof (own(row, column) || null) !== "object");
  const widthOf = (column: string) =>
    rows.reduce((widest, row) => Math.max(widest, stringWidth(cellOf(row, column))), stringWidth(column));
  const chosen = columns.filter((column) => NAMING_COLUMN.test(column));
  let room = chosen.reduce((left, column) => left - widthOf(column) - GAP.length, screenWidth() - margin);
  for (const column of columns.filter((other) => !NAMING_COLUMN.test(other) && isPlain(other))) {
    const width = widthOf(column);
    if (width > room) continue;
    chosen.push(column);
    room -= width + GAP.length;
  }
  return chosen;
}

/** Rows that are too wide for a table of all their columns. */
function showWide(rows: Fields[], columns: string[], margin: number): string {
  const main = rows.length > 1 && columns.length > MANY_COLUMNS ? mainColumns(rows, columns, margin) : [];
  if (main.length === 0 || main.length === columns.length) {
    return rows.map((row) => showFields(mapValues(row, cellText), margin)).join("\n\n");
  }
  const narrowed = rows.map((row) => fieldsFrom(main.map((column) => [column, own(row, column) ?? null, row])));
  const note = `(${main.length} of ${columns.length} columns; --format yaml gives all)`;
  return `${table(narrowed, margin)}\n${color.dim(note)}`;
}

/** `margin` is how far the caller will indent it. */
export function table(rows: Fields[], margin = 0): string {
  if (rows.length === 0) return color.dim("(none)");
  const columns = columnsOf(rows);
  const lines = [columns.map(oneLine), ...rows.map((row) => columns.map((column) => cellOf(row, column)))];
  const numeric = columns.map((column) => rows.every((row) => isAmount(own(row, column) ?? 0)));
  // Part of a number or of an id is of no use.
  const whole = columns.map((column, at) => numeric[at] || column === "id");
  const widths = fit(
    columns.map((_, at) => lines.reduce((widest, cells) => Math.max(widest, stringWidth(cells[at] ?? "")), 0)),
    whole,
    margin,
  );
  if (!widths) return showWide(rows, columns, margin);
  const layOut = (text: string, at: number, isHeader: boolean) => {
    const clipped = clip(text, widths[at] ?? 0);
    const padding = " ".repeat((widths[at] ?? 0) - stringWidth(clipped));
    const state = /^(effect|status)$/.test(columns[at] ?? "") && isPainted(text) ? paint(text) : clipped;
    const shown = isHeader ? color.bold(clipped) : state;
    return numeric[at] ? padding + shown : shown + padding;
  };
  return lines
    .map((cells, line) =>
      cells
        .map((text, at) => layOut(text, at, line === 0))
        .join(GAP)
        .trimEnd(),
    )
    .join("\n");
}

const isBlock = (value: Value): boolean =>
  typeof value === "string" ? value.includes("\n") : typeof value === "object" && Object.keys(value ?? {}).length > 0;

function showFields(fields: Fields, margin = 0): string {
  const entries = entriesOf(fields).filter(([, value]) => value !== undefined);
  const width = entries.reduce(
    (widest, [name, value]) => (isBlock(value) ? widest : Math.max(widest, stringWidth(name))),
    0,
  );
  const lines = entries.map(([name, value]) =>
    isBlock(value)
      ? `${color.bold(oneLine(name))}\n${indent(showValue(value, undefined, margin + GAP.length), GAP)}`
      : `${color.bold(oneLine(name))}${" ".repeat(width - stringWidth(name))}${GAP}${showValue(spellingOf(fields, name)?.trim() ?? value)}`,
  );
  return lines.join("\n");
}

/** The part of a value at a dotted path. */
const valueAt = (value: Value, field: string): Value =>
  field
    .split(".")
    .reduce((part, name) => (typeof part === "object" && part ? (own(part as Fields, name) ?? null) : null), value);

function showAs(value: Value, { columns = [], digest = [] }: NonNullable<Capability["display"]>): string {
  const rows = Array.isArray(value) ? value : [value];
  const summary = digest.map(({ label, field }) => [label, field === "$count" ? rows.length : valueAt(value, field)]);
  const cell = (row: Value, { field, width }: (typeof columns)[number]) =>
    width ? clip(cellText(valueAt(row, field)), width) : valueAt(row, field);
  const picked = rows.map((row) => Object.fromEntries(columns.map((column) => [column.header, cell(row, column)])));
  return [showFields(Object.fromEntries(summary)), columns.length > 0 ? table(picked) : showValue(value)]
    .filter(Boolean)
    .join("\n\n");
}

/** Any result, for a person: rows as a table, fields as a list, text as it is. */
export function showValue(value: Value, display?: Capability["display"], margin = 0): string {
  if (isBlob(value)) return color.dim(`(${value.bytes} bytes, kept as blobs/${value.$blob} in behest's home)`);
  if (display) return showAs(value, display);
  if (isFields(value)) return showFields(value, margin);
  if (!Array.isArray(value)) return value === null ? "" : safeText(toText(value));
  return value.every(isFields)
    ? table(value, margin)
    : value.map((item) => showValue(item, undefined, margin)).join(value.some(isBlock) ? "\n\n" : "\n");
}
