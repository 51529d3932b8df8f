// The values that can stand in a chore's wordings. Each reader gives nothing for words that are no such value.

import { own } from "../../../core/value.ts";
import { EXTENSIONS, FILE_KINDS } from "../lexicon.ts";
import { isPathLike } from "../paths.ts";
import type { ParseContext } from "../reading.ts";
import { isCodeLike } from "../text-values.ts";
import { isCommon, numberOf, type Token, textOf, wordsOf } from "../tokens.ts";
import { sizeOf } from "../values.ts";

const WILDCARD = /[*?[{]/;
const PLAIN_NAME = /^[^*?[\]{}\\/]+$/;

type Words = [Token, ...Token[]];

const matching = (pattern: RegExp, text: string): string | undefined => (pattern.test(text) ? text : undefined);

/** A word that the request means as it stands, since it is quoted or is no everyday word. */
const literal = (word: Token): string | undefined => (word.quoted || !isCommon(word) ? word.text : undefined);

function extension([word]: Words, { folder }: ParseContext): string | undefined {
  const [, star, written] = /^(\*?)\.([a-z\d]\w*(?:\.\w+)?)$/i.exec(word.text) ?? [];
  // ".gitignore files" and ".DS_Store files" have that whole name, which *.gitignore matches too.
  if (written) return star || folder.kindOf(word.text) !== "folder" ? written : undefined;
  return own(FILE_KINDS, word.lower) ?? (EXTENSIONS.has(word.lower) ? word.lower : undefined);
}

/** The items of "a, b or c", which has lost its commas. Without "and" or "or", "python log files" are no list. */
function itemsOf(words: Words): Token[] {
  if (words.length === 1) return words;
  return words.length > 2 && /^(and|or)$/.test(words.at(-2)?.lower ?? "") ? words.toSpliced(-2, 1) : [];
}

/** One extension, or several as in ".jpg, .gif or .png". */
function extensions(words: Words, parsing: ParseContext): { extension: string; isKind: boolean } | undefined {
  const found = itemsOf(words).map((word) => extension([word], parsing));
  const [first] = found;
  if (first === undefined || found.includes(undefined)) return undefined;
  const isKind = words.every(({ text }) => !text.includes("."));
  return { extension: found.length > 1 ? `{${found.join().replace(/[{}]/g, "")}}` : first, isKind };
}

/** Several names or patterns, as in "a.out and *.o". */
function names(words: Words, parsing: ParseContext): string | undefined {
  const items = itemsOf(words);
  const isName = ({ text, quoted }: Token) => /^[\w*][\w .*-]*$/.test(text) && (quoted || /[.*]/.test(text));
  if (items.length < 2 || !items.every(isName) || extensions(words, parsing)) return undefined;
  return `{${items.map(({ text }) => text).join()}}`;
}

/** A folder that is there. One outside the working folder cannot be looked at, so it is known by its form. */
function folder([{ text }]: Words, parsing: ParseContext): string | undefined {
  const kind = parsing.folder.kindOf(text);
  const isOutside = !kind && /^(~|\.\.)?\//.test(`${text}/`) && !/[*?]|\w\.\w+$/.test(text) && text !== "";
  return (kind === "folder" && text !== "") || isOutside ? text : undefined;
}

/** For each slot, the most words that it takes, and how to read them. */
export const SLOTS = {
  folder: { most: 1, read: folder },
  archive: { most: 1, read: ([{ text }]: Words) => matching(/^[^*?]+\.(zip|tar|tar\.gz|tgz)$/, text) },
  extensions: { most: 6, read: extensions },
  names: { most: 6, read: names },
  /** An extension where the wording says that it is one. */
  ending: { most: 1, read: ([word]: Words) => /^(?:\*?\.)?(\w+(?:\.\w+)?)$/.exec(literal(word) ?? "")?.[1] },
  pattern: { most: 1, read: ([{ text }]: Words) => (WILDCARD.test(text) ? matching(/^[^/]+$/, text) : undefined) },
  /** A pattern for files of one type, as a shell takes it: *.log or logs/app-*.log. */
  shellPattern: {
    most: 1,
    read: ([{ text }]: Words) => matching(/^([\w./-]+\/)?(\*\.\w+|[\w.-]+\*[\w-]*\.\w+)$/, text),
  },
  /** A name, or a part of one, with no wildcard. */
  name: { most: 1, read: ([word]: Words) => matching(PLAIN_NAME, literal(word) ?? "") },
  /** A name that quotes or an extension show to be one. */
  evidentName: {
    most: 1,
    read: ([{ text, quoted }]: Words) => (quoted || isPathLike(text) ? matching(PLAIN_NAME, text) : undefined),
  },
  quoted: { most: 1, read: ([{ text, quoted }]: Words) => (quoted ? text : undefined) },
  newText: { most: 1, read: ([{ text, quoted }]: Words) => (quoted ? text : undefined) },
  /** Text to look for. With a wildcard it may be a pattern, and is not taken. */
  text: {
    most: 1,
    read: ([word]: Words) =>
      word.quoted || (isCodeLike(word.text) && !isPathLike(word.text)) ? matching(/^[^*^$\\]+$/, word.text) : undefined,
  },
  /** Text to look for, after "the word". */
  word: { most: 1, read: ([word]: Words) => matching(/^[^*^$\\]+$/, literal(word) ?? "") },
  count: {
    most: 1,
    read([word]: Words) {
      const number = numberOf(word) ?? 0;
      return Number.isInteger(number) && number > 0 && number <= 1000 ? number : undefined;
    },
  },
  size: { most: 2, read: (words: Words) => sizeOf(textOf(words)) },
  otherSize: { most: 2, read: (words: Words) => sizeOf(textOf(words)) },
  time: { most: 9, read: (words: Words, { readPeriod }: ParseContext) => readPeriod(words) },
  /** A time that needs no verb before it: "older than 30 days", "more than a week old". */
  age: {
    most: 6,
    read: (words: Words, { readPeriod }: ParseContext) =>
      /^(older|newer) | old$/i.test(textOf(words)) ? readPeriod(words) : undefined,
  },
  /** "30 days", as the time that lies further back than that. */
  span: {
    most: 2,
    read: (words: Words, { readPeriod }: ParseContext) => readPeriod([...wordsOf("older than"), ...words]),
  },
  mode: { most: 1, read: ([{ text }]: Words) => matching(/^[0-7]{3,4}$/, text) },
  algorithm: {
    most: 1,
    read: ([{ lower }]: Words) => /^(md5|sha1|sha256|sha512)(sums?)?$/.exec(lower.replace("-", ""))?.[1],
  },
  unit: { most: 1, read: ([{ lower }]: Words) => matching(/^(line|word|character)s$/, lower.replace(/s?$/, "s")) },
};

export type SlotName = keyof typeof SLOTS;
export type SlotValues = { [Name in SlotName]: NonNullable<ReturnType<(typeof SLOTS)[Name]["read"]>> };
