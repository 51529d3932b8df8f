import { basename } from "node:path";
import { toJson } from "../../expression/value.ts";
import { LOCATIVES, PREPOSITIONS } from "./lexicon.ts";
import { referTo } from "./links.ts";
import type { Grammar, Phrasing, Slot } from "./phrasings.ts";
import { type Clause, COSTS, type Draft } from "./reading.ts";
import { type Token, toToken } from "./tokens.ts";
import { type Found, periodArguments, valuesAt } from "./values.ts";

const LONGEST_PERIOD = 9;

export function mark(draft: Draft, role: "word" | "value", from: number, to = from + 1): Draft {
  return { ...draft, roles: draft.roles.map((old, at) => (at >= from && at < to ? (old ?? role) : old)) };
}

const isFree = ({ roles }: Draft, from: number, to: number): boolean => roles.slice(from, to).every((role) => !role);
const isPlace = ({ kind, input }: Slot): boolean =>
  kind === "path" || kind === "url" || kind === "data" || !!input.items?.format;

export function sameCue(slot: Slot, given: Token | undefined, isRead: boolean): boolean {
  const [wanted, found = ""] = [slot.cue?.concept, given?.concept];
  return wanted === found || (isRead && isPlace(slot) && LOCATIVES.has(found) && LOCATIVES.has(wanted ?? "in"));
}

/** Takes in the words that only dress a value: "the file called a.txt", "the docs folder", "the users in users.csv". */
function widen({ tokens }: Clause, slot: Slot, start: number, end: number): [number, number] {
  const isNoun = (token?: Token) =>
    (slot.kind === "path" || slot.kind === "list") && /^(file|folder)$/.test(token?.concept ?? "") && !token?.ending;
  const isOwn = (token?: Token) => token?.concept === slot.cue?.concept || token?.concept === slot.left?.concept;
  let [from, to] = [start, isNoun(tokens[end]) ? end + 1 : end];
  if (tokens[from - 1]?.concept === "called" && !isOwn(tokens[from - 1])) from--;
  if (isNoun(tokens[from - 1]) && !isOwn(tokens[from - 1]) && to === end) from--;
  while (/^(the|please)$/.test(tokens[from - 1]?.concept ?? "") || tokens[from - 1]?.lower === "my") from--;
  return [from, to];
}

/** The draft with a value in a slot, if the words around the value are those around the slot. */
function place(
  clause: Clause,
  grammar: Grammar,
  phrasing: Phrasing,
  slot: Slot,
  draft: Draft,
  at: number,
  found: Found,
) {
  const { tokens } = clause;
  const end = at + found.length;
  const [from, to] = widen(clause, slot, at, end);
  const [before, after] = [tokens[from - 1], tokens[to]];
  const isCued = PREPOSITIONS.has(before?.concept ?? "") && draft.roles[from - 1] !== "value";
  const follows =
    before?.concept === slot.left?.concept ||
    (slot.kind === "field" && before?.concept === "it") ||
    (slot.left?.text.startsWith("{") && draft.roles[from - 1] === "value");
  const precedes = slot.right !== undefined && tokens[end]?.concept === slot.right.concept;
  let cost = found.cost ?? 0;

  if (isCued) {
    // The cue of "of the last 5 commits" or "with status open" belongs to the words that follow the value.
    const isIdle = !slot.cue && (precedes || slot.kind === "number") && LOCATIVES.has(before?.concept ?? "");
    if (!sameCue(slot, before, grammar.isRead) && !(isIdle && grammar.isRead)) return undefined;
    if (!slot.cue && phrasing.words.length === 0 && isPlace(slot)) return undefined;
  } else if (slot.cue) {
    const isImplied = slot.cue.concept === "called" ? follows : grammar.isRead && isPlace(slot) && found.isEvident;
    if (!isImplied || (slot.cue.concept !== "called" && !LOCATIVES.has(slot.cue.concept))) return undefined;
    cost += COSTS.noCue;
  }
  if (!slot.cue) {
    const counts =
      slot.kind === "number" && slot.right && phrasing.words.some(({ concept }) => concept === after?.concept);
    const isLoose = found.isEvident && (grammar.isRead || slot.kind === "choice");
    if (!(slot.left && follows) && !precedes && !counts && !isLoose && !(isCued && isPlace(slot))) return undefined;
  }
  // In "search for duplicate files", the word describes what follows it.
  const endsPhrase =
    !after ||
    precedes ||
    PREPOSITIONS.has(after.concept) ||
    /^(,|and|please|here|since|until|before|after|between|today|yesterday|this|last)$/.test(after.concept);
  if (
    found.isGuess &&
    (!endsPhrase || (phrasing.isDerived && !slot.isAnnounced && phrasing.lead?.lower !== slot.name))
  ) {
    return undefined;
  }

  let placed = mark(mark(draft, "value", at, end), "word", isCued ? from - 1 : from, to);
  const topic = slot.kind === "path" && isCued && toToken(basename(String(found.value)).split(".")[0] ?? "").concept;
  const noun = tokens.findLastIndex(({ concept }, index) => index < from - 1 && concept !== "is" && concept !== "the");
  if (topic && clause.isNested && tokens[noun]?.concept === topic) placed = mark(placed, "word", noun);
  return { ...placed, cost: draft.cost + cost };
}

