import { isFields, toJson, type Value } from "../core/value.ts";

const MOST_NAMED = 5;

/** The values that an output holds, by their places, such as `[0].author.name`. Null and empty text are nothing. */
function leaves(value: Value, path = ""): [string, Value][] {
  if (Array.isArray(value)) return value.flatMap((item, at) => leaves(item, `${path}[${at}]`));
  if (isFields(value)) return Object.entries(value).flatMap(([name, field]) => leaves(field, `${path}.${name}`));
  return value === null || value === "" ? [] : [[path || "the output", value]];
}

const kindOf = (path: string): string => path.replace(/\[\d+\]/g, "[]");

const listed = (verb: string, paths: string[]): string | undefined =>
  paths.length > 0 ? `${verb} ${[...new Set(paths.map(kindOf))].slice(0, MOST_NAMED).join(", ")}` : undefined;

/**
 * What a new version of a capability loses or alters. The old one ran before it and again after it, so that a value
 * which changes by itself, such as a time, is not held against it.
 */
export function regression(before: Value, again: Value, candidate: Value): string | undefined {
  const [first, second, offered] = [leaves(before), new Map(leaves(again)), new Map(leaves(candidate))];
  const kinds = new Set([...offered.keys()].map(kindOf));
  const lost = first.filter(([path]) => !kinds.has(kindOf(path)));
  const altered = first.filter(
    ([path, value]) => second.get(path) === value && toJson(offered.get(path) ?? null) !== toJson(value),
  );
  return (
    listed(
      "lost",
      lost.map(([path]) => path),
    ) ??
    listed(
      "altered",
      altered.map(([path]) => path),
    )
  );
}
