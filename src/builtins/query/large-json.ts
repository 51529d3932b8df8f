// Reads a JSON list, or JSON lines, of any size. The text is cut between two items, and each piece is parsed as a file is.

import { tryParseJson } from "../../core/coerce.ts";
import type { Value } from "../../core/value.ts";
import { parseJsonFile, parseJsonLines } from "../../formats/json-file.ts";
import type { CallWith } from "../builtin.ts";
import { cannotRead, type ReadInputs, readData, sourceOf } from "../data/read.ts";
import { textOf } from "./text-file.ts";

const PIECE_CHARACTERS = 256 * 1024;
/** A text in quotes, which the end of a piece may cut short, or a mark of JSON's structure. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|[[\]{},]/gs;

/** In a list that is not closed yet, where the comma after its last whole item is. */
function lastCommaOfList(text: string): number {
  let depth = 0;
  let comma = -1;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === "[" || token === "{") depth++;
    else if (token === "]" || token === "}") depth--;
    else if (token === "," && depth === 1) comma = index;
  }
  return comma;
}

/** Gives the whole items at the start of a text, and the rest. Both are in the form that the text has. */
function cut(text: string, isList: boolean): [whole: string, rest: string] {
  const at = isList ? lastCommaOfList(text) : text.lastIndexOf("\n");
  if (at < 0) return ["", text];
  return isList ? [`${text.slice(0, at)}]`, `[${text.slice(at + 1)}`] : [text.slice(0, at), text.slice(at)];
}

async function* piecesOf(texts: AsyncIterable<string>, isList: boolean): AsyncGenerator<string> {
  let pending = "";
  let enough = PIECE_CHARACTERS;
  for await (const text of texts) {
    pending += text;
    if (pending.length < enough) continue;
    const [whole, rest] = cut(pending, isList);
    if (whole) yield whole;
    pending = rest;
    // Waiting for twice as much keeps one long item from being scanned again and again.
    enough = Math.max(PIECE_CHARACTERS, rest.length * 2);
  }
  yield pending;
}

async function startOf(call: CallWith, name: string): Promise<string> {
  let start = "";
  for await (const text of textOf({ ...call, log() {} }, name)) {
    start += text;
    if (start.length >= PIECE_CHARACTERS) break;
  }
  return start.trimStart();
}

export async function* largeJsonRows(call: CallWith, name: string, inputs: ReadInputs): AsyncGenerator<Value> {
  const start = await startOf(call, name);
  const isLines = inputs.format === "jsonl" || tryParseJson(start.split("\n", 1)[0] as string) !== undefined;
  // One object is one row, so it cannot be read in parts.
  if (!isLines && !start.startsWith("[")) return yield await readData(call, name, inputs);

  const { notify } = sourceOf(call, name, inputs);
  const parse = (text: string) => (isLines ? parseJsonLines(text) : parseJsonFile(text, notify));
  let linesBefore = 0;
  function parsePiece(piece: string): Value {
    try {
      return parse(piece);
    } catch {
      // With the lines before it, the error has its line in the file.
      return parse("\n".repeat(linesBefore) + piece);
    }
  }
  for await (const piece of piecesOf(textOf(call, name), !isLines)) {
    try {
      yield parsePiece(piece);
    } catch (error) {
      throw cannotRead(name, error);
    }
    linesBefore += piece.split("\n").length - 1;
  }
}
