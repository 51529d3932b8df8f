// Decides which of a table's columns are numbers, and in which notation. A column is numbers only if all its cells are,
// and the file gives a sign of any notation that could also be something else: "101,102" may be a list.

import { CallFailure } from "../core/call-failure.ts";
import { parseNumber } from "../core/value.ts";

export type DecimalMark = "." | ",";

/** 1,234.5 and 1.5e-07 */
const WITH_POINT = /^-?(?:(?:0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d{1,3})?$/;
/** 1.234,5 and 1 234,5. In 5.450e+3 the point is always a decimal mark. */
const WITH_COMMA =
  /^-?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:\.\d{3})+(?![eE])|[1-9]\d{0,2}(?:[ \u00a0\u202f]\d{3})+(?=,)|[1-9]\d{0,2}(?:[\u00a0\u202f]\d{3})+)(?:,\d+)?(?:[eE][+-]?\d{1,3})?$/;
const INTEGER = /^-?(?:0|[1-9]\d*)$/;
const ISO_DATE = /^\d{4}-\d\d-\d\d(?:$|[T ]\d\d:)/;
/** `12E3` can be a code. Programs that write exponents give them a sign, or write a decimal mark. */
const BARE_EXPONENT = /^-?\d+[eE]\d+$/;
/** What a list of codes does not have: a minus, two kinds of mark, or a zero that leads a later part, as in 12,000. */
const ONLY_A_NUMBER = /^-.*,|,.*\.|[.\s].*,|,0\d|,\d+[eE]|[\u00a0\u202f]/;
/** No number with marks is longer, and some of these patterns would be slow on a text that is. */
const LONGEST_NUMBER = 400;
const IP_ADDRESS = /^\d{1,3}(?:\.[12]\d\d){3}$/;

