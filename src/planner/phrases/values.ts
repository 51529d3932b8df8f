import { own, toText, type Value } from "../../core/value.ts";
import { isRequired } from "../../plan/inputs.ts";
import { COSTS } from "./costs.ts";
import { inputKindOf, inputsOfKind, isCap, isPerson, nonNullTypes } from "./inputs.ts";
import { PREPOSITIONS, RESERVED, VAGUE_VERBS } from "./lexicon.ts";
import { type Moment, shift, writeMoment } from "./moments.ts";
import { glob, isPathLike, path, URL_LIKE, url } from "./paths.ts";
import type { Slot } from "./phrasings.ts";
import type { ClauseAttempt } from "./reading.ts";
import { one, type SlotPlace, type SlotValue } from "./slot-value.ts";
import { isCommon, numberOf, type Token, textOf, tokenize, toToken, wordsOfName } from "./tokens.ts";

const REVISION_LIKE =
  /^(main|master|develop|dev|trunk|HEAD([~^]\d*)*|v\d[\w.-]*|(?=.*\d)[\da-f]{7,40}|[a-z][\w-]*[/-][\w/-]+(\.\d+)*)$/;

function number({ token, slot }: SlotPlace): SlotValue[] {
  // As in `head -5`.
  const isOption =
    /^-[1-9]\d*$/.test(token.text) && slot.input.minimum === 1 && /^(head|tail|log)$/.test(slot.left?.lower ?? "");
  const value = isOption ? -Number(token.text) : numberOf(token);
  if (value === undefined || (nonNullTypes(slot.input)[0] === "integer" && !Number.isInteger(value))) return [];
  const isYear = isCap(slot.name) && value > 1970 && value < 2100 && value !== 2000;
  return isYear ? [] : one(value);
}

function bytes({ tokens, at }: SlotPlace): SlotValue[] {
  return [1, 2].flatMap((length) => {
    const text = textOf(tokens.slice(at, at + length)).toLowerCase();
    const [, amount, unit = "b"] =
      /^(\d+(?:\.\d+)?) ?(?:([kmg])(?:i?b|(?:ilo|ega|iga)bytes?)?|b|bytes?)$/.exec(text) ?? [];
    const factor = (text.endsWith("ib") ? 1024 : 1000) ** "bkmg".indexOf(unit);
    return amount ? { value: Math.round(Number(amount) * factor), length, isEvident: true } : [];
  });
}

function choice({ tokens, at, slot }: SlotPlace): SlotValue[] {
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

function date({ tokens, at, slot, parsing }: SlotPlace): SlotValue[] {
  return [1, 2, 3, 4].flatMap((length) => {
    const { from, to } = (at + length <= tokens.length && parsing.readPeriod(tokens.slice(at, at + length))) || {};
    // Without a year, "Friday" or "3 March" could as well be the coming one, which only a read rules out.
    const isCertain = /\d{4}|today|yesterday/.test(textOf(tokens.slice(at, at + length)));
    const isDay = from && to && +to.date - +from.date < 26 * 3_600_000;
    return isDay && isCertain ? { ...writeMoment(from, slot.input), length, isEvident: true } : [];
  });
}

const isCapitalised = (token?: Token): boolean =>
  /^\p{Lu}[\p{L}'.-]*$/u.test(token?.text ?? "") && !isCommon(token as Token);

/** "Ann's" and "the main branch" say what the word before them is. */
const isLabel = ({ concept }: Token, { name }: Slot): boolean => concept === "'s" || concept === toToken(name).concept;

function text(place: SlotPlace): SlotValue[] {
  const { token, tokens, at, slot, grammar, parsing } = place;
  // To grep, these characters are a regular expression, where quoted text is otherwise taken as it stands.
  if (/[\^$*[\\]/.test(token.text) && tokens.some(({ lower }) => lower === "grep")) return [];
  if (token.quoted) return one(token.text, { isEvident: true });
  const found: SlotValue[] = [];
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
  const isPath = !isCalled && (parsing.folder.kindOf(token.text) || (isShouted && parsing.folder.resolve(token.text)));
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
  const isKnown = () => slot.input.format !== "author" || parsing.folder.hasAuthor(token.text);
  return isExpected && isKnown() ? [...found, ...one(token.text, { isGuess: true, cost: COSTS.guess })] : found;
}

/** A branch, tag or commit: by its form, by the word before it, or because the repository has it. */
function revision(place: SlotPlace): SlotValue[] {
  const { token, tokens, at, parsing } = place;
  const isPath = parsing.folder.kindOf(token.text);
  if (!isPath && REVISION_LIKE.test(token.text)) return one(token.text, { cost: COSTS.modifier });
  if (/^(branch|tag|called)$/.test(tokens[at - 1]?.concept ?? "")) return text(place);
  const isThere =
    (!isPath || tokens[at + 1]?.concept === "branch") && !isCommon(token) && parsing.folder.hasRevision(token.text);
  return isThere ? one(token.text, { cost: COSTS.modifier }) : [];
}

/** Checked against the data's own fields once that is known. */
function field({ token, tokens, at }: SlotPlace): SlotValue[] {
  if (token.quoted) return one(token.text);
  const isWord = (word?: Token) => /^[a-z][\w.-]*$/i.test(word?.text ?? "") && !PREPOSITIONS.has(word?.concept ?? "");
  if (!isWord(token) || /^(the|it|is|what|all|i|not|no)$/.test(token.concept)) return [];
  const pair = isWord(tokens[at + 1]) ? [{ value: textOf(tokens.slice(at, at + 2)), length: 2 }] : [];
  return [...one(token.text), ...pair];
}

/** "a, b and c". Each item has to show what it is. */
function list(place: SlotPlace): SlotValue[] {
  const { tokens, slot } = place;
  const input = slot.input.items ?? {};
  const item = { ...slot, input, kind: inputKindOf(slot.name, input) };
  const values: Value[] = [];
  const found: SlotValue[] = [];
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

export const valuesAt = (place: SlotPlace): SlotValue[] =>
  own<(place: SlotPlace) => SlotValue[]>(FINDERS, place.slot.kind)?.(place) ?? [];

/** The arguments for a time phrase. There are none unless the capability can take each side that the period has. */
export function periodArguments({ parsing, grammar: { capability } }: ClauseAttempt, tokens: Token[]) {
  const { from, to, isCurrent } = parsing.readPeriod(tokens) ?? {};
  if (from && from.date > parsing.now) return [];
  const [starts, ends] = [inputsOfKind(capability, "start"), inputsOfKind(capability, "end")];
  const sides: { names: string[]; moment: Moment }[] = [];
  if (from) sides.push({ names: starts, moment: from });
  // "Today" never needs its end. "On Thursday" does, even on a Thursday, as the plan may be run again later.
  if (to && !isCurrent) sides.push({ names: ends, moment: shift(to, -1, "second") });
  if (sides.some(({ names }) => names.length !== 1)) return [];
  return sides.map(({ names: [name = ""], moment }) => ({
    name,
    ...writeMoment(moment, capability.inputs[name] ?? {}),
  }));
}
