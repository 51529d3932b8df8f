import { structuredPatch } from "diff";
import { countNewlines } from "../files/lines.ts";

const CONTEXT_LINES = 3;
const MAX_LINES = 1000;
const MAX_CHARACTERS = 100_000;
/** The work grows with the square of the lines that differ, so past this many only the first are compared. */
const MAX_EDITS = 1000;
const TIMEOUT_MS = 1000;

type Hunk = ReturnType<typeof structuredPatch>["hunks"][number];

/** A line that is about a diff and not part of it. It starts as diff's own "\ No newline at end of file" does. */
export const remark = (sentence: string): string => `\\ ${sentence}\n`;

/** A name with a line break in it must not start a line of its own. */
const quoted = (name: string) => (/[\p{Cc}"\\]/u.test(name) ? JSON.stringify(name) : name);

/**
 * A unified diff of bounded length, which ends in a remark if it leaves anything out. A new file has no `before`.
 * If the texts are only the end of a file, `linesAbove` is how many come before them.
 */
export function unifiedDiff(path: string, before: string | undefined, after: string, linesAbove = 0): string {
  const { skippedLines, oldText, newText } = withoutCommonEnds(before ?? "", after);
  const whole = hunksOf(oldText, newText, MAX_EDITS);
  const hunks = whole ?? firstHunks(oldText, newText);
  const lines = hunks.flatMap((hunk) => [hunkHeader(hunk, linesAbove + skippedLines), ...hunk.lines]);

  let diff = `--- ${before === undefined ? "/dev/null" : quoted(path)}\n+++ ${quoted(path)}\n`;
  let shown = 0;
  for (const line of lines.slice(0, MAX_LINES)) {
    if (diff.length + line.length > MAX_CHARACTERS) break;
    diff += `${line}\n`;
    shown++;
  }
  if (!whole) return diff + remark("The rest of this diff is left out, because so many lines differ.");
  const leftOut = lines.length - shown;
  if (leftOut === 0) return diff;
  const amount = leftOut === 1 ? "1 more line of this diff is" : `${leftOut} more lines of this diff are`;
  return diff + remark(`${amount} left out.`);
}

/** As much of a text as the diff of an addition to it shows. */
export type TextEnd = { text: string; linesAbove: number };

export function endOf(text: string, linesAbove = 0): TextEnd {
  const { skippedLines, oldText } = withoutCommonEnds(text, text);
  return { text: oldText, linesAbove: linesAbove + skippedLines };
}

function hunksOf(oldText: string, newText: string, maxEditLength: number): Hunk[] | undefined {
  // With one side empty the work is linear, however long the other is.
  const limit = oldText && newText ? maxEditLength : Number.POSITIVE_INFINITY;
  const options = { context: CONTEXT_LINES, maxEditLength: limit, timeout: TIMEOUT_MS };
  return structuredPatch("", "", oldText, newText, undefined, undefined, options)?.hunks;
}

function firstHunks(oldText: string, newText: string): Hunk[] {
  const startOf = (text: string) => text.split(/(?<=\n)/, MAX_EDITS / 2).join("");
  const hunks = hunksOf(startOf(oldText), startOf(newText), MAX_EDITS) ?? [];
  // The last hunk may only show that the two texts were cut at different lines.
  return hunks.length > 1 ? hunks.slice(0, -1) : hunks;
}

function hunkHeader({ oldStart, oldLines, newStart, newLines }: Hunk, skippedLines: number): string {
  // An empty range is named by the line before it.
  const range = (start: number, count: number) => `${start + skippedLines - (count === 0 ? 1 : 0)},${count}`;
  return `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`;
}

/** Drops the lines that both texts start and end with, apart from the context. Most of a large file is such lines. */
function withoutCommonEnds(before: string, after: string) {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  let tail = 0;
  while (head + tail < shorter && before[before.length - 1 - tail] === after[after.length - 1 - tail]) tail++;

  // Each side moves out to the end of its own line, and then over the lines of context.
  let lineEndBefore = head;
  let end = before.length - tail;
  for (let line = 0; line <= CONTEXT_LINES; line++) {
    lineEndBefore = lineEndBefore > 0 ? before.lastIndexOf("\n", lineEndBefore - 1) : -1;
    end = before.indexOf("\n", end) + 1 || before.length;
  }
  const start = lineEndBefore + 1;
  const droppedAtEnd = before.length - end;
  return {
    skippedLines: countNewlines(Buffer.from(before.slice(0, start))),
    oldText: before.slice(start, end),
    newText: after.slice(start, after.length - droppedAtEnd),
  };
}
