// Reads many files, or a very large one, as blocks of whole lines. It gives what `lineBlocks` gives, but reads plain
// text into one buffer again and again, which is about twice as fast and keeps memory flat.
import { isUtf8 } from "node:buffer";
import { closeSync, openSync, readSync } from "node:fs";
import { osPath } from "../../home/file-names.ts";
import type { CallWith } from "../builtin.ts";
import { displayPath } from "./inspect.ts";
import { lineBlocks, lineTooLong } from "./lines.ts";
import { isPauseDue, pace } from "./pace.ts";
import { BinaryFileError, kindOf, lineConverter, MAX_TEXT_BYTES, NEWLINE, type ReadOptions } from "./read-text.ts";

const BLOCK_BYTES = 256 * 1024;

/** The block is overwritten once this returns. It returns false to stop the reading. */
export type BlockVisitor = (block: Buffer, isLast: boolean) => boolean;

const startsWithMark = (bytes: Buffer) => bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;

/** It reads one file at a time. */
export class LineReader {
  readonly #call: CallWith;
  readonly #buffer = Buffer.allocUnsafe(BLOCK_BYTES);

  constructor(call: CallWith) {
    this.#call = call;
  }

  async read(path: string, options: ReadOptions, visit: BlockVisitor): Promise<void> {
    const file = openSync(osPath(path), "r");
    try {
      let bytes = fill(file, this.#buffer, 0);
      const kind = kindOf(bytes);
      if (kind === "binary") throw new BinaryFileError(displayPath(this.#call, path));
      if (kind !== "plain") return await this.#readConverted(path, options, visit);

      const convert = lineConverter(this.#call, path, options);
      let buffer = this.#buffer;
      for (let start = startsWithMark(bytes) ? 3 : 0; ; start = 0) {
        if (isPauseDue()) await pace(this.#call.signal);
        const isLast = bytes.length < buffer.length;
        const end = isLast ? bytes.length : Math.max(start, bytes.lastIndexOf(NEWLINE) + 1);
        const block = bytes.subarray(start, end);
        if (!visit(isUtf8(block) ? block : await convert(block), isLast) || isLast) return;

        const unfinished = bytes.subarray(end);
        if (unfinished.length > MAX_TEXT_BYTES) throw lineTooLong(this.#call, path);
        if (unfinished.length === buffer.length) {
          buffer = Buffer.allocUnsafe(Math.min(buffer.length * 4, MAX_TEXT_BYTES + 1));
        }
        bytes = fill(file, buffer, unfinished.copy(buffer));
      }
    } finally {
      closeSync(file);
    }
  }

  async #readConverted(path: string, options: ReadOptions, visit: BlockVisitor): Promise<void> {
    for await (const block of lineBlocks(this.#call, path, options)) if (!visit(block, false)) return;
  }
}

/** Reads until the buffer is full or the file ends, and gives the part of the buffer that is in use. */
function fill(file: number, buffer: Buffer, start: number): Buffer {
  let end = start;
  while (end < buffer.length) {
    const length = readSync(file, buffer, end, buffer.length - end, null);
    if (length === 0) break;
    end += length;
  }
  return buffer.subarray(0, end);
}
