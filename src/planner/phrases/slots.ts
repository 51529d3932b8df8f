// Matches a phrasing's slots and words to the tokens of a clause. A value fits a slot if the words around the two agree.

import { basename } from "node:path";
import { toJson } from "../../core/value.ts";
import { COSTS } from "./costs.ts";
import { isPerson } from "./inputs.ts";
import { LOCATIVES, PHRASE_ENDS, PREPOSITIONS } from "./lexicon.ts";
import { referTo } from "./links.ts";
import type { Phrasing, Slot } from "./phrasings.ts";
import type { ClauseAttempt, PartialReading } from "./reading.ts";
import type { SlotValue } from "./slot-value.ts";
import { type Token, toToken } from "./tokens.ts";
import { periodArguments, valuesAt } from "./values.ts";

const MOST_PERIOD_WORDS = 9;

/** The draft with these tokens marked as explained. */
export function mark(draft: PartialReading, role: "word" | "value", from: number, to = from + 1): PartialReading {
  return { ...draft, roles: draft.roles.map((old, at) => (at >= from && at < to ? (old ?? role) : old)) };
}

const isFree = ({ roles }: PartialReading, from: number, to: number): boolean =>
  roles.slice(from, to).every((role) => !role);
const takesLocation = ({ kind, input }: Slot): boolean =>
  /^(path|url|data)$/.test(kind) || Boolean(input.items?.format);

/** Whether a preposition is the slot's. When a location is only read, "in", "of", "from" and the like are all one. */
export function sameCue(slot: Slot, given: Token | undefined, isRead: boolean): boolean {
  const [wanted, found = ""] = [slot.cue?.concept, given?.concept];
  // "Files for docs" are about the docs, wherever they are.
  if (found === "for" && slot.input.kind === "folder") return wanted === found;
  return wanted === found || (isRead && takesLocation(slot) && LOCATIVES.has(found) && LOCATIVES.has(wanted ?? "in"));
}

/** A value with the words around it. */
interface PlacedValue extends SlotValue {
  phrasing: Phrasing;
  slot: Slot;
  /** Where it starts and ends, with words such as "the" and "file" that belong to it. */
  from: number;
  to: number;
  /** The preposition before it. */
  cue?: Token;
  /** Whether it has the neighbours that the slot has in its phrasing. */
  follows: boolean;
  precedes: boolean;
  /** Another value follows it, as "open" does in "5 open orders". */
  isQualified: boolean;
}

/** Where a value starts and ends, with the words that add nothing to it: "the file called a.txt", "my docs folder". */
function withSurroundingWords({ tokens }: ClauseAttempt, slot: Slot, start: number, end: number): [number, number] {
  const isNoun = (token?: Token) =>
    /^(path|list|url)$/.test(slot.kind) && /^(file|folder)$/.test(token?.concept ?? "") && !token?.ending;
  const isInPhrasing = (token?: Token) => token?.concept === slot.cue?.concept || token?.concept === slot.left?.concept;
  const isFiller = (token?: Token) =>
    /^(the|please)$/.test(token?.concept ?? "") ||
    token?.lower === "my" ||
    (slot.kind === "glob" && token?.concept === "all");
  let [from, to] = [start, isNoun(tokens[end]) ? end + 1 : end];
  const namesOwn = isNoun(tokens[from - 2]) || isInPhrasing(tokens[from - 2]);
  if (tokens[from - 1]?.concept === "called" && !isInPhrasing(tokens[from - 1]) && namesOwn) from--;
  if (isNoun(tokens[from - 1]) && !isInPhrasing(tokens[from - 1]) && to === end) from--;
  while (isFiller(tokens[from - 1])) from--;
  return [from, to];
}

/** Where a noun only repeats the file's name, as in "the users in users.csv". It is -1 if there is none. */
function repeatedNounAt({ tokens, depth }: ClauseAttempt, { slot, cue, from, value }: PlacedValue): number {
  if (!depth || !cue || slot.kind !== "path") return -1;
  const noun = tokens.findLastIndex(({ concept }, at) => at < from - 1 && concept !== "is" && concept !== "the");
  return tokens[noun]?.concept === toToken(basename(String(value)).split(".")[0] ?? "").concept ? noun : -1;
}