function fillPeriod(clause: Clause, grammar: Grammar, draft: Draft, slot: Slot): Draft[] {
  const drafts: Draft[] = [];
  for (let at = 0; at < clause.tokens.length; at++) {
    for (let end = Math.min(clause.tokens.length, at + LONGEST_PERIOD); end > at; end--) {
      const args =
        isFree(draft, at, end) && periodArguments(grammar, { ...clause, tokens: clause.tokens.slice(at, end) });
      // "Before Monday" is not "Monday" with a word to spare.
      if (!args || Object.keys(args).some((name) => name in draft.args)) continue;
      if (slot.cue || slot.name in args)
        drafts.push({ ...mark(draft, "value", at, end), args: { ...draft.args, ...args } });
      at = end - 1;
      break;
    }
  }
  return drafts;
}

/** Every way to fill a slot from the words that are still free. */
export function fillSlot(clause: Clause, grammar: Grammar, phrasing: Phrasing, slot: Slot, draft: Draft): Draft[] {
  if (slot.kind === "start" || slot.kind === "end") return fillPeriod(clause, grammar, draft, slot);
  if (slot.name in draft.args || slot.name in draft.links) return [];
  return clause.tokens.flatMap((token, at) => {
    if (draft.roles[at]) return [];
    if (token.concept === "it") {
      const reference = referTo(clause, grammar, slot, token);
      const placed =
        reference && place(clause, grammar, phrasing, slot, draft, at, { value: null, length: 1, isEvident: true });
      if (!placed || ("link" in reference && reference.link.spread && phrasing.words.length === 0)) return [];
      return "link" in reference
        ? { ...placed, links: { ...draft.links, [slot.name]: reference.link } }
        : { ...placed, args: { ...draft.args, [slot.name]: reference.value } };
    }
    return valuesAt({ ...clause, grammar, slot, at, token }).flatMap((found) => {
      const placed = isFree(draft, at, at + found.length) && place(clause, grammar, phrasing, slot, draft, at, found);
      return placed ? { ...placed, args: { ...draft.args, [slot.name]: found.value } } : [];
    });
  });
}

/** The draft with a phrasing's words ticked off and its `with` added, unless one is absent or clashes. */
export function fillWords({ tokens }: Clause, phrasing: Phrasing, start: Draft): Draft | undefined {
  let draft = start;
  for (const word of phrasing.words) {
    const fits = (token: Token, at: number) => token.concept === word.concept && draft.roles[at] !== "value";
    const fresh = tokens.findIndex((token, at) => fits(token, at) && !draft.roles[at]);
    const at = fresh >= 0 ? fresh : tokens.findIndex(fits);
    const token = tokens[at];
    if (!token) return undefined;
    if (token.ending !== word.ending) {
      // "Commit a.txt" is an order, and not a question about commits; "list users" is not "get the user".
      const isOrder = at === 0 && !token.ending && tokens.length > 1 && !phrasing.words.includes(tokens[1] as Token);
      const isNumbered = [token.ending, word.ending].sort().join() === ",s" && word !== phrasing.lead;
      if ((isOrder && !start.roles.includes("word")) || (isNumbered && (phrasing.isDerived || word.ending === "")))
        return undefined;
      draft = { ...draft, cost: draft.cost + COSTS.otherEnding };
    }
    draft = mark(draft, "word", at);
  }
  const implied = Object.entries(phrasing.implies);
  if (implied.some(([name, value]) => name in draft.implied && toJson(draft.implied[name]) !== toJson(value)))
    return undefined;
  return { ...draft, implied: { ...draft.implied, ...phrasing.implies } };
}