/** What R and databases write in a column of numbers where there is none. */
const MISSING = /^(?:NA|NULL|\\N)$/;
/** What people write in a column of numbers where they have none. */
export const NO_VALUE =
  /^(?:n\.?\/?a\.?|k\. ?a\.|#n\/a|nan|nat|null|nil|none|unknown|missing|tb[acd]|-?inf|\\n|--?|[–—?.x])$/i;

/** Typeset tables have a minus sign of their own. */
export const trimNumber = (cell: string): string => cell.trim().replace("\u2212", "-");

export function isNumberOrDate(cell: string): boolean {
  const text = trimNumber(cell);
  return WITH_POINT.test(text) || WITH_COMMA.test(text) || ISO_DATE.test(text);
}

export const isYear = (cell: string): boolean => /^\s*(19|20)\d\d\s*$/.test(cell);

export const isMissing = (text: string): boolean => MISSING.test(text);

export const fitsMark = (text: string, mark: DecimalMark): boolean =>
  text.length <= LONGEST_NUMBER && (mark === "." ? WITH_POINT : WITH_COMMA).test(text);

/** A number's text as JavaScript reads it. */
const toPlain = (text: string, mark: DecimalMark): string =>
  mark === "." ? text.replaceAll(",", "") : text.replace(/[.\s]/g, "").replace(",", ".");

export const toNumber = (text: string, mark: DecimalMark): number | bigint => parseNumber(toPlain(text, mark));

/** The digits of a cell such as `$1,200.50` or `12%` as plain text, or nothing if it holds no amount. */
export function plainAmount(cell: string, mark: DecimalMark): string | undefined {
  const text = trimNumber(cell.replace(/[\p{Sc}%+]/gu, ""));
  const signed = text.replace(/^\((.*)\)$/, "-$1");
  return fitsMark(signed, mark) ? toPlain(signed, mark) : undefined;
}

/** What the cells of one column have in common. They are added one at a time, so that they need not be kept. */
export class ColumnProfile {
  readonly name: string;
  fitsPoint = true;
  fitsComma = true;
  /** How many cells are numbers in either notation. */
  filled = 0;
  /** How many are not, and how many of those have digits all the same, as a date or a code has. */
  texts = 0;
  textsWithDigits = 0;
  missing = 0;
  withComma = 0;
  withPoint = 0;
  /** The first cell that is not a plain integer. */
  example: string | undefined;
  hasCertainNumber = false;
  /** How many cells start as `1,234` does, which is an unlikely list. */
  shortFirstGroups = 0;
  hasUngroupedThousands = false;
  hasTrailingZero = false;
  hasLongFraction = false;
  isAllAddresses = true;
  hasBareExponent = false;
  hasFractionOrExponent = false;

  constructor(name: string) {
    this.name = name;
  }

  /** Whether its numbers share a notation. There may be a few remarks among them, such as `n/a`. */
  get holdsNumbers(): boolean {
    return this.filled > this.textsWithDigits && (this.fitsPoint || this.fitsComma);
  }

  add(cell: string): void {
    if (!this.fitsPoint && !this.fitsComma) return;
    const text = trimNumber(cell);
    if (text === "") return;
    if (INTEGER.test(text)) {
      this.filled++;
      this.hasUngroupedThousands ||= Math.abs(Number(text)) >= 1000;
      this.isAllAddresses = false;
      return;
    }
    const fitsPoint = fitsMark(text, ".");
    const fitsComma = fitsMark(text, ",");
    if (!fitsPoint && !fitsComma) {
      if (isMissing(text)) this.missing++;
      else this.texts++;
      if (/\d/.test(text)) this.textsWithDigits++;
      return;
    }
    this.filled++;
    this.example ??= text;
    this.fitsPoint &&= fitsPoint;
    this.fitsComma &&= fitsComma;
    this.isAllAddresses &&= IP_ADDRESS.test(text);
    this.hasTrailingZero ||= text.endsWith("0");
    this.hasLongFraction ||= text.length > 15 || /e/i.test(text);
    if (BARE_EXPONENT.test(text)) this.hasBareExponent = true;
    else this.hasFractionOrExponent = true;
    if (text.includes(".")) this.withPoint++;
    this.hasCertainNumber ||= ONLY_A_NUMBER.test(text);
    if (!text.includes(",")) return;
    this.withComma++;
    if (/^-?\d\d?,\d{3}\b/.test(text)) this.shortFirstGroups++;
  }
}

const hasDecimalPoints = (column: ColumnProfile): boolean => column.fitsPoint && !column.fitsComma;
const hasDecimalCommas = (column: ColumnProfile): boolean => column.fitsComma && !column.fitsPoint;

/** Whether a column's own cells show that its commas group thousands. */
const showsGroups = (column: ColumnProfile): boolean =>
  column.fitsPoint && (column.hasCertainNumber || (column.shortFirstGroups > 1 && !column.hasUngroupedThousands));

/** What a file as a whole shows of its notation. */
interface Signs {
  separator: string;
  decimalPoint: boolean;
  decimalComma: boolean;
  commaGroups: boolean;
}

function signsOf(columns: ColumnProfile[], separator: string): Signs {
  const numeric = columns.filter((column) => column.holdsNumbers && column.texts === 0 && !column.isAllAddresses);
  const decimalPoint = numeric.some((column) => hasDecimalPoints(column) && column.withPoint > 0);
  // Spreadsheets separate by semicolons where the comma is the decimal mark.
  const isLikely = ({ withComma, filled }: ColumnProfile) => {
    const isUsual = separator !== "," && withComma > 2 && withComma * 2 > filled;
    return separator === ";" || isUsual || (withComma === filled && filled > 1);
  };
  const showsDecimalComma = (column: ColumnProfile) =>
    hasDecimalCommas(column) && (column.hasCertainNumber || (isLikely(column) && !decimalPoint));
  return {
    separator,
    decimalPoint,
    decimalComma: numeric.some(showsDecimalComma),
    commaGroups: numeric.some((column) => showsGroups(column) && (separator === "," || !column.fitsComma)),
  };
}

function refuseMark({ name, example }: ColumnProfile): never {
  throw new CallFailure(`In the column "${name}", ${example} could have a decimal mark or a thousands mark.`, {
    suggestion: 'Set the input `decimal` to the file\'s decimal mark, "." or ",".',
  });
}

/** For cells such as `1.234` or `1,234`, which are numbers in both notations. */
function settleMark(column: ColumnProfile, signs: Signs): DecimalMark | undefined {
  const { separator, decimalPoint, decimalComma, commaGroups } = signs;
  if (column.withPoint > 0) {
    if (decimalComma) return separator === ";" && !decimalPoint ? "," : refuseMark(column);
    return separator === ";" && !decimalPoint ? refuseMark(column) : ".";
  }
  if (decimalComma && !decimalPoint && !commaGroups) return ",";
  if (commaGroups && !decimalComma) return column.hasUngroupedThousands && !showsGroups(column) ? undefined : ".";
  if (!showsGroups(column)) return undefined;
  return decimalPoint && !decimalComma ? "." : refuseMark(column);
}

function markOf(column: ColumnProfile, signs: Signs, stated: DecimalMark | undefined): DecimalMark | undefined {
  if (!column.holdsNumbers || column.isAllAddresses) return undefined;
  if (column.hasBareExponent && !column.hasFractionOrExponent) return undefined;
  // Version 3.10 is not 3.1.
  if (/version|release/i.test(column.name) && column.hasTrailingZero) return undefined;
  if (stated) return (stated === "." ? column.fitsPoint : column.fitsComma) ? stated : undefined;
  if (hasDecimalCommas(column)) return signs.decimalComma ? "," : undefined;
  if (column.withComma === 0 && (column.withPoint === 0 || !column.fitsComma)) return ".";
  if (column.fitsComma) return settleMark(column, signs);
  return column.withPoint > 0 || signs.commaGroups ? "." : undefined;
}

/**
 * A column with remarks among its numbers is text, which a sum reads with a decimal point. That would turn a European
 * `1.200` into 1.2, so in such a file the numbers are read at once, and only the remarks stay text.
 */
function markAmongTexts(column: ColumnProfile, signs: Signs, stated: DecimalMark | undefined): "," | undefined {
  const mayBeEuropean = stated === "," || signs.decimalComma || (signs.separator === ";" && column.withPoint > 0);
  return mayBeEuropean && column.example && markOf(column, signs, stated) === "," ? "," : undefined;
}

/** The decimal mark of each column that is numbers. `stated` is the mark that the user named. */
export function findMarks(columns: ColumnProfile[], separator: string, stated?: DecimalMark) {
  const signs = signsOf(columns, separator);
  return columns.map((column) => (column.texts > 0 ? markAmongTexts : markOf)(column, signs, stated));
}

/** Finds out whether reading a column as numbers would lose a digit, or make two different cells the same. */
export class LossCheck {
  readonly #mark: DecimalMark;
  /** For each number that is written with zeros at its end, as 250.10 is, that text. */
  readonly #padded = new Map<number, string>();
  /** Codes have no commas, so 1,5 and 1,50 are one amount. */
  readonly #mayBeCodes: boolean;
  isLossy = false;

  constructor(mark: DecimalMark, { withComma }: ColumnProfile) {
    this.#mark = mark;
    this.#mayBeCodes = withComma === 0;
  }

  /** Call this for every cell, and then `compare` for every cell. */
  collect(cell: string): void {
    const text = trimNumber(cell);
    if (!fitsMark(text, this.#mark)) return;
    const plain = toPlain(text, this.#mark);
    const number = Number(plain);
    if (/e/i.test(plain)) {
      this.isLossy ||= !Number.isFinite(number) || (number === 0 && /^[^e]*[1-9]/i.test(plain));
    } else if (plain.includes(".")) {
      const significant = /[1-9](?:\d*[1-9])?/.exec(plain.replace(".", ""))?.[0] ?? "";
      const held =
        significant.length > 15 &&
        Math.abs(number)
          .toExponential()
          .replace(/\.|e.*/g, "");
      this.isLossy ||= held !== false && held !== significant;
      // Zero is left out, because programs write it as 0, 0.0 and -0.0 in one column.
      if (this.#mayBeCodes && plain.endsWith("0") && number !== 0) this.#padded.set(number, plain);
    }
  }

  compare(cell: string): void {
    if (this.#padded.size === 0) return;
    const plain = toPlain(trimNumber(cell), this.#mark);
    const padded = this.#padded.get(Number(plain));
    this.isLossy ||= padded !== undefined && padded !== plain && !/e/i.test(plain);
  }
}
