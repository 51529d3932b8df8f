// Patterns for the cells of a regular CSV file. Each allows only cells that cannot change what formats/numbers.ts has
// decided about the column from a sample, and that DuckDB reads as the same value.

import { ColumnProfile, type DecimalMark, fitsMark } from "../../formats/numbers.ts";
import { ColumnType, MOST_EXACT_DECIMALS, MOST_EXACT_DIGITS } from "./column-type.ts";
import type { Column } from "./table.ts";

export interface Notation {
  separator: string;
  /** Whether a column of the file could have decimal commas. */
  mayBeEuropean: boolean;
  /** Whether the separator, or the user, leaves no doubt that `2,5` is a number. */
  isEuropean: boolean;
}

export interface SampledColumn {
  name: string;
  /** What the column is called in `read_csv`. */
  key: string;
  mark: DecimalMark | undefined;
  cells: string[];
}

export interface RegularColumn extends Column {
  /** The source of a regular expression for one cell, with its quotes. */
  pattern: string;
  /** The type that `read_csv` reads it as. */
  readAs: string;
}

export const escapeForPattern = (text: string): string => text.replace(/[^\w\s]/g, (mark) => `\\${mark}`);

const wholeNumber = (digits: number): string => `-?(?:[1-9]\\d{0,${digits - 1}}|0)`;
/** Anything that could be a number with a mark in it. */
const MARKED_NUMBER = String.raw`[\s\u2212-]*(?:\d*[.,]\d+|\d{1,3}(?:[.,\s]\d{3})+(?:[.,]\d+)?|\d+(?=[eE]))(?:[eE][+-]?\d+)?\s*`;

function textColumn(
  { name, key, cells }: SampledColumn,
  { separator, mayBeEuropean }: Notation,
): RegularColumn | undefined {
  const profile = new ColumnProfile(name);
  const type = new ColumnType();
  for (const cell of cells) {
    profile.add(cell);
    type.add(cell);
  }
  const column = { ...type.toColumn(name, `coalesce(${key}, '')`), readAs: "VARCHAR" };
  // Only a cell that is no number at all makes a column text for good.
  if (profile.texts === 0) return cells.every((cell) => cell === "") ? { ...column, pattern: '(?:"")?' } : undefined;

  const ends = `${escapeForPattern(separator)}"\\r\\n`;
  // Reading takes the ' off a guarded formula, and in a European file it reads the numbers among text.
  const excluded = [`'['\\s=+@-]`, ...(mayBeEuropean ? [`${MARKED_NUMBER}(?![^${ends}])`] : [])].join("|");
  const bare = `(?!${excluded})[^${ends}\\0\\x1a]*`;
  // Between tabs, a quote can be either part of a cell or around it.
  const quoted = separator === "\t" ? "" : `|"(?!${excluded})[^"\\0]*(?:""[^"\\0]*)*"`;
  return { ...column, pattern: `(?:${bare}${quoted})` };
}

/** Ways to write numbers in which no two spellings are the same number. Those with zeros at the end come last. */
function spellingsOf(mark: DecimalMark, scale: number): string[] {
  if (scale === 0) return [wholeNumber(18)];
  const digits = MOST_EXACT_DIGITS - scale;
  if (digits < 1) return [];
  const whole = wholeNumber(digits);
  const shortest = `\\d{0,${scale - 1}}[1-9]`;
  if (mark === ".") return [`${whole}(?:\\.${shortest})?`, `${whole}\\.(?:${shortest}|0)`, `${whole}\\.\\d{${scale}}`];
  const groups = Math.floor(digits / 3) - 1;
  const grouped = groups > 0 ? `|-?[1-9]\\d{0,2}(?:\\.\\d{3}){1,${groups}},\\d{1,${scale}}` : "";
  return [`${whole}(?:,${shortest})?`, `${whole}(?:,\\d{1,${scale}})?${grouped}`];
}

function numberColumn(
  { name, key, cells }: SampledColumn,
  mark: DecimalMark,
  notation: Notation,
): RegularColumn | undefined {
  const filled = cells.filter((cell) => cell !== "");
  const scale = Math.max(0, ...filled.map((cell) => cell.split(mark)[1]?.length ?? 0));
  if (scale > 0) {
    // A cell such as 1.234 has two readings, between which the other columns decide.
    const showsMark = filled.some((cell) => !fitsMark(cell, mark === "." ? "," : "."));
    const isSettled = mark === "." ? showsMark || !notation.mayBeEuropean : showsMark && notation.isEuropean;
    if (!isSettled || mark === notation.separator) return undefined;
  }
  const number = spellingsOf(mark, scale).find((source) => {
    const whole = new RegExp(`^(?:${source})$`);
    return filled.every((cell) => whole.test(cell));
  });
  if (!number) return undefined;

  const pattern = notation.separator === "\t" ? `(?:${number}|)` : `(?:${number}||"(?:${number}|)")`;
  if (scale === 0) return { name, sql: key, pattern, readAs: "BIGINT" };
  const isExact = scale <= MOST_EXACT_DECIMALS;
  const type = isExact ? `DECIMAL(${MOST_EXACT_DIGITS}, ${scale})` : "DOUBLE";
  const column = { name, pattern, scale: isExact ? scale : 0 };
  if (mark === ".") return { ...column, sql: key, readAs: type };
  return { ...column, sql: `replace(replace(${key}, '.', ''), ',', '.')::${type}`, readAs: "VARCHAR" };
}

/** Gives nothing if the sample's cells fit no pattern. */
export const regularColumn = (column: SampledColumn, notation: Notation): RegularColumn | undefined =>
  column.mark ? numberColumn(column, column.mark, notation) : textColumn(column, notation);
