import { closeSync, openSync, readSync } from "node:fs";
import { CallFailure } from "../../core/call-failure.ts";
import { osPath } from "../../home/file-names.ts";

const LINE_FEED = 10;
const CARRIAGE_RETURN = 13;
const LONGEST_LINE_BYTES = 64 * 2 ** 20;

/** A file in blocks of about `size` bytes that end with a line. Each block is overwritten by the next. */
export function* lineBlocks(file: string, size: number, start = 0): Generator<Buffer> {
  const descriptor = openSync(osPath(file), "r");
  let buffer = Buffer.allocUnsafe(size);
  try {
    for (let position = start; ; ) {
      const length = readSync(descriptor, buffer, 0, buffer.length, position);
      if (length === 0) return;
      // A carriage return in the last place may be the first half of CRLF.
      const lastLineEnd = () => buffer.lastIndexOf(LINE_FEED) + 1 || buffer.lastIndexOf(CARRIAGE_RETURN, -2) + 1;
      const end = length < buffer.length ? length : lastLineEnd();
      position += end;
      if (end > 0) yield buffer.subarray(0, end);
      else if (buffer.length < LONGEST_LINE_BYTES) buffer = Buffer.allocUnsafe(buffer.length * 2);
      else
        throw new CallFailure("It has a line of more than 64 MB.", { suggestion: "Check its format and line ends." });
    }
  } finally {
    closeSync(descriptor);
  }
}
