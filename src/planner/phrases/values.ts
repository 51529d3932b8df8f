// Finds the values that a slot can take, by the kind of its input.

import { coerceText } from "../../core/coerce.ts";
import { own, toText, type Value } from "../../core/value.ts";
import { inputKindOf, inputsOfKind, isLimitInput, nonNullTypes } from "./inputs.ts";
import { PREPOSITIONS } from "./lexicon.ts";
import { lastMomentBefore, type Moment, writeMoment } from "./moments.ts";
import { findGlob, findPath, findUrl } from "./paths.ts";
import type { ClauseAttempt } from "./reading.ts";
import { oneWord, type SlotPlace, type SlotValue } from "./slot-value.ts";
import { findRevision, findText } from "./text-values.ts";
import { mayGroupThousands, numberOf, type Token, textOf, tokenize, toToken, wordsOfName } from "./tokens.ts";

function findNumber({ token, slot }: SlotPlace): SlotValue[] {
  // As in `head -5`.
  const isOption =
    /^-[1-9]\d*$/.test(token.text) && slot.input.minimum === 1 && /^(head|tail|log)$/.test(slot.left?.lower ?? "");
  const value = isOption ? -Number(token.text) : numberOf(token);
  if (value === undefined || (nonNullTypes(slot.input)[0] === "integer" && !Number.isInteger(value))) return [];
  // "2025 commits" is more likely a year than a limit.
  const isYear = isLimitInput(slot.name) && value > 1970 && value < 2100 && value !== 2000;
  return isYear ? [] : oneWord(value);
}

/** A size such as "10 MB", counted in 1,000s and in 1,024s. With a unit such as MiB, both are in 1,024s. */
export function sizeOf(text: string): { decimal: number; binary: number } | undefined {
  const size = /^(\d+(?:\.\d+)?) ?(?:([kmg])(?:i?b|(?:ilo|ega|iga)bytes?)?|b|bytes?)$/.exec(text.toLowerCase());
  if (!size) return undefined;
  const [whole, amount = "", unit = "b"] = size;
  if (mayGroupThousands(amount)) return undefined;
  const inSteps = (step: number) => Math.round(Number(amount) * step ** "bkmg".indexOf(unit));
  return { decimal: inSteps(whole.endsWith("ib") ? 1024 : 1000), binary: inSteps(1024) };
}

function findBytes({ tokens, at, parsing }: SlotPlace): SlotValue[] {
  return [1, 2].flatMap((length) => {
    const size = sizeOf(textOf(tokens.slice(at, at + length)));
    if (!size || (parsing.isExact && size.decimal !== size.binary)) return [];
    return { value: size.decimal, length, isEvident: true };
  });
}

function findChoice({ tokens, at, slot }: SlotPlace): SlotValue[] {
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

function findDate({ tokens, at, slot, parsing }: SlotPlace): SlotValue[] {
  return [1, 2, 3, 4].flatMap((length) => {
    const { from, to } = (at + length <= tokens.length && parsing.readPeriod(tokens.slice(at, at + length))) || {};
    // Without a year, "Friday" or "3 March" could be the last one or the next.
    const isCertain = /\d{4}|today|yesterday/.test(textOf(tokens.slice(at, at + length)));
    // A day has 25 hours when the clocks go back.
    const isDay = from && to && +to.date - +from.date < 26 * 3_600_000;
    return isDay && isCertain ? { ...writeMoment(from, slot.input), length, isEvident: true } : [];
  });
}

/** One or two words. build-call.ts checks them against the data's own fields, once it is known which data that is. */
function findFieldName({ token, tokens, at }: SlotPlace): SlotValue[] {
  if (token.quoted) return oneWord(token.text);
  const isWord = (word?: Token) => /^[a-z][\w.-]*$/i.test(word?.text ?? "") && !PREPOSITIONS.has(word?.concept ?? "");
  if (!isWord(token) || /^(the|it|is|what|all|i|not|no)$/.test(token.concept)) return [];
  const pair = isWord(tokens[at + 1]) ? [{ value: textOf(tokens.slice(at, at + 2)), length: 2 }] : [];
  return [...oneWord(token.text), ...pair];
}

/** A value for a file of settings, typed as on a command line. A plain word, as in "to nothing", may not mean itself. */
function findSetting({ token }: SlotPlace): SlotValue[] {
  if (token.quoted) return oneWord(token.text, { isEvident: true });
  const meansItself = /^(true|false|null)$|\d|\w[./:@_-]+\w/.test(token.text);
  return meansItself ? oneWord(coerceText(token.text, {})) : [];
}

/** A list such as "a.txt, b.txt and c.txt". No item may be a mere guess. */
function findList(place: SlotPlace): SlotValue[] {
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

const FINDERS = {
  path: findPath,
  url: findUrl,
  glob: findGlob,
  number: findNumber,
  bytes: findBytes,
  choice: findChoice,
  date: findDate,
  text: findText,
  revision: findRevision,
  field: findFieldName,
  setting: findSetting,
  list: findList,
};

/** Each value of the slot's kind that starts at this token. */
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
  if (to && !isCurrent) sides.push({ names: ends, moment: lastMomentBefore(to) });
  if (sides.some(({ names }) => names.length !== 1)) return [];
  return sides.map(({ names: [name = ""], moment }) => ({
    name,
    ...writeMoment(moment, capability.inputs[name] ?? {}),
  }));
}
