import { isStopWord, namespaceTerm, stem, termsOf, wordsOf } from "./terms.ts";

/** Past these, more text only makes a search slower. */
const MAX_LENGTH = 4000;
const MAX_CLAUSES = 12;

/** What each kind of word counts for, relative to a plain word. */
const WEIGHTS = {
  stopWord: 0.1,
  filler: 0.3,
  number: 0.3,
  properName: 0.8,
  quoted: 0.6,
  inLiteral: 0.05,
  kindOfLiteral: 0.7,
  lookup: 0.4,
  edit: 1,
  joined: 0.4,
  namespace: 0.4,
};

const EXTENSIONS =
  "txt|md|csv|tsv|jsonl?|ya?ml|toml|xml|html?|pdf|docx?|xlsx?|pptx?|log|zip|tar|gz|png|jpe?g|gif|svg|mp[34]|wav|[jt]sx?|py|sh";

/** Kinds of value in a request. That a value is a URL says more about the wanted tool than the words in the URL do. */
const LITERALS = [
  { pattern: /^(https?:\/\/|www\.)./i, kind: "url" },
  { pattern: /^[^@]+@[^@.]+\../, kind: "email" },
  { pattern: new RegExp(`.\\.(${EXTENSIONS})$`, "i"), kind: "file" },
  { pattern: /^(~|\.\.?)?\/|^[a-z]:\\|\/$/i, kind: "path" },
];

/** Words that turn up in any request, whatever it asks for. */
const FILLER_WORDS = new Set(
  `able additionally all assist assistance called finally first get give help interested kindly know lastly let like named need needs
  next one provide providing specific specifically show tell try trying use using want wants wondering`.split(/\s+/),
);

/** Changes of one field. Most APIs have no operation of such a name, and make the change by editing the record. */
const KINDS_OF_EDIT = /^(close|reopen|rename|retitle|(re|un)?assign|mark|resolve|reschedule|postpone|(de)?activate)$/i;

/** A quoted text, a run without spaces, or a mark that ends a clause. */
const TOKENS = /(?<!\w)(?:"[^"]{1,200}"|'[^']{1,200}'(?!\w)|`[^`]{1,200}`|“[^”]{1,200}”)|[^\s，。；、]+|[\n，。；、]/g;
const CLAUSE_BREAK = /^(and|then|also|plus|afterwards?|[\n，。；、])$/i;

export interface SearchWord {
  term: string;
  weight: number;
  /** As it was typed, if it is a plain word that may be misspelt or have synonyms. */
  typed?: string;
}

export interface SearchClause {
  text: string;
  words: SearchWord[];
}

const weighted = (text: string, weight: number): SearchWord[] => termsOf(text).map((term) => ({ term, weight }));

function plainWords(text: string, scale: number): SearchWord[] {
  return wordsOf(text).flatMap((typed): SearchWord[] => {
    const term = stem(typed);
    if (isStopWord(typed)) return [{ term: typed === "my" ? "me" : term, weight: WEIGHTS.stopWord }];
    const namespace = { term: namespaceTerm(typed), weight: WEIGHTS.namespace };
    if (/^\d+$/.test(typed)) return [{ term, weight: WEIGHTS.number }, namespace];
    return [{ term, weight: scale * (FILLER_WORDS.has(typed) ? WEIGHTS.filler : 1), typed }, namespace];
  });
}

/** "hacker news" may be written `hackernews`. */
function joinedWords(previous: string, token: string): SearchWord[] {
  const words = [...wordsOf(previous).slice(-1), ...wordsOf(token)];
  return words.slice(1).flatMap((word, at) => {
    const first = words[at] as string;
    if (isStopWord(first)) return [];
    return [
      { term: stem(first + word), weight: WEIGHTS.joined },
      { term: namespaceTerm(first + word), weight: 2 * WEIGHTS.namespace },
    ];
  });
}

const tokensOf = (request: string): string[] => request.slice(0, MAX_LENGTH).match(TOKENS) ?? [];
const isQuoted = (token: string) => /^["'`“]/.test(token);
const unwrapped = (token: string) => token.replace(/^["'`“(]+/, "").replace(/["'`”).,;:?!]{1,4}$/, "");

/** The files, paths, addresses and quoted texts in a request. */
export const valuesIn = (request: string): { value: string; kind: string }[] =>
  tokensOf(request).flatMap((token) => {
    const value = unwrapped(token);
    const kind = LITERALS.find(({ pattern }) => pattern.test(value))?.kind ?? (isQuoted(token) && "quoted");
    return kind ? { value, kind } : [];
  });

function readToken(token: string, previous: string): SearchWord[] {
  const bare = unwrapped(token);
  for (const { pattern, kind } of LITERALS) {
    const match = pattern.exec(bare);
    if (!match) continue;
    return [
      ...weighted(bare, WEIGHTS.inLiteral),
      ...weighted(`${kind} ${kind === "file" ? match[1] : ""}`, WEIGHTS.kindOfLiteral),
    ];
  }
  // A name usually has to be looked up before anything can be done with it.
  const lookup = previous === "" ? [] : weighted("search", WEIGHTS.lookup);
  if (isQuoted(token)) return [...weighted(bare, WEIGHTS.quoted), ...lookup];
  if (/^(called|named|titled)$/i.test(previous)) return weighted(bare, WEIGHTS.inLiteral);
  const isName = previous !== "" && /^[A-Z][a-z]/.test(bare);
  return [
    ...plainWords(bare, isName ? WEIGHTS.properName : 1),
    ...joinedWords(previous, bare),
    ...(isName ? lookup : []),
    ...(previous === "" && KINDS_OF_EDIT.test(bare) ? plainWords("edit update", WEIGHTS.edit) : []),
  ];
}

/** A request as its clauses, each of which may want a tool of its own. */
export function readRequest(request: string): SearchClause[] {
  const clauses: SearchClause[] = [];
  let previous = "";
  for (const token of tokensOf(request)) {
    if (CLAUSE_BREAK.test(token)) {
      previous = "";
      continue;
    }
    if (previous === "" && clauses.length < MAX_CLAUSES) clauses.push({ text: "", words: [] });
    const clause = clauses.at(-1) as SearchClause;
    clause.text = `${clause.text} ${token}`.trim();
    clause.words.push(...readToken(token, previous));
    previous = /[.,;?!]$/.test(token) ? "" : token;
  }
  return clauses;
}
