import { basename, parse } from "node:path";
import { own, toText, type Value } from "../../expression/value.ts";
import { isRequired } from "../../plan/capability.ts";
import { inputsOfKind, isCap, isPerson, kindOf, typesOf } from "./inputs.ts";
import { EXTENSIONS, FILE_KINDS, PREPOSITIONS, RESERVED, VAGUE_VERBS } from "./lexicon.ts";
import type { Slot } from "./phrasings.ts";
import { type Attempt, COSTS, type Link } from "./reading.ts";
import { writeMoment } from "./time.ts";
import { isCommon, numberOf, type Token, textOf, tokenize, toToken, wordsOfName } from "./tokens.ts";

/** A value that starts at some token. */
export interface Found {
  value: Value;
  /** In place of the value, when another step gives it. */
  link?: Link;
  length: number;
  cost?: number;
  /** Its form shows what it is, so it needs no word beside it to say so. */
  isEvident?: boolean;
  /** A plain word, which only its place makes a value. */
  isGuess?: boolean;
}

export interface Place extends Attempt {
  slot: Slot;
  at: number;
  token: Token;
}

const URL_LIKE = /^https?:\/\/\S+$/i;
const HOST_LIKE = /^(localhost|www\.[\w.-]+|\d+(\.\d+){3}|[\w.-]+\.(com|org|net|io|dev))(:\d+)?(\/\S*)?$/i;
const PATH_LIKE = /^(\.{1,2}|~|.*\/.*|.*\.[a-z]\w{0,9})$/i;
/** Such as s3://bucket or ann@host:/tmp. */
const ELSEWHERE = /^[\w@.-]{2,}:/;
const isPathLike = (text: string): boolean => PATH_LIKE.test(text) && !ELSEWHERE.test(text) && !/[*?]/.test(text);
const REVISION_LIKE =
  /^(main|master|develop|dev|trunk|HEAD([~^]\d*)*|v\d[\w.-]*|(?=.*\d)[\da-f]{7,40}|[a-z][\w-]*[/-][\w/-]+(\.\d+)*)$/;
const one = (value: Value, more: Partial<Found> = {}): Found[] => [{ value, length: 1, ...more }];

/** "Copy docs to docs2" and "rename docs to guides" give a name, but "to S3" and "a.txt to uppercase" do not. */
function isNewName({ token, tokens, at, scene }: Place): boolean {
  const sources = tokens.slice(0, at).filter(({ text }) => isPathLike(text) || scene.folder.kindOf(text));
  const isRenamed = tokens.some(({ lower }) => lower === "rename");
  return sources.some(({ text }) => {
    const { name, ext } = parse(text);
    return (name.length > 1 && token.text.includes(name)) || (isRenamed && !ext);
  });
}

