import { type Fields, toJson, toText } from "../../core/value.ts";
import { isRequired } from "../../plan/inputs.ts";
import { COSTS } from "./costs.ts";
import { inputsOfKind, isCap, isPerson } from "./inputs.ts";
import { COLUMN_WORDS, FOREIGN_FILE, OPENERS, VAGUE_VERBS } from "./lexicon.ts";
import { findField, isColumn, isTable } from "./links.ts";
import type { Phrasing } from "./phrasings.ts";
import { type ClauseAttempt, isPiped, type PartialReading, type Reading } from "./reading.ts";
import { isCommon, type Token, toToken } from "./tokens.ts";

const idleIn = ({ tokens }: ClauseAttempt, { roles }: PartialReading): Token[] => tokens.filter((_, at) => !roles[at]);
const saysAll = (attempt: ClauseAttempt, draft: PartialReading): boolean =>
  idleIn(attempt, draft).some(({ concept }) => concept === "all");
const sourceOf = ({ links }: PartialReading) => Object.values(links)[0]?.from;

/** What the examples imply under what the request states, unless the two disagree on more than a limit. */
function mergeArguments(attempt: ClauseAttempt, draft: PartialReading): Fields | undefined {
  const { capability } = attempt.grammar;
  const times = [...inputsOfKind(capability, "start"), ...inputsOfKind(capability, "end")];
  // "Recent" and "largest" imply a handful, but not beside "all" or "since Monday".
  const wantsAll = saysAll(attempt, draft) || times.some((name) => name in draft.args);
  const implied = Object.entries(draft.implied).filter(([name, value]) => !(wantsAll && isCap(name) && value !== 1));
  const args = { ...Object.fromEntries(implied), ...draft.args };
  return implied.every(([name, value]) => isCap(name) || toJson(value) === toJson(args[name])) ? args : undefined;
}

/** The fields that the clause names, as the data spells them. Nothing, if the data lacks one. */
function resolveFields(
  { grammar: { capability }, parsing, tokens }: ClauseAttempt,
  anchor: Phrasing,
  draft: PartialReading,
) {
  const source = sourceOf(draft);
  const names = inputsOfKind(capability, "field");
  const said = names.filter((name) => name in draft.args);
  const fields: Fields = {};
  for (const name of said) {
    const word = toText(draft.args[name]);
    const found = source && findField(parsing, source, word);
    // Where the data cannot be seen, "the owner of x.json" may not be about a field at all.
    const isSignalled =
      anchor.words.length > 0 ||
      anchor.slots.length > 2 ||
      tokens.some(({ lower }) => lower === "its" || lower === "their");
    const isPlausible = isSignalled && !word.includes(" ") && (!isCommon(toToken(word)) || COLUMN_WORDS.has(word));
    if (found === null || (found === undefined && !isPlausible)) return undefined;
    // "The totals in orders.csv" is a column, but "the total" may be its sum.
    if (!isSignalled && source && isTable(source) && toToken(word).ending !== "s") return undefined;
    fields[name] = found ?? word;
  }
  if (said.length > 0 || !source || isPiped(source) || !names.some((name) => name in source.args)) return fields;
  // "Sort by total and show the top 3" is still about the total.
  const kept = [...names, ...inputsOfKind(capability, "choice")].filter((name) => !(name in draft.args));
  return Object.fromEntries(Object.entries(source.args).filter(([name]) => kept.includes(name)));
}

/** "Search the last 3 commits for X" and "is the last commit by Ann" cut the list first, where a call filters first. */
function isAboutFew({ tokens }: ClauseAttempt, args: Fields): boolean {
  const opener = tokens.find(({ concept }) => concept !== "please")?.concept;
  const names = Object.keys(args);
  return (opener === "search" || opener === "is") && names.some(isCap) && names.length > 1;
}

/** To "add" something to code or settings takes knowing where it goes, unless the request says "line" or "end". */
function addsBlindly({ tokens, grammar: { capability } }: ClauseAttempt, args: Fields): boolean {
  const says = (pattern: RegExp) => tokens.some(({ concept }) => pattern.test(concept));
  const isStructured = inputsOfKind(capability, "path").some((name) => !/\.(txt|md|log)$/i.test(toText(args[name])));
  return says(/^add$/) && !says(/^(line|end)$/) && isStructured && inputsOfKind(capability, "data").length > 0;
}

