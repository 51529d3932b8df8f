import { toJson, toText } from "../../expression/value.ts";
import { isRequired, namespaceOf } from "../../plan/capability.ts";
import { inputsOfKind, isCap, isPerson, typesOf } from "./inputs.ts";
import { ASIDES, FOREIGN_FILE, GLUE, LOCATIVES, PREPOSITIONS, VAGUE_VERBS } from "./lexicon.ts";
import { findField, linkData } from "./links.ts";
import { type Grammar, isGlue, type Phrasing, type Slot } from "./phrasings.ts";
import { type Clause, COSTS, type Draft, isPiped, type Reading, takesPipe } from "./reading.ts";
import { fillSlot, fillWords, mark, sameCue } from "./slots.ts";
import { isCommon, type Token, toToken } from "./tokens.ts";

const TIE = 0.005;
const MAX_DRAFTS = 200;

function isIdle(token: Token, { capability, isRead }: Grammar): boolean {
  const { concept, lower } = token;
  return isGlue(token, isRead) || ASIDES.has(concept) || concept === "," || lower === namespaceOf(capability.id);
}

const firstWord = (tokens: Token[], { capability }: Grammar, lead?: Token): Token | undefined =>
  tokens.find(
    ({ concept, lower }) =>
      concept === lead?.concept || (!/^(please|,)$/.test(concept) && lower !== namespaceOf(capability.id)),
  );

/** A change has to be ordered, with its verb first. And a phrasing such as "read {path}" is nothing without its verb. */
function opens({ tokens, isNested }: Clause, grammar: Grammar, { lead, words, glue, slots }: Phrasing): boolean {
  const first = firstWord(tokens, grammar, lead);
  if (!grammar.isRead)
    return !isNested && first !== undefined && first.concept === lead?.concept && first.ending === lead.ending;
  if (words.length > 0) return true;
  const verbs = tokens.filter(({ concept }) => VAGUE_VERBS.has(concept));
  if (slots.length > 1 && slots.some(({ kind }) => kind === "data"))
    return !verbs.some(({ concept }) => concept === "find");
  return isNested ? lead?.concept === "show" : verbs.some(({ concept }) => concept === glue[0]?.concept);
}

/** A slot for data takes quoted text, the step before, or a request of its own: "save [the last 20 commits] to …". */
function fillData(clause: Clause, grammar: Grammar, slot: Slot, draft: Draft): Draft[] {
  const { tokens, previous } = clause;
  const linked = (base: Draft, from: Clause["previous"], cost = 0): Draft[] => {
    const link = from && linkData(from, grammar, slot);
    return link ? [{ ...base, links: { ...base.links, [slot.name]: link }, cost: base.cost + cost }] : [];
  };
  const drafts = linked(draft, previous, COSTS.modifier);
  for (let from = 0, to = 0; from < tokens.length; from = to + 1) {
    for (to = from; to < tokens.length && !draft.roles[to]; ) to++;
    const run = tokens.slice(from, to);
    const at = run.findIndex((token) => !isGlue(token, true) && token.concept !== ",");
    const first = run[at];
    if (!first || run.length === tokens.length) continue;
    const cue = run.slice(0, at + 1).find(({ concept }) => PREPOSITIONS.has(concept));
    const isAlone = run.slice(at + 1).every((token) => isGlue(token, true) || token.concept === ",");
    const isCued = cue ? sameCue(slot, cue, grammar.isRead) : !slot.cue || (isAlone && LOCATIVES.has(slot.cue.concept));
    if (!isCued) continue;
    const taken = mark(draft, "value", from, to);
    const takesText = typesOf(slot.input).every((type) => type === "string");
    if (isAlone && first.concept === "it") drafts.push(...linked(taken, previous));
    else if (isAlone && first.quoted && takesText)
      drafts.push({ ...taken, args: { ...taken.args, [slot.name]: first.text } });
    else {
      const inner = { ...clause, tokens: run.slice(cue === first ? at + 1 : at), isNested: true };
      const fitting = readingsOf(inner).filter((reading) => linkData(reading, grammar, slot));
      const source = choose(inner, fitting);
      drafts.push(...linked(taken, source, COSTS.nested + (source?.cost ?? 0)));
    }
  }
  return drafts;
}

