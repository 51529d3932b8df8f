import { CallFailure } from "../core/call-failure.ts";

/** With data of this size, a step that works on it fits in a heap of 512 MB. */
const MOST_BYTES = 320e6;

export const TOO_LARGE_ADVICE =
  "`data.query` takes CSV and JSON of any size. Or split the file, or take a part of it with `fs.head` or `text.search`.";

/** Refuses a file by the memory that its `parts`, such as cells, are estimated to take. */
export function checkMemory(bytes: number, parts: string): void {
  if (bytes <= MOST_BYTES) return;
  throw new CallFailure(
    `It has so many ${parts} that they would take more than the ${MOST_BYTES / 1e6} MB of memory that a step can use.`,
    { suggestion: TOO_LARGE_ADVICE },
  );
}
