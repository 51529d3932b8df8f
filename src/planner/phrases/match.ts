// Reads one clause as one call: finds an anchor in it, adds modifiers until every word is explained, and picks the best.

import { toJson } from "../../core/value.ts";
import { isRequired } from "../../plan/inputs.ts";
import { buildCall } from "./build-call.ts";
import { COSTS } from "./costs.ts";
import { nonNullTypes } from "./inputs.ts";
import { LOCATIVES, PREPOSITIONS, VAGUE_VERBS, WISHING, WONDERING } from "./lexicon.ts";
import { linkData } from "./links.ts";
import { isGlue, type Phrasing, type Slot } from "./phrasings.ts";
import {
  type ClauseAttempt,
  isPiped,
  type PartialReading,
  type PhraseClause,
  type Reading,
  takesPipe,
} from "./reading.ts";
import { fillSlot, fillWords, mark, sameCue } from "./slots.ts";
import { numberOf, type Token } from "./tokens.ts";

/** Costs that differ by less than this are equal. */
const TIE = 0.001;
const MAX_DRAFTS = 200;
const MAX_NESTING = 3;

/** "I want a folder called drafts" asks for one to be made, and not to be looked for. */
function wishesForNewThing(tokens: Token[]): boolean {
  const wish = tokens.findIndex(({ lower, concept }) => concept === "please" && WISHING.test(lower));
  const wished = `${tokens[wish + 1]?.lower} ${tokens[wish + 2]?.lower}`;
  return wish >= 0 && /^an? (file|folder|branch|tag)$/.test(wished);
}

/** "Commit 'x'" and "open port 80" have the words of "what did Ann commit" and "is port 80 open", but are orders. */
function isOrder(tokens: Token[], { lead, words, slots }: Phrasing): boolean {
  if (wishesForNewThing(tokens)) return true;
  const [verb, noun, number] = tokens.filter(({ concept }) => concept !== "please");
  const isQuestion = /^(is|what)$/.test(lead?.concept ?? "");
  const closingWord = isQuestion && slots.at(-1)?.right ? words.at(-1) : undefined;
  if (closingWord && !closingWord.ending && verb?.lower === closingWord.lower) return true;
  return /^(open|free|use)$/.test(verb?.lower ?? "") && !noun?.ending && /^\d+$/.test(number?.text ?? "");
}

/** A change has to be an order of its own, with its verb first. Only courtesies, "recursively" and "in a.txt," may come before it. */
function startsWithVerb({ tokens, depth, grammar }: ClauseAttempt, { lead }: Phrasing): boolean {
  if (depth || !lead) return false;
  const isPreamble = ({ concept, lower }: Token) =>
    (/^(please|,|recursive)$/.test(concept) && !WONDERING.test(lower)) || lower === grammar.namespace;
  const startsWithFile = tokens[0]?.concept === "in" && /[./]/.test(tokens[1]?.text ?? "");
  const first = tokens
    .slice(startsWithFile ? 2 : 0)
    .find((token) => token.concept === lead.concept || !isPreamble(token));
  return first?.concept === lead.concept && first.ending === lead.ending;
}

/** Whether the clause is the kind of sentence that the phrasing is: an order for a change, or a question for a read. */
function canAnchor(attempt: ClauseAttempt, phrasing: Phrasing): boolean {
  const { tokens, depth, grammar } = attempt;
  const { lead, words, glue, slots } = phrasing;
  if (!grammar.isRead) return startsWithVerb(attempt, phrasing);
  if (isOrder(tokens, phrasing)) return false;
  if (words.length > 0) return true;

  // A phrasing such as "read {path}" has only glue and slots, so its verb is all that tells it from others.
  if (lead?.concept === "is") return tokens.find(({ concept }) => concept !== "please")?.concept === "is";
  const verbs = tokens.map(({ concept }) => concept).filter((concept) => VAGUE_VERBS.has(concept));
  if (slots.length > 1 && slots.some(({ kind }) => kind === "data")) return !verbs.includes("find");
  return depth ? lead?.concept === "show" : verbs.includes(glue[0]?.concept ?? "");
}