/** Whether the call would do something other than what the words say, though each has its place. */
function misleads(attempt: ClauseAttempt, draft: PartialReading, args: Fields, isCapped: boolean): boolean {
  const { tokens, grammar } = attempt;
  const { capability, isRead } = grammar;
  const source = sourceOf(draft);
  const saysMine = idleIn(attempt, draft).some(({ lower }) => /^(i|i've|my|mine)$/.test(lower));
  if (saysMine && Object.keys(capability.inputs).some(isPerson)) return true;
  if (isCapped && saysAll(attempt, draft)) return true;
  if (isAboutFew(attempt, args)) return true;
  // "Remove it from the repository" may well mean to keep the file.
  const saysFromHere = tokens.some(({ concept }, at) => concept === "here" && tokens[at - 1]?.concept === "from");
  if (capability.effect === "destructive" && saysFromHere) return true;
  if (addsBlindly(attempt, args)) return true;
  if (!source) return false;
  // "How many customers are in orders.csv" may count each of them once.
  if (capability.output?.type === "integer" && isColumn(source)) return true;
  // A count or a ranking of the first twenty is not one of the whole.
  if (isRead) return !isPiped(source) && source.isCapped && capability.output?.type !== "string";
  return inputsOfKind(capability, "path").some((name) => FOREIGN_FILE.test(toText(args[name])));
}

function costOf(attempt: ClauseAttempt, anchor: Phrasing, draft: PartialReading): number {
  const { tokens, depth, grammar } = attempt;
  // The object of another clause is all that can be found, and not just what a listing shows.
  const isSaid = ({ concept }: Token) =>
    (depth && concept === "find") || tokens.some((token) => token.concept === concept);
  return [
    anchor.cost,
    anchor.words.length * COSTS.sameWord,
    grammar.capability.origin.layer === "bundled" ? 0 : COSTS.notBundled,
    ...anchor.glue.filter(isSaid).map(({ concept }) => (VAGUE_VERBS.has(concept) ? COSTS.sameVerb : COSTS.sameGlue)),
    ...idleIn(attempt, draft).map(({ concept }) => (concept === "," ? COSTS.skippedComma : 0)),
  ].reduce((sum, part) => sum + part, draft.cost);
}

function hasVerb({ tokens, grammar }: ClauseAttempt, { lead, slots }: Phrasing): boolean {
  const first = tokens.find(({ concept }) => concept !== "please")?.concept ?? "";
  const takesObject = slots.some(({ input }) => isRequired(input));
  return !grammar.isRead || OPENERS.has(first) || (first === lead?.concept && takesObject);
}

/** The call that a draft amounts to, if it is whole and honest. */
export function buildCall(attempt: ClauseAttempt, anchor: Phrasing, draft: PartialReading): Reading[] {
  const { capability } = attempt.grammar;
  const [merged, fields] = [mergeArguments(attempt, draft), resolveFields(attempt, anchor, draft)];
  if (!merged || !fields) return [];
  // An example sets a flag to false only to rule out those that set it.
  const stated = Object.entries(merged).filter(
    ([name, value]) => value !== false || capability.inputs[name]?.default !== false,
  );
  const args = { ...Object.fromEntries(stated), ...fields };
  const unsaid = Object.entries(capability.inputs).filter(([name]) => !(name in draft.args) && !(name in draft.links));
  const missing = unsaid.filter(([name, input]) => isRequired(input) && !(name in args)).map(([name]) => name);
  if (missing.length > 0) attempt.parsing.onMiss({ clause: attempt.tokens, capability, missing });
  const isCapped = unsaid.some(([name, input]) => isCap(name) && Number(args[name] ?? input.default) > 1);
  if (missing.length > 0 || misleads(attempt, draft, args, isCapped)) return [];
  return [
    {
      capability,
      args,
      links: draft.links,
      isCapped,
      hasVerb: hasVerb(attempt, anchor),
      endsInValue: draft.roles.at(-1) === "value",
      cost: costOf(attempt, anchor, draft),
    },
  ];
}
