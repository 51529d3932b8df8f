// Reads the start of a text file, and cuts it so that its format's own parser takes it for a whole file.

import { constants, gunzipSync } from "node:zlib";
import { withoutFence } from "../../builtins/data/read.ts";
import { kindOf, readRange } from "../../builtins/files/read-text.ts";
import { decodeStream } from "../../home/encoding.ts";

export const START_BYTES = 64 * 1024;
/** Packed bytes can grow a thousandfold, so only this many are unpacked. */
const PACKED_BYTES = 16 * 1024;
/** More rows of a large table would take longer, and could still not vouch for the rest. */
const MOST_RECORDS = 200;

export interface Start {
  text: string;
  isWhole: boolean;
}

function startBytes(file: string, size: number): { bytes: Buffer; isWhole: boolean } {
  const bytes = readRange(file, 0, START_BYTES);
  if (kindOf(bytes) !== "gzip") return { bytes, isWhole: size <= START_BYTES };
  const unpacked = gunzipSync(bytes.subarray(0, PACKED_BYTES), { finishFlush: constants.Z_SYNC_FLUSH });
  return { bytes: unpacked.subarray(0, START_BYTES), isWhole: size <= PACKED_BYTES && unpacked.length <= START_BYTES };
}

/** Gives nothing for a binary file. */
export async function readStart(file: string, size: number): Promise<Start | undefined> {
  const { bytes, isWhole } = startBytes(file, size);
  if (!["plain", "utf-16"].includes(kindOf(bytes))) return undefined;
  let text = "";
  // The last character may have been cut in two.
  for await (const piece of decodeStream([bytes], file, { allowsDamage: true })) text += piece;
  return { text: withoutFence(text.replace(/^\ufeff/, "")), isWhole };
}

const wholeLines = (text: string): string =>
  text.slice(0, Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r")) + 1);

/** The first records of a table. A quoted cell can hold line ends, so not every line ends a record. */
function firstRecords(text: string): string {
  const ends: number[] = [];
  let isQuoted = false;
  for (const { 0: sign, index } of text.matchAll(/"|\r\n?|\n/g)) {
    if (sign === '"') isQuoted = !isQuoted;
    else if (!isQuoted && ends.push(index + sign.length) === MOST_RECORDS) break;
  }
  // A lone quote, such as an inch mark, opens no cell.
  return ends.length > 2 ? text.slice(0, ends.at(-1)) : wholeLines(text);
}

const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|[[\]{},]/gs;

/** Ends after the last whole item of the outermost list or object that is still open, and closes what is around it. */
function closedJson(text: string): string {
  const open: { closer: string; start: number; comma?: number }[] = [];
  for (const { 0: token, index } of text.matchAll(JSON_TOKEN)) {
    const innermost = open.at(-1);
    if (token === "[" || token === "{") open.push({ closer: token === "[" ? "]" : "}", start: index });
    else if (token === "]" || token === "}") open.pop();
    else if (token === "," && innermost) innermost.comma = index;
  }
  // Where most of the text comes after the last comma, it is one long item, and the cut is made inside that.
  const cutAt = open.findIndex(({ comma = 0 }) => comma > text.length / 2);
  const depth = cutAt >= 0 ? cutAt : open.findLastIndex(({ comma }) => comma !== undefined);
  const closers = open.slice(0, depth + 1).map(({ closer }) => closer);
  return text.slice(0, open[depth]?.comma ?? 0) + closers.reverse().join("");
}

const XML_TAG = /<!--.*?(?:-->|$)|<!\[CDATA\[.*?(?:\]\]>|$)|<(\/?)([^\s<>/!?]+)(?:[^<>"']|"[^"<]*"|'[^'<]*')*>/gs;

/** Ends after the last tag that closes an element, and closes those that are still open there. */
function closedXml(text: string): string {
  const open: string[] = [];
  let cut = { end: 0, depth: 0 };
  for (const { 0: tag, 1: slash, 2: name, index } of text.matchAll(XML_TAG)) {
    if (name === undefined) continue;
    if (slash) open.pop();
    if (slash || tag.endsWith("/>")) cut = { end: index + tag.length, depth: open.length };
    else open.push(name);
  }
  const closers = open.slice(0, cut.depth).map((name) => `</${name}>`);
  return text.slice(0, cut.end) + closers.reverse().join("");
}

const upToLast = (text: string, start: RegExp): string => text.slice(0, [...text.matchAll(start)].at(-1)?.index);

const CUTS: Record<string, (text: string) => string> = {
  csv: firstRecords,
  tsv: firstRecords,
  // A .json file may have a value on each line.
  json: (text) => (/^\s*\{.*\}\s*[\r\n]\{/.test(text) ? wholeLines(text) : closedJson(text)),
  xml: closedXml,
  yaml: (text) => upToLast(wholeLines(text), /^ *(- |[\w-]+:\s)/gm),
  toml: (text) => upToLast(wholeLines(text), /^(\[|[\w-]+ *=)/gm),
};

export const parsableText = ({ text, isWhole }: Start, format: string): string =>
  isWhole ? text : (CUTS[format] ?? wholeLines)(text);
