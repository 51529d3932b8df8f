// How a large list or object is written into a blob. Usually it is JSON. A large table is "packed" instead, because as
// JSON it would repeat its columns' names in every row, and would have to be in memory as one text beside its rows.
//
// A packed blob is lines of JSON. An object with `names` gives the columns of the rows below it. A list is a row: its
// cells, followed by their spellings if it has any. Any other value that needs notes is one line, `{ "value": … }`.

import { RowMaker } from "../core/row-maker.ts";
import { parseStoredJson, withNotes } from "../core/stored-json.ts";
import { type Fields, isFields, parseJson, toJson, type Value } from "../core/value.ts";
import { type Layout, layoutOf, namesOf, spellingsOf } from "../core/written.ts";

/** The `parse` of such a blob. */
export const PACKED = "packed";
/** A packed blob is read a line at a time, so it can be loaded at a larger size than others. */
export const PACKED_LOAD_BYTES = 160 * 1024 * 1024;

/** A table with more JSON than this is packed. */
const PLAIN_TABLE_CHARACTERS = 16 * 1024 * 1024;
const CHUNK_CHARACTERS = 256 * 1024;
const LINE_FEED = 10;

const isTable = (value: Value): value is Fields[] => Array.isArray(value) && value.length > 0 && value.every(isFields);
const isNested = (cell: Value): boolean => typeof cell === "object" && cell !== null;

/** Joins many short texts into fewer long ones, which are much faster to write. */
export function* inChunks(texts: Iterable<string>): Generator<string> {
  let chunk = "";
  for (const text of texts) {
    chunk += text;
    if (chunk.length < CHUNK_CHARACTERS) continue;
    yield chunk;
    chunk = "";
  }
  if (chunk) yield chunk;
}

function exceeds(rows: Fields[], characters: number): boolean {
  let room = characters;
  for (const row of rows) {
    room -= toJson(row).length + 1;
    if (room < 0) return true;
  }
  return false;
}

const isSame = (left: string[] = [], right: string[] = []): boolean =>
  left === right || (left.length === right.length && left.every((text, index) => text === right[index]));

function* packRows(rows: Fields[]): Generator<string> {
  let columns: Layout | undefined;
  for (const row of rows) {
    const names = namesOf(row);
    const layout = layoutOf(row);
    const headings = isSame(layout?.names, names) ? layout?.headings : undefined;
    if (!columns || !isSame(columns.names, names) || !isSame(columns.headings, headings)) {
      columns = { names, headings };
      yield `${toJson(columns)}\n`;
    }
    const cells: unknown[] = names.map((name) => row[name]);
    for (const [name, text] of spellingsOf(row)) cells.push(names.indexOf(name), text);
    yield `${toJson(cells)}\n`;
  }
}

/** The first line of a packed table, and the line of one of its rows, for a table that is packed as its rows come. */
export const packedHeader = (names: string[]): string => `${toJson({ names })}\n`;
export const packedRow = (cells: Value[]): string => `${toJson(cells)}\n`;

/** A list or an object as the content of a blob, or nothing if its JSON is no longer than `inlineCharacters`. */
export function pack(value: Value, inlineCharacters: number): { parse: string; chunks: Iterable<string> } | undefined {
  if (isTable(value) && exceeds(value, PLAIN_TABLE_CHARACTERS)) {
    return { parse: PACKED, chunks: inChunks(packRows(value)) };
  }
  const json = toJson(value);
  if (json.length <= inlineCharacters) return undefined;
  const record = { value };
  const noted = withNotes(record);
  if (noted === record) return { parse: "json", chunks: [json] };
  const isFlatTable = isTable(value) && value.every((row) => !Object.values(row).some(isNested));
  return { parse: PACKED, chunks: isFlatTable ? inChunks(packRows(value)) : [toJson(noted), "\n"] };
}

function* linesOf(chunks: Iterable<Buffer>): Generator<string> {
  let unfinished: Buffer[] = [];
  for (const chunk of chunks) {
    let start = 0;
    for (let end = chunk.indexOf(LINE_FEED); end >= 0; end = chunk.indexOf(LINE_FEED, start)) {
      if (unfinished.length === 0) yield chunk.toString("utf8", start, end);
      else yield Buffer.concat([...unfinished, chunk.subarray(start, end)]).toString();
      unfinished = [];
      start = end + 1;
    }
    if (start < chunk.length) unfinished.push(chunk.subarray(start));
  }
}

/** Whether a packed blob that starts with these bytes is a table. */
export const holdsRows = (bytes: Buffer): boolean => bytes.toString("latin1", 0, 8) === '{"names"';

export function* unpackRows(chunks: Iterable<Buffer>): Generator<Fields> {
  let width = 0;
  let maker = new RowMaker({ names: [] });
  for (const line of linesOf(chunks)) {
    const parsed = parseJson<Layout | Value[]>(line);
    if (!Array.isArray(parsed)) {
      width = parsed.names.length;
      maker = new RowMaker(parsed);
      continue;
    }
    const texts: string[] = [];
    for (let at = width; at < parsed.length; at += 2) texts[parsed[at] as number] = parsed[at + 1] as string;
    yield maker.make(parsed, texts);
  }
}

export const unpack = (bytes: Buffer): Value =>
  holdsRows(bytes) ? [...unpackRows([bytes])] : parseStoredJson<{ value: Value }>(bytes.toString()).value;

/** The JSON of a list of rows, a row at a time. */
export function* jsonOfRows(rows: Iterable<Fields>): Generator<string> {
  let before = "[";
  for (const row of rows) {
    yield before + toJson(row);
    before = ",";
  }
  yield "]";
}
