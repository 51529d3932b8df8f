// JSON as it is found in files: with comments, as in tsconfig.json, or with one value on each line.

import stripJsonComments from "strip-json-comments";
import { messageOf } from "../core/errors.ts";
import { parseJson, type Value } from "../core/value.ts";

export function parseJsonLines(text: string): Value[] {
  return text.split(/\r\n?|\n/).flatMap((line, index) => {
    try {
      return line.trim() ? [parseJson(line)] : [];
    } catch (error) {
      throw new Error(`line ${index + 1}: ${messageOf(error)}`);
    }
  });
}

/** Whether the first line is a whole value, and more follows it. */
function startsAsLines(text: string): boolean {
  const [, firstLine] = /^([^\r\n]+)[\r\n]\s*\S/.exec(text.trimStart()) ?? [];
  try {
    return firstLine !== undefined && parseJson(firstLine) !== undefined;
  } catch {
    return false;
  }
}

/** The parser's message, with a line in place of its count of characters. */
function locate(error: unknown, text: string): Error {
  const [found, position] = / (?:in JSON )?at position (\d+).*/.exec(messageOf(error)) ?? [];
  if (!found) return new Error(messageOf(error).replace(/\s+/g, " "));
  const line = text.slice(0, Number(position)).split("\n").length;
  return new Error(`line ${line}: ${messageOf(error).replace(found, "")}`);
}

export function parseJsonFile(text: string, notify: (notice: string) => void): Value {
  try {
    return parseJson(text);
  } catch {
    // It may still be JSON with comments, or JSON lines.
  }
  const hasComments = stripJsonComments(text) !== text;
  const bare = stripJsonComments(text, { trailingCommas: true });
  if (hasComments) notify("Passed over the comments.");
  if (bare.trim() === "") throw new Error("it is empty.");
  if (startsAsLines(bare)) return parseJsonLines(bare);
  try {
    return parseJson(bare);
  } catch (error) {
    throw locate(error, bare);
  }
}
