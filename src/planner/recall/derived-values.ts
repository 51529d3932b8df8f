// Finds what a model worked out and wrote into a plan, such as a date for "yesterday". It would be wrong another time.

import { basename, isAbsolute } from "node:path";
import { type Literal, occurrences, termsOf } from "../literals.ts";
import { CALENDAR_NAME, FIXED_POINT, MOVING_POINT, workedOutMoments } from "../relative-time.ts";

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

const LIMIT_ARGUMENT = /^(limit|count|n|top|lines|max(_?results)?|(per_?)?page(_?size)?)$/i;

/** A limit on how many results there are. No date or name decides it. */
export const isLimit = ({ literal, isNumber }: Addition): boolean =>
  isNumber && LIMIT_ARGUMENT.test(literal.name ?? "");

/** A length of time, such as `-7d` or `5 days ago`. It captures the number and the unit's first letter. */
const DURATION = /^-?(\d+) ?([a-z])[a-z]*( ago)?$/;
const ARRANGING_ARGUMENT = /^((sort|order)(_?by)?|direction|measure|format|method|status|state)$/i;
const ARRANGING_CALL = /^(slice|toFixed|join|split|sum|avg|\w+By|addTime|startOf)$/;
/** Ordinary words around an expression, such as "Found " and " orders". */
const LABEL = /^(?=.* )\p{Lu}?[\p{Ll}\s:,.()#-]+$/u;

/** Whether it only says how results are picked, ordered or labelled, which does not depend on what they are about. */
export function isArrangement(addition: Addition): boolean {
  const { text, kind, name = "", callee = "" } = addition.literal;
  if (kind === "text") return LABEL.test(text);
  const isTimeAgo = text.endsWith(" ago") && DURATION.test(text);
  return isLimit(addition) || isTimeAgo || ARRANGING_CALL.test(callee) || ARRANGING_ARGUMENT.test(name);
}

const YEAR_OR_EPOCH = /^((19|20)\d\d(\d{4})?|1\d{9}(\d{3})?)$/;
const SHORT_CALENDAR_NAME = /^(mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)$/;
const ABOUT_TIME = /date|time|day|month|year|modified|_at\b/i;
const READS_CLOCK = /\b(now|today|Date)\(\)/;

/** Whether a literal's number is counted from the moment of the run, or has nothing to do with time. */
function movesWithTime({ text, expression, callee }: Literal): boolean {
  if (/\bago\b|^-?\d+ ?[a-z]+$/.test(text)) return true;
  if (expression === undefined) return false;
  return callee === "slice" || READS_CLOCK.test(expression) || !ABOUT_TIME.test(expression);
}

/** Whether the plan holds the time at which it was drafted, or something that was worked out from that time. */
export function freezesTime(literals: Literal[], request: string): boolean {
  if (literals.some((literal) => workedOutMoments(literal, request).length > 0)) return true;

  // "Yesterday" is always one day ago, but "Monday" is not always five, even in "5 commits since Monday".
  const namesFixedPoint = FIXED_POINT.test(request) || CALENDAR_NAME.test(request);
  const isWorkedOutDuration = ({ text }: Literal) => {
    const [, count, unit] = DURATION.exec(text) ?? [];
    return count !== undefined && !new RegExp(`\\b${count} ?${unit}`, "i").test(request);
  };
  if (namesFixedPoint && literals.some(isWorkedOutDuration)) return true;

  return additions(literals, request).some((addition) => {
    const { word, isNumber, literal } = addition;
    if (isLimit(addition)) return false;
    if (!isNumber) return CALENDAR_NAME.test(word) || SHORT_CALENDAR_NAME.test(word);
    if (YEAR_OR_EPOCH.test(word)) return true;
    return namesFixedPoint ? word !== "0" : MOVING_POINT.test(request) && !movesWithTime(literal);
  });
}

/**
 * Whether the plan's own wording holds a number that the request does not. In text that is written or sent, that may
 * be a time stamp or a serial number, in any format and any language.
 */
export const holdsOwnNumber = (literals: Literal[], request: string): boolean =>
  additions(literals, request).some(
    ({ word, isNumber, literal }) =>
      isNumber && literal.kind !== "constant" && literal.text !== word && !DURATION.test(literal.text),
  );

/** Whether "here" was written down as the folder's name, or as a path that was worked out from it. */
export function freezesFolder(literals: Literal[], request: string, cwd: string): boolean {
  const isWorkedOutPath = ({ text, input }: Literal) =>
    input?.format === "path" && isAbsolute(text) && !request.includes(text);
  const isWrittenUnasked = (name: string) =>
    !occurrences(name, request) && literals.some(({ text }) => occurrences(name, text) > 0);
  return literals.some(isWorkedOutPath) || [cwd, basename(cwd)].some(isWrittenUnasked);
}
