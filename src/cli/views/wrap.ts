// A terminal starts the rest of a long line at its left edge, where a file's name or content could pose as a line of
// ours. So text from outside is broken into rows here, and each row gets our own margin.

import stringWidth from "fast-string-width";
import { color, oneLine } from "./text.ts";

const NARROWEST_ROW = 10;
const PLAIN_ASCII = /^[ -~]*$/;

// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with Escape, and must stay whole.
const COLOUR_OR_CHARACTER = /\x1b\[[\d;]*m|./gsu;
// biome-ignore lint/suspicious/noControlCharactersInRegex: the bars of a margin are coloured.
const MARGIN = /^(?: |(?:\x1b\[2m)?[│┊](?:\x1b\[22m)?)*/;

const screenWidth = (): number => process.stderr.columns || process.stdout.columns || Number.POSITIVE_INFINITY;

/** Breaks a line into rows of at most `width` cells, after a space unless that would leave a row mostly empty. */
function* rowsOf(line: string, width: number): Generator<string> {
  const isAscii = PLAIN_ASCII.test(line);
  if (width === Number.POSITIVE_INFINITY || (isAscii && line.length <= width)) return yield line;
  let row = "";
  let used = 0;
  for (const [character] of line.matchAll(COLOUR_OR_CHARACTER)) {
    const cells = isAscii ? 1 : stringWidth(character);
    if (used + cells > width) {
      const afterSpace = row.lastIndexOf(" ") + 1;
      const end = afterSpace > row.length / 3 ? afterSpace : row.length;
      yield row.slice(0, end);
      row = row.slice(end);
      used = stringWidth(row);
    }
    row += character;
    used += cells;
  }
  yield row;
}

interface Layout {
  /** What stands before the first row. Later rows get as much room, ending in a bar. */
  margin: string;
  /** In place of that bar and the room before it. */
  nextMargin?: string;
  tint?: (row: string) => string;
}

/** One line of text from outside, as safe rows that fit the terminal. They are made as they are read. */
export function* wrapped(text: string, { margin, nextMargin, tint = String }: Layout): Generator<string> {
  const marginWidth = stringWidth(margin);
  const continued = nextMargin ?? `${" ".repeat(Math.max(0, marginWidth - 2))}${color.dim("┊")} `;
  const room = screenWidth() - Math.max(marginWidth, stringWidth(continued));
  let before = margin;
  for (const row of rowsOf(oneLine(text), Math.max(NARROWEST_ROW, room))) {
    yield before + tint(row);
    before = continued;
  }
}

/** Breaks the long lines of a view that is already safe and coloured. The rest of each stays inside its margin. */
export function fitToScreen(view: string): string {
  const rows = view.split("\n").flatMap((line) => {
    if (stringWidth(line) <= screenWidth()) return line;
    const margin = MARGIN.exec(line)?.[0] ?? "";
    const continued = margin ? `${margin}${color.dim("┊")} ` : "  ";
    const room = Math.max(NARROWEST_ROW, screenWidth() - stringWidth(continued));
    return [...rowsOf(line.slice(margin.length), room)].map((row, at) => (at === 0 ? margin : continued) + row);
  });
  return rows.join("\n");
}