function hasRightCue(attempt: ClauseAttempt, placed: PlacedValue): boolean {
  const { slot, cue, phrasing } = placed;
  const { isRead } = attempt.grammar;
  if (!cue) {
    if (slot.cue?.concept === "called") return placed.follows;
    if (!slot.cue) return true;
    // "Git log src" and "README.md word count" leave out the "in", but "what is in {path}" needs it.
    const endsClause = placed.to === attempt.tokens.length;
    const isClear =
      phrasing.words.length > 0 ? placed.isEvident : phrasing.isDerived && (placed.isEvident || endsClause);
    return isRead && takesLocation(slot) && LOCATIVES.has(slot.cue.concept) && Boolean(isClear);
  }
  if (slot.cue) return sameCue(slot, cue, isRead);
  // "What is package.json for" does not ask to read it.
  if (takesLocation(slot))
    return sameCue(slot, cue, isRead) && (phrasing.words.length > 0 || repeatedNounAt(attempt, placed) >= 0);
  // In "of the 5 largest files", the preposition belongs to the noun.
  return isRead && LOCATIVES.has(cue.concept) && (placed.precedes || slot.kind === "number");
}

/** A value with no cue has to stand where the phrasing has it, unless its form or the data shows what it is. */
function isInPosition({ tokens, grammar }: ClauseAttempt, placed: PlacedValue): boolean {
  const { slot, phrasing } = placed;
  if (slot.cue || placed.follows || placed.precedes || slot.kind === "choice" || slot.kind === "field") return true;
  const counted = tokens[placed.isQualified ? placed.to + 1 : placed.to];
  if (slot.kind === "number") return !!slot.right && phrasing.words.some(({ concept }) => concept === counted?.concept);
  // Of two paths, only the order tells which is which.
  if (phrasing.slots.filter(({ kind }) => kind === slot.kind).length > 1) return false;
  return grammar.isRead && !isPerson(slot.name) && Boolean(placed.isEvident || (placed.cue && takesLocation(slot)));
}

/**
 * Whether a plain word can be taken as a value. It has to end its phrase: in "search for duplicate files", the word
 * describes the next one. And a written example, or the input's own name, has to announce a value there.
 */
function isSafeGuess({ tokens }: ClauseAttempt, { slot, phrasing, precedes, from, to }: PlacedValue): boolean {
  const isNamed = precedes && slot.right?.ending !== "ing" && !PREPOSITIONS.has(slot.right?.concept ?? "");
  // "The server" describes a thing, where "the main branch" names one.
  if (tokens[from]?.lower === "the" && !isNamed) return false;
  const next = tokens[to]?.concept;
  const endsPhrase = next === undefined || precedes || PREPOSITIONS.has(next) || PHRASE_ENDS.has(next);
  return endsPhrase && (!phrasing.isDerived || slot.isAnnounced || phrasing.lead?.lower === slot.name);
}

/** The draft with a value's tokens marked, if the words around the value are those around the slot. */
function placeValue(
  attempt: ClauseAttempt,
  phrasing: Phrasing,
  slot: Slot,
  draft: PartialReading,
  at: number,
  found: SlotValue,
) {
  const { tokens } = attempt;
  const end = at + found.length;
  const [from, to] = withSurroundingWords(attempt, slot, at, end);
  const [before, isAfterValue] = [tokens[from - 1], draft.roles[from - 1] === "value"];
  const cue = PREPOSITIONS.has(before?.concept ?? "") && !isAfterValue ? before : undefined;
  const isAfterSlot = slot.left?.text.startsWith("{");
  const follows = isAfterSlot ? isAfterValue : slot.left !== undefined && before?.concept === slot.left.concept;
  // "Bad commits" does not match "what did {author} commit", because its "commits" is a noun.
  const isNoun = slot.kind === "text" && tokens[end]?.ending === "s" && !slot.right?.ending;
  const precedes = !!slot.right && tokens[end]?.concept === slot.right.concept && !isNoun;
  const placed = {
    ...found,
    phrasing,
    slot,
    from,
    to,
    cue,
    follows,
    precedes,
    isQualified: draft.roles[to] === "value",
  };
  // In "files named docs", docs is their name and not the folder that they are in.
  const isNameOfMany = tokens[at - 1]?.concept === "called" && tokens[at - 2]?.ending === "s";
  if (isNameOfMany && slot.kind === "path") return undefined;
  if (!hasRightCue(attempt, placed) || !isInPosition(attempt, placed)) return undefined;
  // "Something better" is no name.
  if (!found.isEvident && /^(some|any)thing$/.test(tokens[at - 1]?.lower ?? "")) return undefined;
  if (found.isGuess && !isSafeGuess(attempt, placed)) return undefined;
  const marked = mark(mark(draft, "value", at, end), "word", cue ? from - 1 : from, to);
  const isListOfOne = Array.isArray(found.value) && found.value.length === 1;
  const cost =
    draft.cost + (found.cost ?? 0) + (slot.cue && !cue ? COSTS.noCue : 0) + (isListOfOne ? COSTS.listOfOne : 0);
  return { ...mark(marked, "word", repeatedNounAt(attempt, placed)), cost };
}