function apply(clause: Clause, grammar: Grammar, phrasing: Phrasing, start: Draft): Draft[] {
  if (!phrasing.words.every((word) => clause.tokens.some(({ concept }) => concept === word.concept))) return [];
  let drafts = [start];
  for (const slot of phrasing.slots) {
    if (slot.kind !== "data") drafts = drafts.flatMap((draft) => fillSlot(clause, grammar, phrasing, slot, draft));
  }
  drafts = drafts.flatMap((draft) => fillWords(clause, phrasing, draft) ?? []);
  for (const slot of phrasing.slots) {
    if (slot.kind === "data") drafts = drafts.flatMap((draft) => fillData(clause, grammar, slot, draft));
  }
  return drafts;
}

/** Adds modifiers until every word that means something is explained. */
function explain(clause: Clause, grammar: Grammar, start: Draft): Draft[] {
  const complete: Draft[] = [];
  const queue = [start];
  const seen = new Set<string>();
  for (const draft of queue) {
    const open = (candidate: Draft) =>
      clause.tokens.filter((token, at) => !candidate.roles[at] && !isIdle(token, grammar));
    const unplaced = open(draft);
    if (unplaced.length === 0) {
      complete.push(draft);
      continue;
    }
    clause.scene.onMiss({ clause: clause.tokens, capability: grammar.capability, unplaced });
    for (const next of grammar.modifiers().flatMap((modifier) => apply(clause, grammar, modifier, draft))) {
      const key = toJson([next.roles, next.args, next.implied, next.cost]);
      if (open(next).length === unplaced.length || seen.has(key) || queue.length > MAX_DRAFTS) continue;
      seen.add(key);
      queue.push({ ...next, cost: next.cost + COSTS.modifier });
    }
  }
  return complete;
}

