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

const TIE = 0.001;
const MAX_DRAFTS = 200;
const MAX_NESTING = 3;

/** "Commit 'x'" and "open port 80" have the words of "what did Ann commit" and "is port 80 open", but do not ask. */
function isOrder(tokens: Token[], { lead, words, slots }: Phrasing): boolean {
  // "I want a folder called drafts" does not look for one.
  const wish = tokens.findIndex(({ lower, concept }) => concept === "please" && WISHING.test(lower));
  if (
    wish >= 0 &&
    /^an?$/.test(tokens[wish + 1]?.lower ?? "") &&
    /^(file|folder|branch|tag)$/.test(tokens[wish + 2]?.lower ?? "")
  )
    return true;
  const [verb, noun, number] = tokens.filter(({ concept }) => concept !== "please");
  const closer = /^(is|what)$/.test(lead?.concept ?? "") && slots.at(-1)?.right ? words.at(-1) : undefined;
  if (closer && !closer.ending && verb?.lower === closer.lower) return true;
  return /^(open|free|use)$/.test(verb?.lower ?? "") && !noun?.ending && /^\d+$/.test(number?.text ?? "");
}

/** A change has to be ordered, with its verb first. And a phrasing such as "read {path}" is nothing without its verb. */
function opens({ tokens, depth, grammar }: ClauseAttempt, phrasing: Phrasing): boolean {
  const { lead, words, glue, slots } = phrasing;
  if (!grammar.isRead) {
    const isPreamble = ({ concept, lower }: Token) =>
      (/^(please|,)$/.test(concept) && !WONDERING.test(lower)) || lower === grammar.namespace;
    // "In a.txt, replace…"
    const order = tokens[0]?.concept === "in" && /[./]/.test(tokens[1]?.text ?? "") ? tokens.slice(2) : tokens;
    const first = order.find((token) => token.concept === lead?.concept || !isPreamble(token));
    return !depth && first !== undefined && first.concept === lead?.concept && first.ending === lead.ending;
  }
  if (isOrder(tokens, phrasing)) return false;
  if (words.length > 0) return true;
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
    const [first, second] = run.filter(
      (token, at) => !isGlue(token, true) && token.concept !== "," && (at > 0 || token.concept !== slot.cue?.concept),
    );
    if (!first || run.length === tokens.length) return [];
    // In "the top 5 orders by total", the number is the ranking's, and not the list's.
    if (numberOf(run[0] as Token) !== undefined && /^(top|first|last|bottom)$/.test(tokens[from - 1]?.concept ?? ""))
      return [];
    const at = run.indexOf(first);
    const cue = run.slice(0, at + 1).find(({ concept }) => PREPOSITIONS.has(concept));
    const isEvident = !second && (first.concept === "it" || /[./]/.test(first.text));
    if (cue ? !sameCue(slot, cue, grammar.isRead) : slot.cue && !(isEvident && LOCATIVES.has(slot.cue.concept)))
      return [];

    const taken = mark(draft, "value", from, to);
    if (!second && first.concept === "it") return linked(taken, previous);
    if (!second && first.quoted && nonNullTypes(slot.input).every((type) => type === "string")) {
      return [{ ...taken, args: { ...taken.args, [slot.name]: first.text } }];
    }
    // "Add build.log to list.txt" may be about the name, and not what the file holds.
    const isLiteral = /^(add|line)$/.test(slot.left?.concept ?? "") || cue?.concept === "containing";
    if (depth === MAX_NESTING || (!second && isLiteral)) return [];
    const inner = { ...attempt, tokens: run.slice(cue === first ? at + 1 : at), depth: depth + 1 };
    const fitting = readingsOf(inner).filter((reading) => linkData(reading, grammar, slot, draft.args));
    const source = choose(inner, fitting);
    return linked(taken, source, COSTS.nested + (source?.cost ?? 0));
  });
  return [...linked(draft, previous, COSTS.modifier), ...stated];
}

/** Every way to find a phrasing in the clause. Data comes last, as it takes whatever words are left. */
function apply(attempt: ClauseAttempt, phrasing: Phrasing, start: PartialReading): PartialReading[] {
  if (!phrasing.words.every((word) => attempt.tokens.some(({ concept }) => concept === word.concept))) return [];
  attempt.parsing.spend();
  let drafts = [start];
  for (const slot of phrasing.slots) {
    if (slot.kind !== "data")
      drafts = drafts.flatMap((draft) => fillSlot(attempt, phrasing, slot, draft)).slice(0, MAX_DRAFTS);
  }
  drafts = drafts.flatMap((draft) => fillWords(attempt, phrasing, draft) ?? []);
  for (const slot of phrasing.slots) {
    if (slot.kind === "data") drafts = drafts.flatMap((draft) => fillData(attempt, slot, draft));
  }
  return drafts;
}

/** Adds modifiers until every word that means something is explained. */
function explain(attempt: ClauseAttempt, start: PartialReading): PartialReading[] {
  const { tokens, grammar, parsing } = attempt;
  const unplacedIn = ({ roles }: PartialReading) => tokens.filter((token, at) => !roles[at] && !grammar.ignores(token));
  const queue = [start];
  const seen = new Set<string>();
  for (const draft of queue) {
    const unplaced = unplacedIn(draft);
    if (unplaced.length === 0) continue;
    const options = grammar.modifiers().flatMap((modifier) => apply(attempt, modifier, draft));
    const hopeless = unplaced.filter((token) => options.every(({ roles }) => !roles[tokens.indexOf(token)]));
    parsing.onMiss({
      clause: tokens,
      capability: grammar.capability,
      unplaced: hopeless.length > 0 ? hopeless : unplaced,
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

/** The phrasing's words are there, and what it cannot do without is not. */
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
      .filter((anchor) => opens(attempt, anchor))
      .flatMap((anchor) => {
        const drafts = apply(attempt, anchor, blank);
        if (drafts.length === 0) reportMissing(attempt, anchor);
        return drafts.flatMap((draft) => explain(attempt, draft)).flatMap((draft) => buildCall(attempt, anchor, draft));
      });
  });
  parsing.readings.push([{ parsing, tokens, previous, depth }, readings]);
  return readings;
}

const callOf = ({ capability, args, links }: Reading): string =>
  toJson([
    capability.id,
    Object.entries(args).sort(),
    Object.values(links).map(({ from }) => isPiped(from) || callOf(from)),
  ]);

/** The cheapest reading, unless a different one is as cheap. One that takes the piped data goes before any other. */
function choose({ parsing, tokens, previous }: PhraseClause, readings: Reading[]): Reading | undefined {
  const piping = previous && isPiped(previous) ? readings.filter(takesPipe) : [];
  const [best, ...others] = (piping.length > 0 ? piping : readings).toSorted((a, b) => a.cost - b.cost);
  const rival = best && others.find((other) => other.cost - best.cost < TIE && callOf(other) !== callOf(best));
  if (rival) parsing.onMiss({ clause: tokens, capability: best.capability, rival: rival.capability });
  return rival ? undefined : best;
}

export const readClause = (clause: PhraseClause): Reading | undefined => choose(clause, readingsOf(clause));
