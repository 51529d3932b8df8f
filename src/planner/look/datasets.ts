// Works out the names and types of data that has been read.

import type { Schema } from "../../core/schema.ts";
import { type Fields, isFields, type Value } from "../../core/value.ts";
import { layoutOf } from "../../core/written.ts";
import { inferSchema, showType } from "../../expression/types.ts";
import { listOf } from "../../expression/variants.ts";
import { isNumberOrDate } from "../../formats/numbers.ts";
import { shapeOf } from "../shapes.ts";
import { namesToShow } from "./header.ts";
import type { Column, Dataset } from "./sight.ts";

const LOCAL_DATE = /^(\d\d?)([./-])(\d\d?)\2(\d{4}|\d\d)\b/;

const NO_HEADER =
  "Its first row may be a record, so it is not shown. data.read and data.query take that row for the header, unless header_row is 0.";

function localDateForm(texts: string[]): string {
  const dates = texts.map((text) => LOCAL_DATE.exec(text) ?? []);
  const [, , mark, , year = ""] = dates[0] ?? [];
  const form = (first: string, second: string) => [first, second, "Y".repeat(year.length)].join(mark);
  if (dates.some(([, first]) => Number(first) > 12)) return form("DD", "MM");
  if (dates.some(([, , , second]) => Number(second) > 12)) return form("MM", "DD");
  return `${form("DD", "MM")} or ${form("MM", "DD")}`;
}

/** How a column of text is written, where that decides how to sort it or add it up. */
function formOfText(cells: Value[]): string | undefined {
  const texts = cells.filter((cell): cell is string => typeof cell === "string" && cell !== "");
  const allAre = (pattern: RegExp) => texts.every((text) => pattern.test(text));
  if (texts.length === 0) return undefined;
  if (allAre(/^\d{4}-\d\d-\d\d$/)) return "YYYY-MM-DD";
  if (allAre(/^\d{4}-\d\d-\d\d[T ]\d\d:/)) return "ISO time";
  if (allAre(LOCAL_DATE)) return localDateForm(texts);
  if (allAre(/^[-(]?(\p{Sc} ?-?[\d.,]+|[\d., ]+[\p{Sc}%])\)?$/u)) return "numbers with a currency or % sign";
  return texts.filter(isNumberOrDate).length * 2 > texts.length ? "mostly digits" : undefined;
}

/** The type of a row that has exactly these columns. */
export const tableShape = (properties: Record<string, Schema>): Schema => ({ type: "object", properties, isRow: true });

/** A table whose header may be a record. `declared` gives the columns of one that names them itself. */
export function tableOf(rows: Fields[], isWhole: boolean, declared?: Column[]): Dataset {
  const layout = layoutOf(rows[0] ?? rows);
  const names = layout?.names ?? Object.keys(rows[0] ?? {});
  const isShown = declared ? declared.map(({ name }) => name) : namesToShow(names, layout?.headings ?? names, rows);
  const found = names.map((name, at) => {
    const cells = rows.map((row) => row[name] ?? null);
    const schema = inferSchema(cells).items ?? {};
    return { name: isShown[at] ? name : undefined, schema, detail: formOfText(cells) };
  });
  const columns = found.map(({ name, schema, detail }, at) => ({
    name,
    type: declared?.[at]?.type ?? showType(schema),
    detail: declared?.[at]?.detail ?? detail,
  }));
  const shown = found.flatMap(({ name, schema }) => (name === undefined ? [] : [[name, isWhole ? schema : {}]]));
  const properties = Object.fromEntries(shown);
  const shape = listOf(
    shown.length < names.length || names.length === 0
      ? { type: "object", properties, additionalProperties: true }
      : tableShape(properties),
  );
  const note = shown.length === 0 && names.length > 0 ? NO_HEADER : undefined;
  return { value: rows, isWhole, shape, columns, note };
}

export const UNREAD: Dataset = { value: null, isWhole: false, shape: {} };

/** Data of any form, such as JSON. */
export const documentOf = (value: Value, isWhole: boolean): Dataset => ({
  value,
  isWhole,
  shape: shapeOf([value]) ?? {},
});

/** The rows that `data.query` makes of it. A value that is no list is one row. */
export const rowsOf = ({ value }: Dataset): Fields[] => (Array.isArray(value) ? value : [value]).filter(isFields);
