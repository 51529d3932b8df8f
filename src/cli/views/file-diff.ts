import { color } from "./text.ts";
import { wrapped } from "./wrap.ts";

const TINTS: Record<string, (text: string) => string> = {
  "+": color.green,
  "-": color.red,
  "@": color.dim,
  "\\": color.dim,
};

/** A diff's lines without its heading, which only repeats the file's name. */
function hunkLines(diff: string): string[] {
  const lines = diff.replace(/\n$/, "").split("\n");
  const firstHunk = lines.findIndex((line) => line.startsWith("@@"));
  const hunks = lines.slice(Math.max(0, firstHunk));
  // Carriage returns are noise if every line has one. Otherwise they may be the very change.
  const isAllCrLf = hunks.every((line) => /^[@\\]/.test(line) || line.endsWith("\r"));
  return isAllCrLf ? hunks.map((line) => line.replace(/\r$/, "")) : hunks;
}

/** A unified diff as coloured rows. Each has a bar before it, so that no content can pose as a line of ours. */
export function* diffRows(diff: string, indent: string): Generator<string> {
  const margin = `${indent}${color.dim("│")} `;
  const nextMargin = `${indent}${color.dim("┊")}  `;
  for (const line of hunkLines(diff)) {
    yield* wrapped(line.replaceAll("\t", "    "), { margin, nextMargin, tint: TINTS[line.charAt(0)] });
  }
}