function path(place: Place): Found[] {
  const { token, tokens, at, slot, grammar, depth } = place;
  const { folder } = place.scene;
  const wanted = slot.input.kind;
  if (token.concept === "here")
    return wanted === "file" || !grammar.isRead ? [] : one(".", { isEvident: true, cost: COSTS.modifier });
  const [before, after] = [tokens[at - 1], tokens[at + 1]];
  const noun = [after, before].find((word) => /^(file|folder)$/.test(word?.concept ?? "") && !word?.ending)?.concept;
  const isEvident =
    (token.quoted && ((isRequired(slot.input) && !depth) || !grammar.isRead || !!folder.kindOf(token.text))) ||
    (isPathLike(token.text) && (!HOST_LIKE.test(token.text) || !!folder.kindOf(token.text)));
  // A new name needs a sign: "called drafts", "to drafts-2". "The parent folder" only describes one.
  const isTarget = !grammar.isRead && slot.cue && isNewName(place);
  const isNamed = before?.concept === "called" || isTarget || (!grammar.isRead && wanted === "folder");
  const isFree = /^[\w.-]+$/.test(token.text) && (!isCommon(token) || before?.concept === "called");
  const isOwnWord = !noun && grammar.knows(token) && (grammar.isRead || before?.concept !== "to");
  const existing = isEvident || !isFree || isOwnWord ? undefined : folder.resolve(token.text);
  const value = isEvident ? token.text : (existing ?? (isNamed && isFree ? token.text : undefined));
  // "Delete logs" might mean the folder or the files, and "the readme" is a guess.
  const isVague = !isEvident && (value !== token.text || (!noun && folder.kindOf(value) !== "file"));
  if (!value || (grammar.capability.effect === "destructive" && (isVague || /^[./~]+$/.test(value)))) return [];

  if (grammar.isRead && /^[^.]+\/[^.]+$/.test(value) && !folder.kindOf(value) && folder.hasRevision(value)) return [];

  const kind =
    folder.kindOf(value) ?? noun ?? (value.endsWith("/") ? "folder" : /\w\.\w+$/.test(value) ? "file" : wanted);
  if ((wanted && kind !== wanted) || (noun && kind !== noun)) return [];
  const extensions = slot.input.extensions as string[] | undefined;
  if (extensions && !extensions.some((extension) => basename(value).toLowerCase().endsWith(`.${extension}`))) return [];
  const cost = (extensions ? COSTS.sameExtension : 0) + (token.quoted && !folder.kindOf(value) ? COSTS.guess : 0);
  // The slash keeps "into a folder called drafts" from making a file of that name.
  const isNewFolder = slot.cue?.concept === "to" && !wanted && !folder.kindOf(value) && !value.endsWith("/");
  const isFolder = noun === "folder" || (before?.concept === "called" && tokens[at - 2]?.concept === "folder");
  return one(isNewFolder && isFolder ? `${value}/` : value, { isEvident, cost });
}

function url({ token: { text } }: Place): Found[] {
  if (URL_LIKE.test(text)) return one(text, { isEvident: true });
  return HOST_LIKE.test(text)
    ? one(`${/^(localhost|\d)/.test(text) ? "http" : "https"}://${text}`, { isEvident: true })
    : [];
}

function glob({ token, tokens, at, slot, scene }: Place): Found[] {
  const { text, lower } = token;
  if (text.includes("*")) return one(text, { isEvident: true });
  const isName = tokens[at - 1]?.concept === "called";
  if (/^\.\w+$/.test(text) && !isName && !scene.folder.kindOf(text)) return one(`*${text}`, { isEvident: true });
  const extension = own(FILE_KINDS, lower) ?? (EXTENSIONS.has(lower) ? lower : undefined);
  const isKind = tokens[at + 1]?.concept === "file" || /^(extens|end)$/.test(slot.left?.concept ?? "");
  if (extension && isKind && !isName) return one(`*.${extension}`);
  if (slot.right || isKind) return [];
  if (/^[\w.-]*\.[a-z]\w*$/i.test(text) && !HOST_LIKE.test(text)) return one(text, { cost: COSTS.modifier });
  if (/^[A-Z]\w+file$/.test(text)) return one(text);
  return isName && /^[\w -]+$/.test(text) && (token.quoted || !isCommon(token)) ? one(`${text}{,.*}`) : [];
}

function number({ token, slot }: Place): Found[] {
  // As in `head -5`.
  const isOption =
    /^-[1-9]\d*$/.test(token.text) && slot.input.minimum === 1 && /^(head|tail|log)$/.test(slot.left?.lower ?? "");
  const value = isOption ? -Number(token.text) : numberOf(token);
  if (value === undefined || (typesOf(slot.input)[0] === "integer" && !Number.isInteger(value))) return [];
  const isYear = isCap(slot.name) && value > 1970 && value < 2100 && value !== 2000;
  return isYear ? [] : one(value);
}

function bytes({ tokens, at }: Place): Found[] {
  return [1, 2].flatMap((length) => {
    const text = textOf(tokens.slice(at, at + length)).toLowerCase();
    const [, amount, unit = "b"] =
      /^(\d+(?:\.\d+)?) ?(?:([kmg])(?:i?b|(?:ilo|ega|iga)bytes?)?|b|bytes?)$/.exec(text) ?? [];
    const factor = (text.endsWith("ib") ? 1024 : 1000) ** "bkmg".indexOf(unit);
    return amount ? { value: Math.round(Number(amount) * factor), length, isEvident: true } : [];
  });
}

