import { CallFailure } from "../../core/call-failure.ts";
import type { CallWith } from "../builtin.ts";
import { displayPath } from "./inspect.ts";
import { MAX_TEXT_BYTES, NEWLINE, type ReadOptions, textBlocks } from "./read-text.ts";

export const lineTooLong = (call: CallWith, path: string) =>
  new CallFailure(`${displayPath(call, path)} has a line of more than ${MAX_TEXT_BYTES / 2 ** 20} MiB.`, {
    suggestion: "Split the file into lines first, or leave it out with `glob`.",
  });

/** As `textBlocks`, but every block holds whole lines. A line that is too long to hold is refused. */
export async function* lineBlocks(call: CallWith, path: string, options: ReadOptions): AsyncGenerator<Buffer> {
  let unfinished: Buffer[] = [];
  let unfinishedBytes = 0;
  const takeAll = () => {
    const block = unfinished.length === 1 ? (unfinished[0] as Buffer) : Buffer.concat(unfinished);
    unfinished = [];
    unfinishedBytes = 0;
    return block;
  };
  for await (const block of textBlocks(call, path, options)) {
    unfinished.push(block);
    unfinishedBytes += block.length;
    if (block.at(-1) === NEWLINE) yield takeAll();
    if (unfinishedBytes > MAX_TEXT_BYTES) throw lineTooLong(call, path);
  }
  if (unfinished.length > 0) yield takeAll();
}

export function countNewlines(bytes: Buffer, start = 0, end = bytes.length): number {
  let count = 0;
  for (let at = bytes.indexOf(NEWLINE, start); at >= 0 && at < end; at = bytes.indexOf(NEWLINE, at + 1)) count++;
  return count;
}

/** As for grep, only a newline ends a line. The carriage return of a CRLF is not part of the line. */
export const splitLines = (text: string): string[] => (text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/));

/** Refuses a result of this many bytes if no later step could read it. */
export function checkResultSize(bytes: number, suggestion: string): void {
  if (bytes <= MAX_TEXT_BYTES) return;
  throw new CallFailure(`The result would be more than ${MAX_TEXT_BYTES / 2 ** 20} MiB.`, { suggestion });
}
