// JSON as it is found in files: with comments, as in tsconfig.json, or with one value on each line.

import stripJsonComments from "strip-json-comments";
import { CallFailure } from "../core/call-failure.ts";
import { messageOf } from "../core/errors.ts";
import { parseJson, type Value } from "../core/value.ts";
import { type RepeatedKey, surveyJson } from "./json-survey.ts";

/** Taking comments out takes many times the text's memory. Files that people comment are far smaller than this. */
const MOST_COMMENTED_CHARACTERS = 4e6;

function lineAt(text: string, offset: number): number {
  const lineEnd = /\r\n?|\n/g;
  let line = 1;
  while (lineEnd.test(text) && lineEnd.lastIndex <= offset) line++;
  return line;
}

function refuseRepeated(repeated: RepeatedKey | undefined, text: string): void {
  if (!repeated) return;
  const problem = `line ${lineAt(text, repeated.offset)}: The key ${JSON.stringify(repeated.name)} is repeated.`;
  throw new CallFailure(problem, { suggestion: "Keep one of the two." });
}

function parseLines(text: string): Value[] {
  const values: Value[] = [];
  for (const { 0: line, index } of text.matchAll(/\S[^\r\n]*/g)) {
    try {
      values.push(parseJson(line));
    } catch (error) {
      throw new Error(`line ${lineAt(text, index)}: ${messageOf(error)}`);
    }
  }
  return values;
}

export function parseJsonLines(text: string): Value[] {
  const repeated = surveyJson(text);
  const values = parseLines(text);
  refuseRepeated(repeated, text);
  return values;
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
  const line = lineAt(text, Number(position));
  return new Error(`line ${line}: ${messageOf(error).replace(found, "")}`);
}

function withoutComments(text: string, notify: (notice: string) => void): string {
  if (text.length > MOST_COMMENTED_CHARACTERS) return text;
  if (stripJsonComments(text) !== text) notify("Passed over the comments.");
  return stripJsonComments(text, { trailingCommas: true });
}

function parseOneValue(text: string): Value {
  const repeated = surveyJson(text);
  const value = parseJson(text);
  refuseRepeated(repeated, text);
  return value;
}

export function parseJsonFile(text: string, notify: (notice: string) => void): Value {
  try {
    return parseOneValue(text);
  } catch (error) {
    // It may still be JSON with comments, or JSON lines.
    if (error instanceof CallFailure) throw error;
  }
  const bare = withoutComments(text, notify);
  if (bare.trim() === "") throw new Error("it is empty.");
  if (startsAsLines(bare)) return parseJsonLines(bare);
  try {
    return parseOneValue(bare);
  } catch (error) {
    throw error instanceof CallFailure ? error : locate(error, bare);
  }
}