/** The call that a draft amounts to, unless something about it would mislead. */
function finish(clause: Clause, grammar: Grammar, anchor: Phrasing, draft: Draft): Reading[] {
  const { capability } = grammar;
  const { tokens, scene } = clause;
  const { links } = draft;
  const idle = tokens.filter((_, at) => !draft.roles[at]);
  const says = (concept: string) => idle.some((token) => token.concept === concept);
  const hasPeriod = [...inputsOfKind(capability, "start"), ...inputsOfKind(capability, "end")].some(
    (name) => name in draft.args,
  );
  // "Recent" and "largest" imply a handful, but not beside "all" or "since Monday".
  const implied = Object.entries(draft.implied).filter(
    ([name, value]) => !isCap(name) || value === 1 || !(hasPeriod || says("all")),
  );
  const args = { ...Object.fromEntries(implied), ...draft.args };
  if (implied.some(([name, value]) => !isCap(name) && toJson(value) !== toJson(args[name]))) return [];

  const source = Object.values(links)[0]?.from;
  const fields = inputsOfKind(capability, "field");
  for (const name of fields.filter((field) => field in draft.args)) {
    const said = toText(args[name]);
    const found = source && findField(scene, source, said);
    const slot = anchor.slots.find((slot) => slot.name === name);
    const isSignalled =
      slot?.cue || anchor.words.length > 0 || tokens.some(({ lower }) => lower === "its" || lower === "their");
    const isPlausible =
      isSignalled &&
      !said.includes(" ") &&
      (!isCommon(toToken(said)) || /^(name|date|size|type|total|count|time|year|month)s?$/.test(said));
    if (found === null || (found === undefined && !isPlausible)) return [];
    args[name] = found ?? said;
  }
  // "Sort by total and show the top 3" is still about the total.
  if (
    source &&
    !isPiped(source) &&
    !fields.some((name) => name in args) &&
    fields.some((name) => name in source.args)
  ) {
    for (const name of [...fields, ...inputsOfKind(capability, "choice")]) {
      if (name in source.args && !(name in args)) args[name] = source.args[name] ?? null;
    }
  }

  const unset = Object.entries(capability.inputs).filter(([name]) => !(name in args) && !(name in links));
  const missing = unset.filter(([, input]) => isRequired(input)).map(([name]) => name);
  if (missing.length > 0) scene.onMiss({ clause: tokens, capability, missing });
  const isCapped =
    unset.some(([name, input]) => isCap(name) && input.default !== undefined) ||
    implied.some(([name, value]) => isCap(name) && value !== 1 && !(name in draft.args));
  const isMine =
    idle.some(({ lower }) => /^(i|i've|my|mine)$/.test(lower)) && Object.keys(capability.inputs).some(isPerson);
  const measuresPart = grammar.isRead && source && !isPiped(source) && source.isCapped;
  const misnames =
    source && !grammar.isRead && inputsOfKind(capability, "path").some((name) => FOREIGN_FILE.test(toText(args[name])));
  if (missing.length > 0 || (isCapped && says("all")) || isMine || measuresPart || misnames) return [];

  const has = ({ concept }: Token) =>
    tokens.some((token) => token.concept === concept) || (clause.isNested && concept === "find");
  const signs = anchor.glue
    .filter(has)
    .map(({ concept }) => (VAGUE_VERBS.has(concept) ? COSTS.sameVerb : COSTS.sameGlue));
  const commas = idle.filter(({ concept }) => concept === ",").map(() => COSTS.skippedComma);
  const standing = anchor.cost + (capability.origin.layer === "bundled" ? 0 : COSTS.notBundled);
  const cost = [...signs, ...commas, standing].reduce((sum, part) => sum + part, draft.cost);
  const first = firstWord(tokens, grammar) as Token;
  const hasVerb =
    /^(show|find|check|what|who|when|where|how|is|count)$/.test(first?.concept) ||
    (first?.concept === anchor.lead?.concept &&
      !GLUE.has(first?.concept) &&
      (!grammar.isRead || source !== undefined || anchor.slots.some(({ input }) => isRequired(input))));
  return [{ capability, args, links, isCapped, hasVerb, endsInValue: draft.roles.at(-1) === "value", cost }];
}

/** Every call that accounts for all of a clause's words. */
function readingsOf(clause: Clause): Reading[] {
  const blank: Draft = { roles: clause.tokens.map(() => undefined), args: {}, implied: {}, links: {}, cost: 0 };
  const concepts = new Set(clause.tokens.map(({ concept }) => concept));
  return clause.scene.grammars.flatMap((grammar) =>
    grammar.anchors
      .filter((anchor) => anchor.words.every(({ concept }) => concepts.has(concept)) && opens(clause, grammar, anchor))
      .flatMap((anchor) =>
        apply(clause, grammar, anchor, blank)
          .flatMap((draft) => explain(clause, grammar, draft))
          .flatMap((draft) => finish(clause, grammar, anchor, draft)),
      ),
  );
}

const callOf = ({ capability, args, links }: Reading): string =>
  toJson([
    capability.id,
    Object.entries(args).sort(),
    Object.values(links).map(({ from }) => isPiped(from) || callOf(from)),
  ]);

/** The cheapest reading, unless a different one is as cheap. */
function choose({ scene, tokens, previous }: Clause, readings: Reading[]): Reading | undefined {
  const piping = previous && isPiped(previous) ? readings.filter(takesPipe) : [];
  const [best, ...others] = (piping.length > 0 ? piping : readings).sort((a, b) => a.cost - b.cost);
  const rival = best && others.find((other) => other.cost - best.cost < TIE && callOf(other) !== callOf(best));
  if (rival) scene.onMiss({ clause: tokens, capability: best.capability, rival: rival.capability });
  return rival ? undefined : best;
}

export const readClause = (clause: Clause): Reading | undefined => choose(clause, readingsOf(clause));