/** The stretches of a clause that nothing has claimed, as their start and end. */
function freeRuns({ roles }: PartialReading): [number, number][] {
  const pattern = roles.map((role) => (role ? "x" : " ")).join("");
  return [...pattern.matchAll(/ +/g)].map(({ index, 0: run }) => [index, index + run.length]);
}

/** A slot for data takes quoted text, the step before, or a request of its own: "save [the last 20 commits] to …". */
function fillData(attempt: ClauseAttempt, slot: Slot, draft: PartialReading): PartialReading[] {
  const { tokens, previous, grammar, depth = 0 } = attempt;
  const linked = (base: PartialReading, from: PhraseClause["previous"], cost = 0): PartialReading[] => {
    const link = from && linkData(from, grammar, slot, base.args);
    return link ? [{ ...base, links: { ...base.links, [slot.name]: link }, cost: base.cost + cost }] : [];
  };
  const stated = freeRuns(draft).flatMap(([from, to]) => {
    const run = tokens.slice(from, to);
    const isLeadingCue = (token: Token, at: number) => at === 0 && token.concept === slot.cue?.concept;
    const isMeaningful = (token: Token) => !isGlue(token, true) && token.concept !== ",";
    const [first, second] = run.filter((token, at) => isMeaningful(token) && !isLeadingCue(token, at));
    if (!first || run.length === tokens.length) return [];
    // In "the top 5 orders by total", the number is the ranking's, and not the list's.
    const followsRanking = /^(top|first|last|bottom)$/.test(tokens[from - 1]?.concept ?? "");
    if (followsRanking && numberOf(run[0] as Token) !== undefined) return [];
    const at = run.indexOf(first);
    const cue = run.slice(0, at + 1).find(({ concept }) => PREPOSITIONS.has(concept));
    const isEvident = !second && (first.concept === "it" || /[./]/.test(first.text));
    const mayOmitCue = !slot.cue || (isEvident && LOCATIVES.has(slot.cue.concept));
    if (cue ? !sameCue(slot, cue, grammar.isRead) : !mayOmitCue) return [];

    const taken = mark(draft, "value", from, to);
    if (!second && first.concept === "it") return linked(taken, previous);
    if (!second && first.quoted && nonNullTypes(slot.input).every((type) => type === "string")) {
      return [{ ...taken, args: { ...taken.args, [slot.name]: first.text } }];
    }
    // "Add build.log to list.txt" may be about the name, and not what the file holds.
    const mayMeanName = /^(add|line)$/.test(slot.left?.concept ?? "") || cue?.concept === "containing";
    if (depth === MAX_NESTING || (!second && mayMeanName)) return [];
    const inner = { ...attempt, tokens: run.slice(cue === first ? at + 1 : at), depth: depth + 1 };
    const fitting = readingsOf(inner).filter((reading) => linkData(reading, grammar, slot, draft.args));
    const source = chooseBest(inner, fitting);
    return linked(taken, source, COSTS.nested + (source?.cost ?? 0));
  });
  return [...linked(draft, previous, COSTS.modifier), ...stated];
}

/** Every way to find a phrasing in the clause. Data comes last, as it takes whatever words are left. */
function matchPhrasing(attempt: ClauseAttempt, phrasing: Phrasing, start: PartialReading): PartialReading[] {
  if (!phrasing.words.every((word) => attempt.tokens.some(({ concept }) => concept === word.concept))) return [];
  attempt.parsing.countTry();
  let drafts = [start];
  for (const slot of phrasing.slots.filter(({ kind }) => kind !== "data")) {
    const filled = drafts.flatMap((draft) => fillSlot(attempt, phrasing, slot, draft));
    const mayStayEmpty = attempt.parsing.mayLackValue && isRequired(slot.input) && phrasing.words.length > 0;
    drafts = [...filled, ...(mayStayEmpty ? drafts : [])].slice(0, MAX_DRAFTS);
  }
  drafts = drafts.flatMap((draft) => fillWords(attempt, phrasing, draft) ?? []);
  for (const slot of phrasing.slots) {
    if (slot.kind === "data") drafts = drafts.flatMap((draft) => fillData(attempt, slot, draft));
  }
  return drafts;
}

