// What the editors of JSON and YAML share. They replace one span of a file's text, and never print the rest again.

import type { Value } from "../core/value.ts";
import type { Path } from "./key-path.ts";

/** The value to be set. It is a field, so that a number such as 1.50 can have its spelling. */
export type NewValue = { value: Value };

export interface Editor {
  value: Value;
  /** The text with another value at a path that exists, or at a new key or position of an object or list that does. */
  edit(path: Path, newValue: NewValue): string;
}

export const splice = (text: string, start: number, end: number, added: string): string =>
  text.slice(0, start) + added + text.slice(end);

/** What is on an offset's line before it. */
export function lineBefore(text: string, offset: number): string {
  const before = text.slice(0, offset);
  const start = before.lastIndexOf("\n") + 1;
  return before.slice(start).split("\r").at(-1) as string;
}

export const indentationAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(lineBefore(text, offset))?.[0] ?? "";

/** Where an offset's line ends. */
export const endOfLine = (text: string, offset: number): number => offset + text.slice(offset).search(/[\r\n]|$/);

/** Lines as they go on at an offset: with the line end that the file has there, and each but the first indented. */
export function continuedAt(text: string, offset: number, indentation: string, lines: string): string {
  const lineEnds = /\r\n?|\n/;
  const lineEnd = (lineEnds.exec(text.slice(offset)) ?? lineEnds.exec(text))?.[0] ?? "\n";
  return lines.replace(/\n(?!\n)/g, `\n${indentation}`).replaceAll("\n", lineEnd);
}

/** The offsets of the last item between two brackets. */
export interface LastItem {
  start: number;
  end: number;
}

/** Adds an item after the last one between brackets: on a line of its own if that has one, and below its comment. */
export function addAfter(text: string, { start, end }: LastItem, print: (hasOwnLine: boolean) => string): string {
  const restOfLine = text.slice(end, endOfLine(text, end));
  if (lineBefore(text, start).trim() !== "") {
    const isCompact = !/[,:] /.test(text.slice(Math.max(0, start - 2), end)) && /[,:]/.test(text.slice(start - 1, end));
    return splice(text, end, end, `,${isCompact ? "" : " "}${print(false)}`);
  }
  const line = continuedAt(text, end, indentationAt(text, start), `\n${print(true)}`);
  const [onlyTrivia, comma] = /^\s*(,)?\s*(?:\/\/.*|#.*|\/\*(?:(?!\*\/).)*\*\/\s*)?$/.exec(restOfLine) ?? [];
  if (onlyTrivia === undefined) return splice(text, end, end, `,${line}`);
  return splice(text, end, end + restOfLine.length, comma ? `${restOfLine}${line},` : `,${restOfLine}${line}`);
}
