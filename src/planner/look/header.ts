// Tells a row of names from a table's first record. `data.read` takes either for the header, but a record is data.
// Text over text could be both, so a row is shown only on good evidence that it holds names.

import { type Fields, toText } from "../../core/value.ts";
import { isNumberOrDate, NO_VALUE } from "../../formats/numbers.ts";
import { hasFieldWord, looksLikeData } from "../shapes.ts";

const ROWS_COMPARED = 200;
const YEAR = /^(19|20)\d\d$/;

/** The sorts of value that no name is. */
function typedKindOf(cell: string): string | undefined {
  if (/^\d{4}-\d\d\b|^\d\d?[./-]\d\d?[./-]\d\d/.test(cell)) return "date";
  if (isNumberOrDate(cell) || (/\d/.test(cell) && !/\p{L}{4}/u.test(cell))) return "figures";
  if (/\S@\S+\.|:\/\//.test(cell)) return "address";
  return /^(true|false|yes|no)$/i.test(cell) ? "flag" : undefined;
}

/** `first_name` or `firstName`. */
const isCodeName = (text: string): boolean => /^[a-z]+([_A-Z][A-Za-z]+)+$/.test(text);

type Evidence = "record" | "none" | "faint" | "weak" | "strong";

/** What one column says of the cell at its top. */
function evidenceOf(heading: string, cells: string[]): Evidence {
  const mostAre = (test: (cell: string) => unknown) => cells.filter(test).length > cells.length * 0.8;
  if (NO_VALUE.test(heading) && heading.length > 1) return "none";
  // Of `Q1` or `2025` above amounts, only the other columns can tell.
  const isPeriod = (text: string) => YEAR.test(text) || /^[A-Za-z]+\d{1,2}$/.test(text);
  if (isPeriod(heading) && !cells.some(isPeriod) && cells.length > 1) return "weak";
  const kind = typedKindOf(heading);
  if (kind && (cells.length === 0 || cells.some((cell) => typedKindOf(cell) === kind))) return "record";
  // A table of amounts may have a column for each day or each person.
  if (kind) return mostAre(isNumberOrDate) ? "weak" : "none";
  if (cells.includes(heading)) return "record";
  if (looksLikeData(heading)) return "none";
  if (mostAre(typedKindOf)) return hasFieldWord(heading) || cells.length > 1 ? "strong" : "weak";
  // "Acme Company" has such a word too, but "Company Name" has only such words.
  if (hasFieldWord(heading) && !mostAre(hasFieldWord)) return heading.split(" ").every(hasFieldWord) ? "weak" : "faint";
  if (isCodeName(heading) && !cells.some(isCodeName)) return "weak";
  const isLowerAboveCapitals = /^\p{Ll}+$/u.test(heading) && cells.every((cell) => /^\p{Lu}/u.test(cell));
  return isLowerAboveCapitals && cells.length > 0 ? "weak" : "none";
}

/** For each column, whether its name may be shown. `headings` are the cells that the names were made from. */
export function namesToShow(names: string[], headings: string[], rows: Fields[]): boolean[] {
  const texts = rows.slice(0, ROWS_COMPARED).map((row) => names.map((name) => toText(row[name] ?? "").trim()));
  // Files that were joined with `cat` repeat their header.
  const records = texts.filter((cells) => cells.some((cell, at) => cell !== headings[at]?.trim()));
  const evidence = headings.flatMap((heading, at) => {
    const cells = records.map((record) => record[at] ?? "").filter(Boolean);
    return heading.trim() ? [evidenceOf(heading.trim(), cells)] : [];
  });
  const count = (wanted: Evidence) => evidence.filter((found) => found === wanted).length;
  const isHeader =
    count("record") > 0
      ? count("strong") > 2 * count("record")
      : count("strong") > 0 || count("weak") * 2 + count("faint") >= evidence.length;
  const written = names.map((name, at) => headings[at]?.trim() ?? name);
  return written.map((heading) => isHeader && (YEAR.test(heading) || !looksLikeData(heading)));
}
