// How a CSV or TSV file of any size is laid out, for `data.query`, whose database then reads the rows itself. The rules
// are those of `data.read`, applied to the file's first and last rows.

import { openTable } from "../../formats/csv.ts";
import type { DecimalMark } from "../../formats/numbers.ts";
import { type Encoding, encodingOf, noticeOfGuess } from "../../home/encoding.ts";
import type { CallWith } from "../builtin.ts";
import { checkFile } from "../files/inspect.ts";
import { chunksOf, kindOfFile, lineConverter, NEWLINE, readRange, textBlocks, unpacked } from "../files/read-text.ts";
import { formatNameOf, withSeparatorOf } from "./formats.ts";
import { cannotRead, type ReadInputs, sourceOf } from "./read.ts";

const START_BYTES = 256 * 1024;
const END_BYTES = 16 * 1024;

export interface TableLayout {
  /** As far as the first rows show it. */
  encoding: Encoding;
  isCompressed: boolean;
  /** One character, or "" for a table of one column. */
  separator: string;
  /** The file has a space after each separator, which is no part of the cells. */
  isPadded: boolean;
  /** Counted as in a spreadsheet: from 1, with the empty rows. */
  headerRow: number;
  /** How many cells a row may have. Those beyond `names` are empty. */
  width: number;
  names: string[];
  /** The decimal mark of each column that is numbers, and nothing for one that is text. */
  marks: (DecimalMark | undefined)[];
  /** The rows under the header that are not records. A negative number counts from the end. */
  leftOut: number[];
}

const hasPairedQuotes = (line: string): boolean => line.split('"').length % 2 === 1;

/** A sample can be cut within a quoted cell of several lines. Then the lines of that row are taken off. */
function wholeRows(linesFromFileEdge: string[]): string[] {
  let isInQuotes = false;
  let count = 0;
  for (const [index, line] of linesFromFileEdge.entries()) {
    if (!hasPairedQuotes(line)) isInQuotes = !isInQuotes;
    if (!isInQuotes) count = index + 1;
  }
  // A quote that is open for most of the sample is an inch mark, or the like.
  return count * 2 > linesFromFileEdge.length ? linesFromFileEdge.slice(0, count) : linesFromFileEdge;
}

const linesOf = (bytes: Buffer): string[] => bytes.toString().split(/(?<=\n|\r(?!\n))/);

async function readStart(call: CallWith, file: string): Promise<{ text: string; isWhole: boolean }> {
  const blocks: Buffer[] = [];
  let size = 0;
  for await (const block of textBlocks(call, file, { unpacks: true })) {
    if (size > START_BYTES / 2) {
      const lines = linesOf(Buffer.concat(blocks)).slice(0, -1);
      return { text: wholeRows(lines).join(""), isWhole: false };
    }
    blocks.push(block);
    size += block.length;
  }
  return { text: Buffer.concat(blocks).toString(), isWhole: true };
}

/** A file that is compressed or in UTF-16 has to be read through to get there. */
async function readEnd(call: CallWith, file: string, size: number): Promise<string> {
  let bytes: Buffer = Buffer.alloc(0);
  if (kindOfFile(file) === "plain") {
    const raw = readRange(file, size - END_BYTES, END_BYTES);
    bytes = await lineConverter(call, file)(raw.subarray(raw.indexOf(NEWLINE) + 1));
  } else {
    for await (const block of textBlocks(call, file, { unpacks: true })) {
      bytes = Buffer.concat([bytes, block.subarray(-END_BYTES)]).subarray(-END_BYTES);
    }
  }
  return wholeRows(linesOf(bytes).slice(1).reverse()).reverse().join("");
}

async function* firstChunk(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) return yield chunk;
}

/** Gives nothing if the file has no filled row. It refuses what `data.read` would, as far as it sees the rows. */
export async function describeTable(
  call: CallWith,
  name: string,
  inputs: ReadInputs = {},
): Promise<TableLayout | undefined> {
  const file = call.session.guard.path(name);
  const { size } = await checkFile(file);
  const encoding = await encodingOf(firstChunk(unpacked(chunksOf(call, file), name)), name);
  const guess = noticeOfGuess(encoding, name);
  if (guess) call.log("notice", guess);

  const quietCall = { ...call, log: () => {} };
  const start = await readStart(quietCall, file);
  const end = start.isWhole ? "" : await readEnd(quietCall, file, size);
  const options = withSeparatorOf(formatNameOf({ path: name, ...inputs }), sourceOf(call, name, inputs).table);
  try {
    const table = openTable(start.text, options, end);
    if (!table) return undefined;
    const { header, layout, marks, leftOut } = table;
    return {
      encoding,
      isCompressed: kindOfFile(file) === "gzip",
      separator: header.dialect.separator,
      isPadded: header.dialect.isPadded ?? false,
      headerRow: header.row.number,
      width: header.row.cells.length,
      names: layout.names,
      marks,
      leftOut: [...leftOut],
    };
  } catch (error) {
    throw cannotRead(name, error);
  }
}
