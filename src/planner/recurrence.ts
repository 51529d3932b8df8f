// Tells a request to do something regularly from one that is only about days, as "the total for every day" is.

const PERIOD =
  "(?:other |\\d+ |few )?(?:minute|hour|day|weekday|workday|weekend|morning|afternoon|evening|night|week|month|(?:mon|tues|wednes|thurs|fri|satur|sun)day)s?";
const EVERY = `(?:(?:every|each) ${PERIOD}|once an? ${PERIOD}|on weekdays)(?!['’\\w])`;
const ADVERB = "(?:hourly|daily|nightly|weekly|monthly)";

const RECURRENCES = [
  `^(?:please )?(?:${EVERY}|${ADVERB},)`,
  `\\b(?:${EVERY}|${ADVERB}) at (?:\\d|noon|midnight)`,
  `(?<!\\b(?:for|of|in|from|on|per|by|to|with|and|show|list|count) )\\bevery ${PERIOD}[.!]?$`,
].map((source) => new RegExp(source, "i"));

/** It knows only the plainest English forms. A model tells the others. */
export function asksForRecurrence(request: string): boolean {
  const unquoted = request.replace(/"[^"]*"|“[^”]*”|(?<!\w)'[^']*'/g, '""').trim();
  // "Every minute until it is up" is one run that waits.
  return !/\buntil\b/i.test(unquoted) && RECURRENCES.some((pattern) => pattern.test(unquoted));
}
