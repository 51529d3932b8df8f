import { isFields, toJson, type Value } from "../core/value.ts";

const MAX_LISTED = 5;

/** The values that an output holds, by their places, such as `[0].author.name`. Null and empty text are left out. */
function leaves(value: Value, path = ""): [string, Value][] {
  if (Array.isArray(value)) return value.flatMap((item, at) => leaves(item, `${path}[${at}]`));
  if (isFields(value)) return Object.entries(value).flatMap(([name, field]) => leaves(field, `${path}.${name}`));
  return value === null || value === "" ? [] : [[path || "the output", value]];
}

const withoutPositions = (path: string): string => path.replace(/\[\d+\]/g, "[]");

function describeLeaves(verb: string, found: [string, Value][]): string | undefined {
  const fields = [...new Set(found.map(([path]) => withoutPositions(path)))];
  return fields.length > 0 ? `${verb} ${fields.slice(0, MAX_LISTED).join(", ")}` : undefined;
}

/**
 * What a new version of a capability loses or alters. The old one ran before it and again after it, so that a value
 * which changes by itself, such as a time, is not held against it.
 */
export function regression(before: Value, again: Value, candidate: Value): string | undefined {
  const first = leaves(before);
  const second = new Map(leaves(again));
  const offered = new Map(leaves(candidate));
  const offeredFields = new Set([...offered.keys()].map(withoutPositions));
  const lost = first.filter(([path]) => !offeredFields.has(withoutPositions(path)));
  const altered = first.filter(
    ([path, value]) => second.get(path) === value && toJson(offered.get(path) ?? null) !== toJson(value),
  );
  return describeLeaves("lost", lost) ?? describeLeaves("altered", altered);
}
