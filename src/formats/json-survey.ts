// Goes through JSON before it is parsed, for the two things that the parser would not tell: that the value will not fit
// in memory, and that an object repeats a key, of which only the last would be kept.

import { checkMemory } from "./memory.ts";

/** About what V8 takes for each of these, with the work of storing the result. */
const BYTES = {
  container: 72,
  /** A place in a list or an object. */
  place: 16,
  /** However small a value is, it takes this much while its list is stored and loaded again. */
  leastForValue: 40,
  text: 24,
  /** An object with a key that no other has gets a description of its own. */
  newKey: 240,
  numberAsKey: 160,
  /** A number such as 1.0 keeps its spelling. */
  spelling: 200,
};

export interface RepeatedKey {
  name: string;
  offset: number;
}

/** The offset just after the text that opens at `start`. */
function endOfText(json: string, start: number): number {
  let at = start + 1;
  while (at < json.length && json[at] !== '"') at += json[at] === "\\" ? 2 : 1;
  return at + 1;
}

/** An escape can spell a key in another way. The text may not be JSON at all, which the parser will say. */
function nameOf(quoted: string): string {
  try {
    return quoted.includes("\\") ? JSON.parse(quoted) : quoted.slice(1, -1);
  } catch {
    return quoted;
  }
}

/** Throws if the value would be too large. Gives the first key that is repeated within an object. */
export function surveyJson(json: string): RepeatedKey | undefined {
  /** The offsets of the lists and objects that are open. */
  const open: number[] = [];
  /** For each depth, the offset of the object in which each key was last seen. */
  const seen: Map<string, number>[] = [];
  const number = /-?\d[\d.eE+-]*/y;
  let repeated: RepeatedKey | undefined;
  let bytes = 0;
  let values = 0;
  let textStart = 0;
  let textEnd = 0;
  for (let at = 0; at < json.length; at++) {
    const character = json[at] as string;
    if (character === '"') {
      textStart = at;
      textEnd = endOfText(json, at);
      at = textEnd - 1;
      bytes += BYTES.text + textEnd - textStart;
    } else if (character === ":") {
      const name = nameOf(json.slice(textStart, textEnd));
      const object = open.at(-1) ?? 0;
      const keys = seen[open.length] ?? new Map<string, number>();
      seen[open.length] = keys;
      const lastObject = keys.get(name);
      keys.set(name, object);
      if (lastObject === object) repeated ??= { name, offset: textStart };
      // Objects share the text of a key.
      bytes += lastObject === undefined ? BYTES.newKey : textStart - textEnd - BYTES.text;
      if (/^\d+$/.test(name)) bytes += BYTES.numberAsKey;
      textStart = textEnd;
    } else if (character === "{" || character === "[") {
      open.push(at);
      bytes += BYTES.container + BYTES.place;
    } else if (character === "}" || character === "]") {
      open.pop();
    } else if (character === "," || (character === "\n" && open.length === 0)) {
      bytes += BYTES.place;
      values++;
    } else if (character === "-" || (character >= "0" && character <= "9")) {
      number.lastIndex = at;
      const [literal = character] = number.exec(json) ?? [];
      at += literal.length - 1;
      if (/[.eE]|^-0|.{10}/.test(literal)) bytes += String(Number(literal)) === literal ? BYTES.place : BYTES.spelling;
    }
    checkMemory(Math.max(bytes, values * BYTES.leastForValue), "values");
  }
  return repeated;
}