function choice({ tokens, at, slot }: Place): Found[] {
  return (slot.input.enum ?? []).flatMap((value) => {
    const spellings = [[toToken(toText(value))], tokenize(wordsOfName(toText(value)))];
    const matches = (word: Token, index: number) => {
      const token = tokens[at + index];
      return token && (token.quoted ? token.text === word.text : token.concept === word.concept);
    };
    const words = spellings.find((words) => words.length > 0 && words.every(matches));
    return words ? { value, length: words.length, isEvident: true } : [];
  });
}

function date({ tokens, at, slot, scene }: Place): Found[] {
  return [1, 2, 3, 4].flatMap((length) => {
    const { from, to } = (at + length <= tokens.length && scene.readPeriod(tokens.slice(at, at + length))) || {};
    // Without a year, "Friday" or "3 March" could as well be the coming one, which only a read rules out.
    const isCertain = /\d{4}|today|yesterday/.test(textOf(tokens.slice(at, at + length)));
    const isDay = from && to && +to - +from < 26 * 3_600_000;
    return isDay && isCertain ? { value: writeMoment(from, slot.input), length, isEvident: true } : [];
  });
}

const isCapitalised = (token?: Token): boolean =>
  /^\p{Lu}[\p{L}'.-]*$/u.test(token?.text ?? "") && !isCommon(token as Token);

/** "Ann's" and "the main branch" say what the word before them is. */
const isLabel = ({ concept }: Token, { name }: Slot): boolean => concept === "'s" || concept === toToken(name).concept;

function text(place: Place): Found[] {
  const { token, tokens, at, slot, grammar, scene } = place;
  if (token.quoted) return one(token.text, { isEvident: true });
  const found: Found[] = [];
  const rest = tokens.slice(at);
  // After "with message", everything up to the end is the message.
  const takesRest = !grammar.isRead && /message|text|title|comment|note|body/.test(slot.name);
  if (takesRest && tokens[at - 1]?.concept === toToken(slot.name).concept && rest.length > 1) {
    const isOneThought = rest.every(
      ({ concept, quoted }) => !quoted && !/^(,|and|next|but|unless|whether)$/.test(concept),
    );
    if (isOneThought) found.push({ value: textOf(rest), length: rest.length, cost: COSTS.guess });
  }
  if (takesRest && tokens[at - 1]?.concept !== toToken(slot.name).concept) return [];
  const isCalled = tokens[at - 1]?.concept === "called";
  const isClosed = RESERVED.has(token.concept) || PREPOSITIONS.has(token.concept) || !/^[^-,' ][^ ]*$/.test(token.text);
  if (isClosed || (grammar.isRead && URL_LIKE.test(token.text))) return found;
  const isShouted = /^[A-Z]{3,}$/.test(token.text) && tokens.some(({ text }) => /[a-z]/.test(text));
  const isCode = isShouted || /[a-z][A-Z]|[_\d@(#]|\w[./-]\w/.test(token.text);
  const isPath = !isCalled && (scene.folder.kindOf(token.text) || (isShouted && scene.folder.resolve(token.text)));
  if (token.text.includes("*") || (isPath && (grammar.isRead || isPathLike(token.text)))) return found;
  // "From main" and "from v2" name no one.
  if (isPerson(slot.name) && slot.cue?.concept === "from" && !isCapitalised(token) && !token.text.includes("@"))
    return found;
  const isVague =
    !slot.cue &&
    (VAGUE_VERBS.has(slot.left?.concept ?? "") || tokens[at - 1]?.lower === "search") &&
    slot.right?.concept !== "'s";
  if (isVague && isPathLike(token.text)) return found;
  // "30 lines" counts them.
  if (!slot.cue && numberOf(token) !== undefined && tokens[at + 1]?.ending === "s") return found;
  if (isCode) return [...found, ...one(token.text.replace(/^#(?=\d+$)/, ""), { cost: COSTS.modifier })];
  if (!isCalled && (isCommon(token) || grammar.knows(token))) return found;

  // "Errors" and "emails" are kinds of text, and not the text itself.
  if (isVague || (token.ending === "s" && !isCalled && /pattern|replacement/.test(slot.name))) return found;
  if (isCapitalised(token)) {
    const length = rest.findIndex((word) => !isCapitalised(word));
    const name = rest.slice(0, length < 0 ? undefined : length);
    return [...found, { value: textOf(name), length: name.length, cost: COSTS.modifier }];
  }
  const isExpected =
    slot.isAnnounced ||
    (slot.right && slot.right.concept === tokens[at + 1]?.concept && isLabel(slot.right, slot)) ||
    isRequired(slot.input);
  // "By bob" names someone, and "by mistake" does not.
  const isKnown = () => slot.input.format !== "author" || scene.folder.hasAuthor(token.text);
  return isExpected && isKnown() ? [...found, ...one(token.text, { isGuess: true, cost: COSTS.guess })] : found;
}

/** A branch, tag or commit: by its form, by the word before it, or because the repository has it. */
function revision(place: Place): Found[] {
  const { token, tokens, at, scene } = place;
  const isPath = scene.folder.kindOf(token.text);
  if (!isPath && REVISION_LIKE.test(token.text)) return one(token.text, { cost: COSTS.modifier });
  if (/^(branch|tag|called)$/.test(tokens[at - 1]?.concept ?? "")) return text(place);
  const isThere =
    (!isPath || tokens[at + 1]?.concept === "branch") && !isCommon(token) && scene.folder.hasRevision(token.text);
  return isThere ? one(token.text, { cost: COSTS.modifier }) : [];
}

/** Checked against the data's own fields once that is known. */
function field({ token, tokens, at }: Place): Found[] {
  if (token.quoted) return one(token.text);
  const isWord = (word?: Token) => /^[a-z][\w.-]*$/i.test(word?.text ?? "") && !PREPOSITIONS.has(word?.concept ?? "");
  if (!isWord(token) || /^(the|it|is|what|all|i|not|no)$/.test(token.concept)) return [];
  const pair = isWord(tokens[at + 1]) ? [{ value: textOf(tokens.slice(at, at + 2)), length: 2 }] : [];
  return [...one(token.text), ...pair];
}

/** "a, b and c". Each item has to show what it is. */
function list(place: Place): Found[] {
  const { tokens, slot } = place;
  const input = slot.input.items ?? {};
  const item = { ...slot, input, kind: kindOf(slot.name, input) };
  const values: Value[] = [];
  const found: Found[] = [];
  for (let at = place.at; at < tokens.length; at++) {
    const token = tokens[at] as Token;
    if (values.length > 0 && (token.concept === "," || token.concept === "and")) continue;
    const next = valuesAt({ ...place, slot: item, at, token }).find(({ length, isGuess }) => length === 1 && !isGuess);
    if (!next) break;
    values.push(next.value);
    found.push({ value: [...values], length: at + 1 - place.at, isEvident: next.isEvident });
  }
  return found;
}

const FINDERS = { path, url, glob, number, bytes, choice, date, text, revision, field, list };

export const valuesAt = (place: Place): Found[] =>
  own<(place: Place) => Found[]>(FINDERS, place.slot.kind)?.(place) ?? [];

/** The arguments for a time phrase, if the capability can take both of its sides. */
export function periodArguments(
  { scene, grammar: { capability } }: Attempt,
  tokens: Token[],
): Record<string, string> | undefined {
  const { from, to } = scene.readPeriod(tokens) ?? {};
  const [starts, ends] = [inputsOfKind(capability, "start"), inputsOfKind(capability, "end")];
  const sides: [string[], Date][] = [];
  if (from) sides.push([starts, from]);
  if (to && (!from || to <= scene.now)) sides.push([ends, new Date(+to - 1000)]);
  if (sides.length === 0 || (from && from > scene.now) || sides.some(([names]) => names.length !== 1)) return undefined;
  return Object.fromEntries(
    sides.map(([[name = ""], date]) => [name, writeMoment(date, capability.inputs[name] ?? {})]),
  );
}