function withArgument(draft: PartialReading, name: string, found: Omit<SlotValue, "length">): PartialReading {
  const { value, link, expression } = found;
  if (link) return { ...draft, links: { ...draft.links, [name]: link } };
  const expressions = expression ? { ...draft.expressions, [name]: expression } : draft.expressions;
  return { ...draft, args: { ...draft.args, [name]: value }, expressions };
}

function fillPeriod(attempt: ClauseAttempt, slot: Slot, draft: PartialReading): PartialReading[] {
  const { tokens, parsing } = attempt;
  const drafts: PartialReading[] = [];
  for (let at = 0; at < tokens.length; at++) {
    // The longest phrase wins, so that "before Monday" is never "Monday" with a word to spare.
    let end = Math.min(tokens.length, at + MOST_PERIOD_WORDS);
    while (end > at && !(isFree(draft, at, end) && parsing.readPeriod(tokens.slice(at, end)))) end--;
    if (end === at) continue;
    // In "commits last Thursday", the "last" belongs to the day, even if a phrasing has already claimed that word.
    if (tokens[at - 1]?.concept === "last" && parsing.readPeriod(tokens.slice(at - 1, end))) continue;
    const sides = periodArguments(attempt, tokens.slice(at, end));
    const fillsSlot = slot.cue ? sides.length > 0 : sides.some(({ name }) => name === slot.name);
    if (fillsSlot && !sides.some(({ name }) => name in draft.args)) {
      const marked = mark(draft, "value", at, end);
      drafts.push(sides.reduce((filled, side) => withArgument(filled, side.name, side), marked));
    }
    at = end - 1;
  }
  return drafts;
}

/** Every way to fill a slot from the words that are still free. */
export function fillSlot(
  attempt: ClauseAttempt,
  phrasing: Phrasing,
  slot: Slot,
  draft: PartialReading,
): PartialReading[] {
  if (slot.kind === "start" || slot.kind === "end") return fillPeriod(attempt, slot, draft);
  if (slot.name in draft.args || slot.name in draft.links) return [];
  return attempt.tokens.flatMap((token, at) => {
    if (draft.roles[at]) return [];
    const values = token.concept === "it" ? referTo(attempt, slot, token) : valuesAt({ ...attempt, slot, at, token });
    return values.flatMap((found) => {
      const placed = isFree(draft, at, at + found.length) && placeValue(attempt, phrasing, slot, draft, at, found);
      // "List the files and show them" does not ask to read each one.
      if (!placed || (found.link?.spread && phrasing.words.length === 0)) return [];
      return withArgument(placed, slot.name, found);
    });
  });
}

/** Whether a word's other ending changes what is asked. */
function endingChangesMeaning({ tokens }: ClauseAttempt, phrasing: Phrasing, word: Token, at: number): boolean {
  const { ending } = tokens[at] as Token;
  // "Commit a.txt" is an order, and no question about commits.
  if (at === 0 && !ending) return true;
  // So is "open an order".
  if (at === tokens.length - 1 && /^an?$/.test(tokens[at - 1]?.lower ?? "")) return true;
  // "The logs folder" is one folder, and no search for folders.
  if (word.concept === "folder" && word.ending === "s" && !ending) return true;
  // "The last commits" are not "the last commit", and "list users" is not "get the user".
  const differsInNumber = [ending, word.ending].sort().join() === ",s" && word !== phrasing.lead;
  return differsInNumber && (phrasing.isDerived || ending === "s");
}

/** The draft with a phrasing's words marked and its `with` added. Nothing, if a word is absent or the `with` clashes. */
export function fillWords(
  attempt: ClauseAttempt,
  phrasing: Phrasing,
  start: PartialReading,
): PartialReading | undefined {
  const { tokens } = attempt;
  let draft = start;
  for (const word of phrasing.words) {
    const fits = (token: Token, at: number) => token.concept === word.concept && draft.roles[at] !== "value";
    const fresh = tokens.findIndex((token, at) => fits(token, at) && !draft.roles[at]);
    const at = fresh >= 0 ? fresh : tokens.findIndex(fits);
    const isSame = tokens[at]?.ending === word.ending;
    // "Anything to commit" asks about what has not been committed, so it is not the "commit" of "what did Ann commit".
    const isToDo =
      tokens[at - 1]?.lower === "to" && !draft.roles[at - 1] && !phrasing.glue.some(({ lower }) => lower === "to");
    if (at < 0 || isToDo || (!isSame && endingChangesMeaning(attempt, phrasing, word, at))) return undefined;
    draft = { ...mark(draft, "word", at), cost: draft.cost + (isSame ? 0 : COSTS.otherEnding) };
  }
  const clashes = ([name, value]: [string, unknown]) =>
    name in draft.implied && toJson(draft.implied[name]) !== toJson(value);
  if (Object.entries(phrasing.implies).some(clashes)) return undefined;
  return { ...draft, implied: { ...draft.implied, ...phrasing.implies } };
}
