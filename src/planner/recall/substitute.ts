import { existsSync } from "node:fs";
import { extname } from "node:path";
import { parseNumber, toJson } from "../../core/value.ts";
import { expandPath } from "../../home/paths.ts";
import type { Lookup } from "../../plan/capability.ts";
import { definitionOf, type Plan } from "../../plan/plan.ts";
import { type Literal, mapLeaves, occurrences, renameSteps, standalone, termsOf } from "../literals.ts";
import { additions, isArrangement, isCap } from "./derived-values.ts";
import { NOT_A_NAME, type Swap } from "./request-words.ts";

/** Arguments that take text as it is, so that no mark in it needs escaping. */
const PROSE = /^(message|content|text|title|subject|description|comment|note)$/;

const outline = (text: string) => text.replace(/\p{L}+/gu, "a").replace(/\d+/g, "9");

/** Whether the new value can stand wherever the old one stood, and mean the same kind of thing. */
function isAlike({ kind, from, to }: Swap, sites: Literal[], cwd: string): boolean {
  const whole = sites.every((site) => site.text === from && site.kind !== "text");
  const isProse = whole && sites.every((site) => site.kind === "value" && PROSE.test(site.name ?? ""));
  if (kind === "quoted" && isProse) return to !== "" && !/[\\$]/.test(from + to);
  // A mark that the old value lacked might have been escaped or encoded.
  const marks = to.match(whole ? /[^\p{L}\p{N} ,/_-]/gu : /[^\w-]/g) ?? [];
  if (!to || /["'`\\$]/.test(from + to) || marks.some((mark) => !from.includes(mark))) return false;
  // Models write 0 and 1 for reasons of their own, such as an index, and `slice(-0)` is not "the last 0".
  if (kind === "number") return Number(from) > 1 && Number(to) > 0 && from.includes(".") >= to.includes(".");
  if (kind === "code") {
    const isFile = /^\.[a-z]\w*$/i.test(extname(from)) && !/[*@:]/.test(from);
    return isFile ? extname(from) === extname(to) : outline(from) === outline(to);
  }
  // Any other word could be "everyone" or "here", so it must be known to be a value.
  const isKnown = ({ input }: Literal) =>
    input?.enum?.includes(to) || (input?.format === "path" && existsSync(expandPath(to, cwd)) && !NOT_A_NAME.test(to));
  return kind !== "plain" || (whole && sites.every(isKnown));
}

/** Whether the plan holds something that the model may have worked out from this value. */
function couldFollow({ kind, from, to }: Swap, literals: Literal[], request: string): boolean {
  const rest = literals
    .filter(({ text }) => !occurrences(text, request.replace(standalone([from]), " ")))
    .map((literal) => ({ ...literal, text: literal.text.replace(standalone([from]), "") }));
  // The "sales" of sales.csv may live on in sales.json.
  const lost = termsOf(from).filter((term) => !termsOf(to).includes(term));
  if (rest.some(({ text }) => termsOf(text).some((term) => lost.includes(term)))) return true;
  const isFree = kind === "plain" ? isCap : isArrangement;
  return additions(rest, request).some(
    (addition) => addition.word !== "0" && (kind === "number" ? addition.isNumber : !isFree(addition)),
  );
}

/** The plan for the new values, if each has its plain place and nothing else in the plan could follow from it. */
export function substitute(plan: Plan, literals: Literal[], swaps: Swap[], lookup: Lookup, cwd: string) {
  // Models name steps after values, as in `ann_commits`.
  const inId = (text: string) => text.toLowerCase().replace(/\W+/g, "_");
  const idSwaps = swaps.map((swap) => ({ ...swap, from: inId(swap.from), to: inId(swap.to) }));
  const { description, ...definition } = renameSteps(definitionOf(plan), lookup, (id) => swapped(id, idSwaps));
  const { request = "" } = plan;
  const written = toJson(definition);
  for (const swap of swaps) {
    const { kind, from, to } = swap;
    // A value that is given twice must change in both places, and in the same way.
    const times = swaps.filter((other) => other.from === from && other.to === to).length;
    if (!from || occurrences(from, request, "i") !== times) return undefined;
    const sites = literals.flatMap((literal) => Array(occurrences(from, literal.text)).fill(literal));
    if (sites.length === 0 || sites.length !== occurrences(from, written, "i")) return undefined;
    if (kind === "number" && sites.length !== times) return undefined;
    if (couldFollow(swap, literals, request) || !isAlike(swap, sites, cwd)) return undefined;
  }
  return mapLeaves(definition, lookup, (leaf) =>
    typeof leaf === "string" ? swapped(leaf, swaps) : parseNumber(swapped(String(leaf), swaps)),
  );
}

function swapped(text: string, swaps: Swap[]): string {
  const values = new Map(swaps.map(({ from, to }) => [from, to]));
  return values.size > 0 ? text.replace(standalone([...values.keys()]), (from) => values.get(from) ?? from) : text;
}

/** Spacing, a capital and a closing mark do count in what the plan took from the request letter for letter. */
export const copiesHold = (literals: Literal[], swaps: Swap[], before: string, now: string): boolean =>
  literals.every(
    ({ text, kind, input }) =>
      kind !== "value" || input?.enum || !occurrences(text, before) || now.includes(swapped(text, swaps)),
  );
