import { own, type Value } from "../../core/value.ts";
import { type Budget, MAX_ITEMS } from "../budget.ts";
import { ANY, BOOLEAN, INTEGER, listOf, orNull, TEXT } from "../variants.ts";
import { define, type FunctionEntry, type Table } from "./entry.ts";
import { type Match, Pattern } from "./pattern.ts";

/** Where `match` and `search` are given text, JavaScript reads it as a regular expression. */
const asPattern = (pattern: string | Pattern, budget: Budget): Pattern =>
  typeof pattern === "string" ? new Pattern(pattern, "", budget) : pattern;

function occurrences(text: string, part: string, all: boolean, budget: Budget): Match[] {
  const found: Match[] = [];
  for (let start = text.indexOf(part); start >= 0 && (all || found.length === 0); ) {
    budget.spend(12);
    found.push({ start, end: start + part.length, groups: [part] });
    start = start === text.length ? -1 : text.indexOf(part, start + Math.max(part.length, 1));
  }
  return found;
}

/** Fills in `$&`, `$1`, `$<name>` and `$$`. */
function expand(replacement: string, { groups }: Match, pattern: Pattern, budget: Budget): string {
  return replacement.replace(
    /\$(?:([$&])|(\d\d?)|<(\w+)>)/g,
    (written, sign?: string, number?: string, name?: string) => {
      if (sign === "$") return "$";
      if (sign === "&") return budget.text(groups[0] ?? "");
      // `$0` names no group, and stays as it was written.
      const index = name ? own(pattern.names, name) : Number(number) || undefined;
      return index === undefined || index >= groups.length ? written : budget.text(groups[index] ?? "");
    },
  );
}

const replaceFunction = (all: boolean): FunctionEntry =>
  define(
    ["text", "pattern", "replacement"],
    TEXT,
    ({ budget }, text, pattern, replacement) => {
      const plain = typeof pattern === "string";
      const parts: Value[] = [];
      let at = 0;
      const matches = plain ? occurrences(text, pattern, all, budget) : pattern.matches(text, all || pattern.global);
      for (const match of matches) {
        parts.push(text.slice(at, match.start));
        if (typeof replacement === "function") parts.push(replacement(...match.groups, match.start));
        else parts.push(plain ? replacement : expand(budget.text(replacement), match, pattern, budget));
        at = match.end;
      }
      return budget.join([...parts, text.slice(at)]);
    },
    () => [TEXT, ANY],
  );

function split(text: string, pattern: Pattern): Value[] {
  const parts: Value[] = [];
  let at = 0;
  for (const { start, end, groups } of pattern.matches(text, true)) {
    if (text === "") return [];
    if (end === at || start === text.length) continue;
    parts.push(text.slice(at, start), ...groups.slice(1));
    at = end;
  }
  return [...parts, text.slice(at)];
}

const GROUPS = listOf(orNull(TEXT));

export const searches: Table = {
  split: define(["text", "pattern", "number?"], listOf(TEXT), ({ budget }, text, separator, limit) => {
    if (separator === "") budget.items(text.length);
    // Splitting stops one item past the limit on lists, which is enough for the result to be refused.
    const parts = typeof separator === "string" ? text.split(separator, MAX_ITEMS + 1) : split(text, separator);
    return parts.slice(0, limit);
  }),
  replace: replaceFunction(false),
  replaceAll: replaceFunction(true),
  test: define(["regex", "text"], BOOLEAN, (_, pattern, text) => pattern.matches(text, false).length > 0),
  search: define(
    ["text", "pattern"],
    INTEGER,
    ({ budget }, text, pattern) => asPattern(pattern, budget).matches(text, false)[0]?.start ?? -1,
  ),
  match: define(["text", "pattern"], orNull(GROUPS), ({ budget }, text, given) => {
    const pattern = asPattern(given, budget);
    const found = pattern.matches(text, pattern.global);
    return pattern.global && found.length > 0 ? found.map(({ groups }) => groups[0] ?? null) : found[0]?.groups;
  }),
  matchAll: define(["text", "pattern"], listOf(GROUPS), ({ budget }, text, pattern) =>
    asPattern(pattern, budget)
      .matches(text, true)
      .map(({ groups }) => groups),
  ),
};
