import { CallFailure } from "../core/call-failure.ts";
import { parseNumber, type Value } from "../core/value.ts";

interface Notation {
  pattern: RegExp;
  plain(cell: string): string;
}

/** 1,234.5 */
const POINT: Notation = {
  pattern: /^-?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?(?:E[+-]\d\d)?$/,
  plain: (cell) => cell.replaceAll(",", ""),
};

/** 1.234,5 and 1 234,5 */
const COMMA: Notation = {
  pattern:
    /^-?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:\.\d{3})+|[1-9]\d{0,2}(?:[ \u00a0\u202f]\d{3})+(?=,)|[1-9]\d{0,2}(?:[\u00a0\u202f]\d{3})+)(?:,\d+)?(?:E[+-]\d\d)?$/,
  plain: (cell) => cell.replace(/[.\s]/g, "").replace(",", "."),
};

const keepsDigits = (plain: string): boolean =>
  !plain.includes(".") ||
  plain.includes("E") ||
  plain.length < 16 ||
  String(Number(plain)) === plain.replace(/\.?0+$/, "");

/** A column's cells as numbers if they all are numbers and none would lose a digit, and otherwise as they are. */
export function readColumn(name: string, cells: string[], separator: string): Value[] {
  const filled = cells.map((cell) => cell.trim()).filter(Boolean);
  const [notation, other] = [POINT, COMMA].filter(({ pattern }) => filled.every((cell) => pattern.test(cell)));
  if (!notation || filled.length === 0) return cells;
  // Version 3.10 is not 3.1.
  if (/version|release/i.test(name) && filled.some((cell) => /\.\d*0$/.test(cell))) return cells;

  // Semicolons separate cells where the comma is the decimal mark, so there a point may group thousands.
  const doubtful = other && separator !== "," && filled.find((cell) => (separator === ";" ? /[.,]/ : /,/).test(cell));
  if (doubtful) {
    throw new CallFailure(`In the CSV's column "${name}", ${doubtful} could have a decimal mark or a thousands mark.`, {
      suggestion: "Save the file without thousands marks, or with another number of decimals than three.",
    });
  }
  if (!filled.every((cell) => keepsDigits(notation.plain(cell)))) return cells;
  return cells.map((cell) => (cell.trim() ? parseNumber(notation.plain(cell.trim())) : null));
}
