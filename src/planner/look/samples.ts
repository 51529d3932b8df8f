// A few of a file's values, for `model.look: samples` or for a person who agrees to send them.

import { type Fields, isFields, toJson, type Value } from "../../core/value.ts";
import { clearlyNamesCredential } from "../../secrets/credentials.ts";
import { credentialsInData, credentialsInText } from "../../secrets/find.ts";
import { plainMark } from "../../secrets/marks.ts";
import type { Secrets } from "../../secrets/secrets.ts";
import { clip } from "../model/signature.ts";
import { rowsOf } from "./datasets.ts";
import { type Dataset, type FileSight, hidesColumns } from "./sight.ts";

const ROWS = 3;
const ROWS_COUNTED = 1000;
const LINES = 8;
const DEEPEST = 6;
const MOST_FIELDS = 30;
const MOST_DATASETS = 8;
const COMMON_VALUES = 8;
const VALUE_LENGTH = 80;
const LINE_LENGTH = 240;
const ROW_LENGTH = 600;

/** Secrets are hidden before a text is cut short, since half of one would not be recognised. */
function excerpt(value: Value, secrets: Secrets, name = "", depth = 0): Value {
  if (depth > DEEPEST) return "…";
  if (Array.isArray(value)) {
    const first = value.slice(0, ROWS).map((item) => excerpt(item, secrets, name, depth + 1));
    return value.length > ROWS ? [...first, "…"] : first;
  }
  if (isFields(value)) {
    const fields = Object.entries(value).slice(0, MOST_FIELDS);
    return Object.fromEntries(fields.map(([key, field]) => [key, excerpt(field, secrets, key, depth + 1)]));
  }
  if (clearlyNamesCredential(name)) return plainMark(name);
  secrets.learn(credentialsInData(value, name), "data");
  const redacted = secrets.redactValue(value);
  return typeof redacted === "string" ? clip(redacted, VALUE_LENGTH) : redacted;
}

/** The values of each column of text that has only a few, the commonest first. */
function commonValues(rows: Fields[], areAllRows: boolean, secrets: Secrets): string[] {
  return Object.keys(rows[0] ?? {}).flatMap((name) => {
    const counts = new Map<string, number>();
    for (const { [name]: cell } of rows) if (typeof cell === "string") counts.set(cell, (counts.get(cell) ?? 0) + 1);
    const isRepeated = counts.size > 0 && counts.size < rows.length * 0.7;
    if (!isRepeated || rows.length <= ROWS || clearlyNamesCredential(name)) return [];
    const commonest = [...counts].sort(([, a], [, b]) => b - a).slice(0, COMMON_VALUES);
    const shown = commonest.map(([text]) => toJson(excerpt(text, secrets, name)));
    const areAll = areAllRows && counts.size <= COMMON_VALUES;
    return `common in ${toJson(name)}: ${shown.join(", ")}${areAll ? " (and no others)" : ", …"}`;
  });
}

function sampleOfDataset(dataset: Dataset, secrets: Secrets): string[] {
  const { name, value } = dataset;
  const label = name === undefined ? "" : `${toJson(name)} `;
  const items = Array.isArray(value) ? value.slice(0, ROWS) : [value];
  const noun = Array.isArray(value) ? "row" : "excerpt";
  const rows = items.map(
    (item) => `${noun}: ${clip(toJson(excerpt(item, secrets)), ROW_LENGTH * (ROWS / items.length))}`,
  );
  const [first = [], ...others] = rows;
  const all = rowsOf(dataset);
  const common = commonValues(all.slice(0, ROWS_COUNTED), dataset.isWhole && all.length <= ROWS_COUNTED, secrets);
  const rest = Array.isArray(value) && value.length > ROWS ? ["and more rows"] : [];
  return [first, common, others, rest].flat().map((line) => label + line);
}

function firstLines(text: string, secrets: Secrets): string[] {
  // A key in PEM form is known only by all its lines together.
  secrets.learn(credentialsInText(text), "data");
  const lines = secrets.redact(text).split(/\r\n?|\n/);
  const filled = lines.filter((line) => line.trim()).slice(0, LINES);
  return filled.map((line) => `line: ${toJson(clip(line, LINE_LENGTH))}`);
}

/** Each is one line, so that nothing in a file can pass for a part of the prompt. */
export function samplesOf({ datasets, text }: FileSight, secrets: Secrets): string[] {
  const readable = datasets.filter(({ value }) => value !== null).slice(0, MOST_DATASETS);
  // Where the header is in doubt, the lines show more than the rows do.
  const needsLines = readable.length === 0 || readable.some((dataset) => dataset.note && hidesColumns(dataset));
  if (text !== undefined && needsLines) return firstLines(text, secrets);
  return readable.flatMap((dataset) => sampleOfDataset(dataset, secrets)).map((line) => secrets.redact(line));
}
