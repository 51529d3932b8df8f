// As text, 9 comes after 10, $900 after $1,200, and 2/1/2025 after 1/2/2026. Whether that is meant would be a guess, so
// a query that puts such a column in order must say how.

import { BehestError } from "../../core/errors.ts";
import { toJson } from "../../core/value.ts";
import { unclearTextIn } from "../../expression/unclear-order.ts";
import type { Statement } from "./statement.ts";
import { type Column, type Part, spell } from "./table.ts";

/** What is misleading about a column's order as text, if anything, and the SQL that gives the other order. */
function doubtAbout({ name, isMostlyNumbers, hasSeveralZones, sample = [] }: Column) {
  const column = spell(name);
  if (isMostlyNumbers)
    return { what: "is text that is mostly numbers", fix: `\`try_cast(${column} AS DOUBLE)\` to order the numbers` };
  if (hasSeveralZones)
    return { what: "has times in several zones", fix: `\`try_cast(${column} AS TIMESTAMPTZ)\` to order the moments` };
  const example = unclearTextIn(sample);
  if (example === undefined) return undefined;
  const forDates = `\`try_strptime(${column}, '%d/%m/%Y')\` with the dates' own format`;
  const forAmounts = `\`try_cast(regexp_replace(${column}, '[$,]', '', 'g') AS DOUBLE)\` with the amounts' own signs`;
  return { what: `is text such as ${toJson(example)}`, fix: `${forDates}, ${forAmounts}` };
}

/** `ordered` has names in lower case. */
export function refuseOrderAsText(ordered: Set<string>, { computed }: Statement, parts: Part[]): void {
  for (const column of parts.flatMap(({ columns = [] }) => columns)) {
    const key = column.name.toLowerCase();
    const doubt = ordered.has(key) && !computed.has(key) && doubtAbout(column);
    if (!doubt) continue;
    throw new BehestError("validation_error", `The column \`${column.name}\` ${doubt.what}, so it has two orders.`, {
      suggestion: `Write ${doubt.fix}, or \`${spell(column.name)}::VARCHAR\` to order it as text.`,
    });
  }
}