/** Adds modifiers until every word that means something is explained. */
function addModifiers(attempt: ClauseAttempt, start: PartialReading): PartialReading[] {
  const { tokens, grammar, parsing } = attempt;
  const unplacedIn = ({ roles }: PartialReading) => tokens.filter((token, at) => !roles[at] && !grammar.ignores(token));
  const queue = [start];
  const seen = new Set<string>();
  for (const draft of queue) {
    const unplaced = unplacedIn(draft);
    if (unplaced.length === 0) continue;
    const options = grammar.modifiers().flatMap((modifier) => matchPhrasing(attempt, modifier, draft));
    const unexplainable = unplaced.filter((token) => options.every(({ roles }) => !roles[tokens.indexOf(token)]));
    parsing.onMiss({
      clause: tokens,
      capability: grammar.capability,
      unplaced: unexplainable.length > 0 ? unexplainable : unplaced,
    });
    for (const next of options) {
      // Going from left to right spares trying the same modifiers in every order.
      if (unplacedIn(next)[0] === unplaced[0]) continue;
      const key = toJson([next.roles, next.args, next.implied, next.cost]);
      if (seen.has(key)) continue;
      seen.add(key);
      queue.push({ ...next, cost: next.cost + COSTS.modifier });
    }
  }
  return queue.filter((draft) => unplacedIn(draft).length === 0);
}

/** Records that the phrasing's words are in the clause, but a value for a required input is not. */
function reportMissing({ parsing, tokens, grammar }: ClauseAttempt, { words, slots }: Phrasing): void {
  const missing = slots.filter(({ input }) => isRequired(input)).map(({ name }) => name);
  const unplaced = tokens.filter((token) => !words.some(({ concept }) => concept === token.concept));
  if (missing.length > 0) parsing.onMiss({ clause: tokens, capability: grammar.capability, unplaced, missing });
}

/** Every call that accounts for all of a clause's words. */
function readingsOf({ parsing, tokens, previous, depth }: PhraseClause): Reading[] {
  const known = parsing.readings.find(
    ([clause]) =>
      clause.tokens.length === tokens.length &&
      clause.tokens.every((token, at) => token === tokens[at]) &&
      clause.previous === previous &&
      clause.depth === depth,
  );
  if (known) return known[1];
  const blank: PartialReading = {
    roles: tokens.map(() => undefined),
    args: {},
    expressions: {},
    implied: {},
    links: {},
    cost: 0,
  };
  const concepts = new Set(tokens.map(({ concept }) => concept));
  const readings = parsing.grammars.flatMap((grammar) => {
    const attempt = { parsing, tokens, previous, depth, grammar };
    return grammar
      .anchors(concepts)
      .filter((anchor) => canAnchor(attempt, anchor))
      .flatMap((anchor) => {
        const drafts = matchPhrasing(attempt, anchor, blank);
        if (drafts.length === 0) reportMissing(attempt, anchor);
        return drafts
          .flatMap((draft) => addModifiers(attempt, draft))
          .flatMap((draft) => buildCall(attempt, anchor, draft));
      });
  });
  parsing.readings.push([{ parsing, tokens, previous, depth }, readings]);
  return readings;
}

/** Equal for two readings that make the same call. */
const callOf = ({ capability, args, links }: Reading): string =>
  toJson([
    capability.id,
    Object.entries(args).sort(),
    Object.values(links).map(({ from }) => isPiped(from) || callOf(from)),
  ]);

/** The reading with the lowest cost, or none if another call ties with it. One that takes the piped data comes first. */
function chooseBest({ parsing, tokens, previous }: PhraseClause, readings: Reading[]): Reading | undefined {
  const piping = previous && isPiped(previous) ? readings.filter(takesPipe) : [];
  const [best, ...others] = (piping.length > 0 ? piping : readings).toSorted((a, b) => a.cost - b.cost);
  const rival = best && others.find((other) => other.cost - best.cost < TIE && callOf(other) !== callOf(best));
  if (rival) parsing.onMiss({ clause: tokens, capability: best.capability, rival: rival.capability });
  return rival ? undefined : best;
}

export const readClause = (clause: PhraseClause): Reading | undefined => chooseBest(clause, readingsOf(clause));
