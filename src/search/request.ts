import { isStopWord, namespaceTerm, stem, termsOf, wordsOf } from "./terms.ts";

/** Past these, more text only makes a search slower. */
const MAX_LENGTH = 4000;
const MAX_CLAUSES = 12;

/** Beside a plain word, which counts 1. */
const WEIGHTS = {
  stopWord: 0.1,
  framing: 0.3,
  number: 0.3,
  properName: 0.8,
  quoted: 0.6,
  inLiteral: 0.05,
  kindOfLiteral: 0.7,
  lookup: 0.4,
  joined: 0.4,
  namespace: 0.4,
};

const EXTENSIONS =
  "txt|md|csv|tsv|jsonl?|ya?ml|toml|xml|html?|pdf|docx?|xlsx?|pptx?|log|zip|tar|gz|png|jpe?g|gif|svg|mp[34]|wav|[jt]sx?|py|sh";

/** Values in a request. What they are says more about the tool that is wanted than the words in them do. */
const LITERALS = [
  { pattern: /^(https?:\/\/|www\.)./i, kind: "url" },
  { pattern: /^[^@]+@[^@.]+\../, kind: "email" },
  { pattern: new RegExp(`.\\.(${EXTENSIONS})$`, "i"), kind: "file" },
  { pattern: /^(~|\.\.?)?\/|^[a-z]:\\|\/$/i, kind: "path" },
];

/** Words that frame a request whatever it asks for. */
const FRAMING = new Set(
  `able additionally all assist assistance called finally first get give help interested kindly know lastly let like named need needs
  next one provide providing specific specifically show tell try trying use using want wants wondering`.split(/\s+/),
);

const PIECES = /(?<!\w)(?:"[^"]{1,200}"|'[^']{1,200}'(?!\w)|`[^`]{1,200}`|“[^”]{1,200}”)|[^\s，。；、]+|[\n，。；、]/g;
const JOINERS = /^(and|then|also|plus|afterwards?|[\n，。；、])$/i;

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
    return [{ term, weight: scale * (FRAMING.has(typed) ? WEIGHTS.framing : 1), typed }, namespace];
  });
}

/** "hacker news" may be written `hackernews`. */
function joinedWords(before: string, piece: string): SearchWord[] {
  const words = [...wordsOf(before).slice(-1), ...wordsOf(piece)];
  return words.slice(1).flatMap((word, at) => {
    const first = words[at] as string;
    if (isStopWord(first)) return [];
    return [
      { term: stem(first + word), weight: WEIGHTS.joined },
      { term: namespaceTerm(first + word), weight: 2 * WEIGHTS.namespace },
    ];
  });
}

const piecesOf = (request: string): string[] => request.slice(0, MAX_LENGTH).match(PIECES) ?? [];
const isQuoted = (piece: string) => /^["'`“]/.test(piece);
const unwrapped = (piece: string) => piece.replace(/^["'`“(]+/, "").replace(/["'`”).,;:?!]{1,4}$/, "");

/** The files, paths, addresses and quoted texts in a request. */
export const valuesIn = (request: string): { value: string; kind: string }[] =>
  piecesOf(request).flatMap((piece) => {
    const value = unwrapped(piece);
    const kind = LITERALS.find(({ pattern }) => pattern.test(value))?.kind ?? (isQuoted(piece) && "quoted");
    return kind ? { value, kind } : [];
  });

function readPiece(piece: string, before: string): SearchWord[] {
  const bare = unwrapped(piece);
  for (const { pattern, kind } of LITERALS) {
    const match = pattern.exec(bare);
    if (!match) continue;
    return [
      ...weighted(bare, WEIGHTS.inLiteral),
      ...weighted(`${kind} ${kind === "file" ? match[1] : ""}`, WEIGHTS.kindOfLiteral),
    ];
  }
  // A name usually has to be looked up before anything can be done with it.
  const lookup = before === "" ? [] : weighted("search", WEIGHTS.lookup);
  if (isQuoted(piece)) return [...weighted(bare, WEIGHTS.quoted), ...lookup];
  if (/^(called|named|titled)$/i.test(before)) return weighted(bare, WEIGHTS.inLiteral);
  const isName = before !== "" && /^[A-Z][a-z]/.test(bare);
  return [
    ...plainWords(bare, isName ? WEIGHTS.properName : 1),
    ...joinedWords(before, bare),
    ...(isName ? lookup : []),
  ];
}

/** A request as its clauses, each of which may want a tool of its own. */
export function readRequest(request: string): SearchClause[] {
  const clauses: SearchClause[] = [];
  let before = "";
  for (const piece of piecesOf(request)) {
    if (JOINERS.test(piece)) {
      before = "";
      continue;
    }
    if (before === "" && clauses.length < MAX_CLAUSES) clauses.push({ text: "", words: [] });
    const clause = clauses.at(-1) as SearchClause;
    clause.text = `${clause.text} ${piece}`.trim();
    clause.words.push(...readPiece(piece, before));
    before = /[.,;?!]$/.test(piece) ? "" : piece;
  }
  return clauses;
}
