// JSON that comes out as it went in. The native parser and writer do the work, and this adds what they lose: the digits
// of large integers, the spelling of other numbers, and the order of keys that are whole numbers.

import { holdsWritten, isReordered, isWritten, namesOf, setLayout, setSpelling, spellingOf } from "./written.ts";

export function parseNumber(digits: string): number | bigint {
  const number = Number(digits);
  return Number.isSafeInteger(number) || !/^-?\d+$/.test(digits) ? number : BigInt(digits);
}

const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;
const NUMBER_AS_KEY = /"\d+"\s*:/;
/** A number that is not a short integer. It may also match inside a text, which only costs time. */
const UNUSUAL_NUMBER = /(?:^|[\s:,[])(-?\d+[.eE][\d.eE+-]*|-?\d{16,}|-0)(?=\s*(?:[,\]}]|$))/g;

/** A number that is too large for JavaScript, such as 1e400, is held as text. */
function valueOfNumber(literal: string): number | bigint | string {
  const number = parseNumber(literal);
  return typeof number === "number" && !Number.isFinite(number) ? literal : number;
}

function nativeParserLoses(text: string): boolean {
  for (const [, literal = ""] of text.matchAll(UNUSUAL_NUMBER)) {
    const value = valueOfNumber(literal);
    if (typeof value !== "number" || String(value) !== literal) return true;
  }
  return NUMBER_AS_KEY.test(text);
}

/** Where the text that opens at `start` has its closing quote. */
function closingQuote(json: string, start: number): number {
  for (let quote = json.indexOf('"', start + 1); ; quote = json.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (json[quote - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return quote;
  }
}

/** A list or an object that `restoreLosses` is inside, and the item or field that it has reached there. */
interface Place {
  holder: Record<string, unknown>;
  key: string | number;
  /** An object's keys so far. A list has none. */
  names?: string[];
}

function restoreNumber({ holder, key }: Place, literal: string): void {
  const parsed = holder[key];
  // If a key is repeated, only its last value was kept.
  const isKept = (typeof parsed === "number" || typeof parsed === "bigint") && Number(parsed) === Number(literal);
  if (!isKept) return;
  const value = valueOfNumber(literal);
  holder[key] = value;
  if (typeof value === "string" || String(value) !== literal) setSpelling(holder, key, literal);
}

function restoreOrder({ holder, names }: Place): void {
  if (!names?.some((name) => /^\d+$/.test(name))) return;
  const distinct = [...new Set(names)];
  if (isReordered(holder, distinct)) setLayout(holder, { names: distinct });
}

/** Goes through valid JSON beside the value that the native parser made of it, and puts back what that lost. */
function restoreLosses(json: string, parsed: unknown): unknown {
  const root = { value: parsed };
  const outer: Place[] = [];
  let place: Place = { holder: root, key: "value" };
  let expectsKey = false;
  const tokens = /[{}[\],"]|-?\d[\d.eE+-]*/g;
  for (let match = tokens.exec(json); match; match = tokens.exec(json)) {
    const [token] = match;
    if (token === '"') {
      tokens.lastIndex = closingQuote(json, match.index) + 1;
      if (!expectsKey) continue;
      const quoted = json.slice(match.index, tokens.lastIndex);
      const name: string = quoted.includes("\\") ? JSON.parse(quoted) : quoted.slice(1, -1);
      place.key = name;
      place.names?.push(name);
      expectsKey = false;
    } else if (token === ",") {
      if (place.names) expectsKey = true;
      else place.key = Number(place.key) + 1;
    } else if (token === "{" || token === "[") {
      const inner = Object.hasOwn(place.holder, place.key) ? place.holder[place.key] : undefined;
      const holder = typeof inner === "object" && inner !== null ? (inner as Place["holder"]) : {};
      outer.push(place);
      expectsKey = token === "{";
      place = { holder, key: 0, names: expectsKey ? [] : undefined };
    } else if (token === "}" || token === "]") {
      restoreOrder(place);
      place = outer.pop() ?? place;
      expectsKey = false;
    } else {
      restoreNumber(place, token);
    }
  }
  return root.value;
}

export function readJson(text: string): unknown {
  const parsed = JSON.parse(text);
  return nativeParserLoses(text) ? restoreLosses(text, parsed) : parsed;
}

/** The spelling of a field or an item, if JSON can hold it. It cannot hold a table's `1.234,5`. */
export function numberLiteralOf(holder: object, key: string | number): string | undefined {
  const text = spellingOf(holder, key);
  if (text === undefined || !JSON_NUMBER.test(text)) return undefined;
  return Object.is(valueOfNumber(text), (holder as Record<string, unknown>)[key]) ? text : undefined;
}

const isPlainScalar = (value: unknown): boolean =>
  value === null || (typeof value !== "object" && typeof value !== "bigint");

/** `margin` is the line break and indentation of the line that the value starts on, or nothing for compact JSON. */
function writeExactly(value: unknown, indent: string, margin: string): string | undefined {
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const holder = value as Record<string, unknown>;
  if (typeof holder.toJSON === "function") return writeExactly(holder.toJSON(), indent, margin);

  // Most of a table's rows have nothing that the native writer would lose, and it is several times faster.
  if (!isWritten(holder) && Object.values(holder).every(isPlainScalar)) {
    const json = JSON.stringify(holder, null, indent);
    return indent ? json.replaceAll("\n", margin) : json;
  }
  const inner = margin + indent;
  const write = (key: string | number) => numberLiteralOf(holder, key) ?? writeExactly(holder[key], indent, inner);
  const enclose = (open: string, parts: string[], close: string) =>
    parts.length === 0 ? open + close : [open, inner, parts.join(`,${inner}`), margin, close].join("");
  if (Array.isArray(value)) {
    const items = Array.from(value, (_, index) => write(index) ?? "null");
    return enclose("[", items, "]");
  }
  const fields: string[] = [];
  for (const name of namesOf(holder)) {
    const json = write(name);
    if (json !== undefined) fields.push(`${JSON.stringify(name)}:${indent && " "}${json}`);
  }
  return enclose("{", fields, "}");
}

export function toJson(value: unknown, indent = 0): string {
  try {
    if (!holdsWritten(value)) return JSON.stringify(value, null, indent) ?? "null";
  } catch (error) {
    // The native writer refuses bigints with a TypeError.
    if ((error as Error).name !== "TypeError") throw error;
  }
  const spaces = " ".repeat(Math.min(Math.max(indent, 0), 10));
  return writeExactly(value, spaces, spaces && "\n") ?? "null";
}
