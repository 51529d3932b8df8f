// Finds the place in a value that a key such as `server.port`, `steps[0].name` or `labels["a.b"]` names. A dot may also be
// part of a name, as in `editor.fontSize`, so the value itself decides, and a key that it leaves open is refused.

import { tryParseJson } from "../core/coerce.ts";
import { type Fields, isFields, type Value } from "../core/value.ts";
import { layoutOf } from "../core/written.ts";
import { refusal } from "./csv-rows.ts";

/** The names of fields and the positions in lists that lead to a place. */
export type Path = (string | number)[];

interface Segment {
  name: string;
  /** A bare segment can be one name with its bare neighbours. */
  form: "bare" | "quoted" | "index";
}

/** The part of a path that exists, the value there, and the segments that are left. */
interface Reading {
  found: Path;
  value: Value;
  rest: Segment[];
}

const SEGMENT = /\.?\[(?:(-?\d+)|("(?:[^"\\]|\\.)*")|'([^']*)')\]|(?:^|\.)(?:("(?:[^"\\]|\\.)*")|([^.[]+))/gy;

function segmentsOf(key: string): Segment[] {
  const matches = [...key.matchAll(SEGMENT)];
  if (matches.map(([text]) => text).join("") !== key) {
    throw refusal(`${key} is not a key`, 'Write it as server.port, steps[0].name or labels["a.b"].');
  }
  return matches.map(([, index, inBrackets, inSingleQuotes, inQuotes = inBrackets, bare]): Segment => {
    if (index !== undefined) return { name: index, form: "index" };
    if (bare !== undefined) return { name: bare, form: "bare" };
    return { name: inSingleQuotes ?? String(tryParseJson(inQuotes as string) ?? inQuotes), form: "quoted" };
  });
}

/** A path as one would write it. */
export const showPath = (path: Path): string =>
  path
    .map((key) => (typeof key === "string" && /^[^.["]+$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`))
    .join("")
    .replace(/^\./, "");

function indexIn(list: Value[], { name, form }: Segment): number | undefined {
  if (form === "quoted" || !/^-?\d+$/.test(name)) return undefined;
  return Number(name) < 0 ? list.length + Number(name) : Number(name);
}

/** The names that the next segments can stand for, with the number of segments that each takes. */
function* namesFrom(segments: Segment[]): Generator<[name: string, count: number]> {
  const names = segments.map(({ name }) => name);
  for (let count = 1; count <= segments.length; count++) {
    if (count > 1 && segments.slice(0, count).some(({ form }) => form !== "bare")) return;
    yield [names.slice(0, count).join("."), count];
  }
}

function readingsOf(reading: Reading): Reading[] {
  const { found, value, rest } = reading;
  if (rest[0] === undefined || typeof value !== "object" || value === null) return [reading];
  const steps = Array.isArray(value) ? [[indexIn(value, rest[0]) ?? -1, 1] as const] : [...namesFrom(rest)];
  const deeper = steps
    .filter(([key]) => Object.hasOwn(value, key))
    .flatMap(([key, count]) =>
      readingsOf({ found: [...found, key], value: (value as Fields)[key] as Value, rest: rest.slice(count) }),
    );
  return deeper.length > 0 ? deeper : [reading];
}

function refuseTwo(key: string, paths: Path[]): never {
  const inBrackets = paths.map((path) => path.map((name) => `[${JSON.stringify(name)}]`).join(""));
  throw refusal(`The key ${key} could be ${inBrackets.join(" or ")}`, "Give the key in one of those forms.");
}

/** The rest of a path that has to be added, where that has one reading. */
function missingPath(key: string, { found, value, rest }: Reading): Path {
  const [next, ...later] = rest;
  if (!next) return [];
  const place = found.length > 0 ? showPath(found) : "The file";
  const toKey = ({ name, form }: Segment) => {
    if (form !== "index" || name === "0") return form === "index" ? 0 : name;
    throw refusal(
      `The key ${key} names item ${name} of a list that is not there`,
      "Set the whole list, or its item 0.",
    );
  };
  if (Array.isArray(value)) {
    if (indexIn(value, next) === value.length) return [value.length, ...later.map(toKey)];
    const items = layoutOf(value)?.isDocument ? "documents" : "items";
    throw refusal(
      `${place} is a list of ${value.length} ${items}, and has no ${next.name}`,
      `Name one by its position from 0, as in ${showPath([...found, 0, ...(indexIn(value, next) === undefined ? rest : later).map(({ name }) => name)])}.`,
    );
  }
  if (value !== null && !isFields(value)) {
    throw refusal(
      `${place} is a single value, so it has no ${next.name}`,
      "Check the key, or set that value as a whole.",
    );
  }
  const nested = rest.map(toKey);
  const [flatName, count] = [...namesFrom(rest)].at(-1) as [string, number];
  const hasDottedNames = Object.keys(value ?? {}).some((name) => name.includes("."));
  const mayBeOneName = count > 1 && (hasDottedNames || flatName.includes("/"));
  if (mayBeOneName)
    refuseTwo(key, [
      [...found, ...nested],
      [...found, flatName, ...nested.slice(count)],
    ]);
  return nested;
}

/** `found` leads to the value `present`. If the key is not there yet, `missing` is the rest of the way. */
export function findKey(root: Value, key: string): { found: Path; present: Value; missing: Path } {
  const readings = readingsOf({ found: [], value: root, rest: segmentsOf(key) });
  const leastLeft = Math.min(...readings.map(({ rest }) => rest.length));
  const best = readings.filter(({ rest }) => rest.length === leastLeft);
  const paths = best.map(({ found, rest }) => [...found, ...rest.map(({ name }) => name)]);
  if (best.length > 1) refuseTwo(key, paths);
  const reading = best[0] as Reading;
  return { found: reading.found, present: reading.value, missing: missingPath(key, reading) };
}

export const valueAt = (root: Value, path: Path): Value | undefined =>
  path.reduce<Value | undefined>((value, key) => (value as Fields | null | undefined)?.[key], root);

/** A copy of a value, with another at the path. What is missing on the way is made. */
export function withValueAt(root: Value | undefined, [key, ...rest]: Path, value: Value): Value {
  if (key === undefined) return value;
  const holder = (root ?? (typeof key === "number" ? [] : {})) as Fields;
  const inner = withValueAt(Object.hasOwn(holder, key) ? holder[key] : undefined, rest, value);
  return Array.isArray(holder) ? holder.toSpliced(key as number, 1, inner) : { ...holder, [key]: inner };
}
