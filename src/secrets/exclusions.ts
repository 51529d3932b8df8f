// A request can mention a credential file in order to forbid it, as in "do not read .env".

const EXCLUDING_WORDS = `not no none never nor neither nothing cannot dont except\\w* exclu\\w+ without w/o leav\\w+ left
  ignor\\w+ skip\\w* omit\\w* avoid\\w* instead rather than but besides apart aside minus bar barring sans unless alone
  untouched unread off forbid\\w* prohibit\\w* away out confidential`;
const EXCLUSION = new RegExp(
  `n['’]t\\b|(?<![\\w./-])(${EXCLUDING_WORDS.split(/\s+/).join("|")})(?![\\w/]|\\.\\w)`,
  "i",
);

/**
 * Whether a request rules anything out. It cannot be told for certain what, so such a request gives no consent to
 * read any credential file, and the person is asked.
 */
export const rulesSomethingOut = (request: string): boolean => EXCLUSION.test(request);
