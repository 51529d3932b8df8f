import { basename, isAbsolute } from "node:path";
import { type Literal, occurrences, termsOf } from "../literals.ts";

/** A word of a literal that the request does not have: the model chose it, or worked it out. */
export interface Addition {
  word: string;
  isNumber: boolean;
  literal: Literal;
}

export function additions(literals: Literal[], request: string): Addition[] {
  const given = new Set(termsOf(request));
  return literals
    .filter(({ text, input }) => input?.default === undefined || text !== String(input.default))
    .flatMap((literal) => termsOf(literal.text).map((word) => ({ word, isNumber: /^\d/.test(word), literal })))
    .filter(({ word }) => !given.has(word));
}

/** A cap on how many results there are, which follows from no date or name. */
export const isCap = ({ literal, isNumber }: Addition): boolean =>
  isNumber && /^(limit|count|n|top|lines|max(_?results)?|(per_?)?page(_?size)?)$/i.test(literal.name ?? "");

const DISTANCE = /^-?(\d+) ?([a-z])[a-z]*( ago)?$/;
const ARRANGING_ARGUMENT = /^((sort|order)(_?by)?|direction|measure|format|method|status|state)$/i;
const ARRANGING_CALL = /^(slice|toFixed|join|split|sum|avg|\w+By|addTime|startOf)$/;

/** Says how results are picked, ordered or labelled, which does not follow from whom or what they are about. */
export function isArrangement(addition: Addition): boolean {
  const { text, kind, name = "", callee = "" } = addition.literal;
  if (kind === "text") return /^(?=.* )\p{Lu}?[\p{Ll}\s:,.()#-]+$/u.test(text);
  const isDistance = text.endsWith(" ago") && DISTANCE.test(text);
  return isCap(addition) || isDistance || ARRANGING_CALL.test(callee) || ARRANGING_ARGUMENT.test(name);
}

export const CALENDAR_NAME =
  /\b((mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|may|june|july|august|september|october|november|december)\b/i;

const DATE = /\d{4}[-/]\d\d?([-/]\d\d?)?|\d\d?[./]\d\d?[./]\d{4}/g;
const YEAR_OR_EPOCH = /^((19|20)\d\d(\d{4})?|1\d{9}(\d{3})?)$/;
const FIXED_POINT =
  /\b(this (morning|afternoon|evening|week|month|quarter|year)|weekend|noon|midnight|christmas|easter)\b/i;
const MOVING_POINT =
  /\b(now|today|tonight|yesterday|tomorrow|ago|current|(last|next|past) (\S+ )?(hour|day|week|month|quarter|year)s?)\b/i;

const ABOUT_TIME = /date|time|day|month|year|modified|_at\b/i;
const READS_CLOCK = /\b(now|today|Date)\(\)/;

/** Whether something relative in the request, such as "yesterday", was worked out and written down as it was then. */
export function freezesTime(literals: Literal[], request: string): boolean {
  if (literals.some(({ text }) => text.match(DATE)?.some((date) => !request.includes(date)))) return true;
  const fixed = FIXED_POINT.test(request) || CALENDAR_NAME.test(request);
  const moving = MOVING_POINT.test(request);
  // "Yesterday" is always one day ago, but "Monday" is not always five, even in "5 commits since Monday".
  const isWorkedOut = ({ text }: Literal) => {
    const [, count, unit] = DISTANCE.exec(text) ?? [];
    return count !== undefined && !new RegExp(`\\b${count} ?${unit}`, "i").test(request);
  };
  if (fixed && literals.some(isWorkedOut)) return true;
  return additions(literals, request).some((addition) => {
    const { word, isNumber, literal } = addition;
    if (isCap(addition)) return false;
    if (!isNumber) return CALENDAR_NAME.test(word);
    const { expression } = literal;
    const isDated = expression && ABOUT_TIME.test(expression) && !READS_CLOCK.test(expression);
    const distance =
      (expression && (!isDated || literal.callee === "slice")) || /\bago\b|^-?\d+ ?[a-z]+$/.test(literal.text);
    return YEAR_OR_EPOCH.test(word) || (fixed ? word !== "0" : moving && !distance);
  });
}

/** Whether "here" was written down as the folder's name, or as a path that was worked out from it. */
export const freezesFolder = (literals: Literal[], request: string, cwd: string): boolean =>
  literals.some(({ text, input }) => input?.format === "path" && isAbsolute(text) && !request.includes(text)) ||
  [cwd, basename(cwd)].some(
    (name) => !occurrences(name, request) && literals.some(({ text }) => occurrences(name, text) > 0),
  );
