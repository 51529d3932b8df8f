// Puts a request's new values into the plan that was drafted for its old ones.

import { extname } from "node:path";
import { parseNumber, toJson } from "../../core/value.ts";
import type { Lookup } from "../../plan/capability.ts";
import { definitionOf, type Plan, type PlanDefinition } from "../../plan/plan.ts";
import type { WorkingFolder } from "../folder.ts";
import { type Literal, mapLeaves, occurrences, standalone, termsOf } from "../literals.ts";
import { additions, isArrangement, isLimit } from "./derived-values.ts";
import type { Swap } from "./request-words.ts";

/** Arguments that take text as it is, so that no punctuation in it needs escaping. */
const PROSE = /^(message|content|text|title|subject|description|comment|note)$/;

/** The pattern of a text's letters, digits and punctuation: both A-1 and BC-22 give `a-9`. */
const outline = (text: string) => text.replace(/\p{L}+/gu, "a").replace(/\d+/g, "9");

export function swapped(text: string, swaps: Swap[]): string {
  const values = new Map(swaps.map(({ from, to }) => [from, to]));
  return values.size > 0 ? text.replace(standalone([...values.keys()]), (from) => values.get(from) ?? from) : text;
}

/**
 * A word can change what is asked: "commits by Ann" filters, and "commits by Date" sorts. So it counts as a value only
 * if the input is known to take it, as one of its choices or as an author of the repository.
 */
function isKnownValue({ kind, input }: Literal, value: string, folder: WorkingFolder): boolean {
  if (kind !== "value") return false;
  return input?.format === "author" ? folder.hasAuthor(value) : Boolean(input?.enum?.includes(value));
}

/** Whether a new number, code or quoted text can stand wherever the old one stood, and is the same kind of thing. */
function isAlike({ kind, from, to }: Swap, places: Literal[]): boolean {
  if (!to) return false;
  const isWholeValue = places.every((place) => place.text === from && place.kind !== "text");
  const isProse = isWholeValue && places.every((place) => place.kind === "value" && PROSE.test(place.name ?? ""));
  if (kind === "quoted" && isProse) return !/[\\$]/.test(from + to);

  // The model might have escaped or encoded punctuation that the old value lacked.
  const punctuation = to.match(isWholeValue ? /[^\p{L}\p{N} ,/_-]/gu : /[^\w-]/g) ?? [];
  if (/["'`\\$]/.test(from + to) || punctuation.some((mark) => !from.includes(mark))) return false;

  if (kind === "number") {
    const gainsFraction = to.includes(".") && !from.includes(".");
    // Models write 0 and 1 for reasons of their own, such as an index, and `slice(-0)` is not "the last 0".
    return Number(from) > 1 && Number(to) > 0 && !gainsFraction;
  }
  if (kind === "code") {
    const isFile = /^\.[a-z]\w*$/i.test(extname(from)) && !/[*@:]/.test(from);
    return isFile ? extname(from) === extname(to) : outline(from) === outline(to);
  }
  return true;
}

/** Whether the plan holds something that the model may have worked out from the old value. */
function hasDerivedLiteral({ kind, from, to }: Swap, literals: Literal[], request: string): boolean {
  const oldValue = standalone([from]);
  const restOfRequest = request.replace(oldValue, " ");
  const unexplained = literals
    .filter(({ text }) => !occurrences(text, restOfRequest))
    .map((literal) => ({ ...literal, text: literal.text.replace(oldValue, "") }));

  // The "sales" of sales.csv may live on in sales.json.
  const lostTerms = termsOf(from).filter((term) => !termsOf(to).includes(term));
  if (unexplained.some(({ text }) => termsOf(text).some((term) => lostTerms.includes(term)))) return true;

  const added = additions(unexplained, request).filter(({ word }) => word !== "0");
  if (kind === "number") return added.some(({ isNumber }) => isNumber);
  return !added.every(kind === "word" ? isLimit : isArrangement);
}

/** The plan for the new values, if each has a clear place in it and nothing else in the plan depends on the old one. */
export function substitute(
  plan: Plan,
  literals: Literal[],
  swaps: Swap[],
  lookup: Lookup,
  folder: WorkingFolder,
): PlanDefinition | undefined {
  // The description tells of the old values.
  const { description, ...definition } = definitionOf(plan);
  const { request = "" } = plan;
  const written = toJson(definition);

  const isSafe = (swap: Swap): boolean => {
    const { kind, from, to } = swap;
    // A value that is given twice must change in both places, and in the same way.
    const timesSwapped = swaps.filter((other) => other.from === from && other.to === to).length;
    if (!from || occurrences(from, request, "i") !== timesSwapped) return false;
    // It must not also stand where it cannot be replaced, as in a step's id or in another letter case.
    const places = literals.flatMap((literal) => Array<Literal>(occurrences(from, literal.text)).fill(literal));
    if (places.length === 0 || places.length !== occurrences(from, written, "i")) return false;
    if (kind === "number" && places.length !== timesSwapped) return false;
    if (hasDerivedLiteral(swap, literals, request)) return false;
    if (kind !== "word") return isAlike(swap, places);
    return places.every((place) => isKnownValue(place, swapped(place.text, swaps), folder));
  };
  if (!swaps.every(isSafe)) return undefined;
  return mapLeaves(definition, lookup, (leaf) =>
    typeof leaf === "string" ? swapped(leaf, swaps) : parseNumber(swapped(String(leaf), swaps)),
  );
}

/**
 * Whether each text that the plan copied from the old request is in the new one, letter for letter. Elsewhere spacing,
 * the first capital and a closing full stop make no difference, but in copied text they do.
 */
export function keepsCopiedTexts(literals: Literal[], swaps: Swap[], before: string, now: string): boolean {
  const copied = literals.filter(
    ({ text, kind, input }) => kind === "value" && !input?.enum && occurrences(text, before),
  );
  return copied.every(({ text }) => now.includes(swapped(text, swaps)));
}
