// Turns a draft, in which every word has its place, into a call with its arguments and its cost.

import { type Fields, own, toJson, toText } from "../../core/value.ts";
import { isRequired } from "../../plan/inputs.ts";
import { COSTS } from "./costs.ts";
import { withFormatOfName } from "./file-types.ts";
import { flagsAddingRows, inputsOfKind, isLimitInput } from "./inputs.ts";
import { COLUMN_WORDS, OPENERS, VAGUE_VERBS } from "./lexicon.ts";
import { findField, isTable } from "./links.ts";
import { ignoredWords, misleads, saysAll } from "./misleads.ts";
import { answeredValue } from "./missing-value.ts";
import type { Phrasing } from "./phrasings.ts";
import { type ClauseAttempt, isPiped, type PartialReading, type Reading } from "./reading.ts";
import { isCommon, type Token, toToken } from "./tokens.ts";

/** The arguments that the request states, with those that the examples imply. Nothing, if they disagree. */
function mergeArguments({ grammar: { capability }, tokens }: ClauseAttempt, draft: PartialReading): Fields | undefined {
  const times = [...inputsOfKind(capability, "start"), ...inputsOfKind(capability, "end")];
  // "Recent" and "largest" imply a limit, but not beside "all" or "since Monday".
  const wantsAll = saysAll(tokens, draft) || times.some((name) => name in draft.args);
  const implied = Object.entries(draft.implied).filter(
    ([name, value]) => !(wantsAll && isLimitInput(name) && value !== 1),
  );
  const args = { ...Object.fromEntries(implied), ...draft.args };
  // Only a limit that the request states may differ from the implied one.
  const agrees = implied.every(([name, value]) => isLimitInput(name) || toJson(value) === toJson(args[name]));
  return agrees ? withFormatOfName(capability, args) : undefined;
}

/** The fields that the clause names, as the data spells them. Nothing, if the data lacks one. */
function resolveFields(attempt: ClauseAttempt, anchor: Phrasing, draft: PartialReading): Fields | undefined {
  const { grammar, parsing, tokens } = attempt;
  const source = Object.values(draft.links)[0]?.from;
  const fieldInputs = inputsOfKind(grammar.capability, "field");
  const stated = fieldInputs.filter((name) => name in draft.args);

  // "Sort by total and show the top 3" is still about the total.
  if (stated.length === 0 && source && !isPiped(source) && fieldInputs.some((name) => name in source.args)) {
    const inheritable = [...fieldInputs, ...inputsOfKind(grammar.capability, "choice")];
    const isInherited = (name: string) => inheritable.includes(name) && !(name in draft.args);
    return Object.fromEntries(Object.entries(source.args).filter(([name]) => isInherited(name)));
  }

  // Without a word such as "sort", "column" or "its", "the owner of x.json" may not be about a field at all.
  const speaksOfField =
    anchor.words.length > 0 || anchor.slots.length > 2 || tokens.some(({ lower }) => /^(its|their)$/.test(lower));
  const fields: Fields = {};
  for (const name of stated) {
    const word = toText(draft.args[name]);
    const found = source && findField(parsing, source, word);
    const couldBeField = speaksOfField && !word.includes(" ") && (!isCommon(toToken(word)) || COLUMN_WORDS.has(word));
    if (found === null || (found === undefined && !couldBeField)) return undefined;
    // "The totals in orders.csv" is a column, but "the total" may be its sum.
    if (!speaksOfField && source && isTable(source) && toToken(word).ending !== "s") return undefined;
    fields[name] = found ?? word;
  }
  return fields;
}

function costOf({ tokens, depth, grammar }: ClauseAttempt, anchor: Phrasing, draft: PartialReading): number {
  // In "count the files", the files are all that can be found, and not just those that a listing shows.
  const isSaid = ({ concept }: Token) =>
    (depth && concept === "find") || tokens.some((token) => token.concept === concept);
  const costs = [
    anchor.cost,
    anchor.words.length * COSTS.sameWord,
    grammar.capability.origin.layer === "bundled" ? 0 : COSTS.notBundled,
    ...anchor.glue.filter(isSaid).map(({ concept }) => (VAGUE_VERBS.has(concept) ? COSTS.sameVerb : COSTS.sameGlue)),
    ...ignoredWords(tokens, draft).map(({ concept }) => (concept === "," ? COSTS.skippedComma : 0)),
  ];
  return costs.reduce((sum, cost) => sum + cost, draft.cost);
}

function hasVerb({ tokens, grammar }: ClauseAttempt, { lead, slots }: Phrasing): boolean {
  const first = tokens.find(({ concept }) => concept !== "please")?.concept ?? "";
  const takesObject = slots.some(({ input }) => isRequired(input));
  return !grammar.isRead || OPENERS.has(first) || (first === lead?.concept && takesObject);
}

/**
 * The arguments that leave only the rows which the clause names. "List the files" shows folders too, and *.log finds
 * A.LOG, which is helpful until the next clause is "and delete them".
 */
function exactArguments({ tokens, grammar: { capability } }: ClauseAttempt, args: Fields): Fields {
  const exact: Fields = {};
  for (const name of inputsOfKind(capability, "choice")) {
    const { enum: choices = [], default: fallback } = capability.inputs[name] ?? {};
    const [named, another] = choices.filter((choice) => tokens.some(({ concept }) => concept === choice));
    if (!(name in args) && fallback === undefined && named !== undefined && another === undefined) exact[name] = named;
  }
  for (const name of inputsOfKind(capability, "glob")) {
    const matchesCase = `${name}_case`;
    if (matchesCase in capability.inputs && /[*?[{]/.test(toText(args[name] ?? ""))) exact[matchesCase] = true;
  }
  return exact;
}

/** "The modified files" names one state of a status's rows, but the call gives the untracked ones too. */
function namesUnfilteredState({ tokens, grammar: { capability } }: ClauseAttempt, args: Fields): boolean {
  const states = Object.values(capability.output?.items?.properties ?? {}).flatMap((field) => field.enum ?? []);
  return tokens.some(
    ({ lower, ending }) => ending === "ed" && states.includes(lower) && !Object.values(args).includes(lower),
  );
}

/** The draft with the value that the planner asked for, if it is one that this call lacks. */
function withAnswer({ parsing: { answer }, grammar }: ClauseAttempt, draft: PartialReading): PartialReading {
  const input = answer && own(grammar.capability.inputs, answer.name);
  if (!input || !isRequired(input) || answer.name in { ...draft.args, ...draft.implied, ...draft.links }) return draft;
  return { ...draft, args: { ...draft.args, [answer.name]: answeredValue(answer, input) } };
}

/** The call that a draft amounts to. Nothing, if it lacks an argument or would do something else than was asked. */
export function buildCall(attempt: ClauseAttempt, anchor: Phrasing, said: PartialReading): Reading[] {
  const { capability } = attempt.grammar;
  const draft = withAnswer(attempt, said);
  const merged = mergeArguments(attempt, draft);
  const fields = resolveFields(attempt, anchor, draft);
  if (!merged || !fields) return [];
  // An example sets a flag to false only to rule out the examples that set it.
  const needed = Object.entries(merged).filter(
    ([name, value]) => value !== false || capability.inputs[name]?.default !== false,
  );
  const args = { ...Object.fromEntries(needed), ...fields };

  const unsaid = Object.entries(capability.inputs).filter(([name]) => !(name in draft.args) && !(name in draft.links));
  const missing = unsaid.filter(([name, input]) => isRequired(input) && !(name in args)).map(([name]) => name);
  const [lacking] = missing;
  const isAskable = (name: string) => !attempt.depth && !inputsOfKind(capability, "data").includes(name);
  if (lacking && !(attempt.parsing.mayLackValue && missing.length === 1 && isAskable(lacking))) {
    attempt.parsing.onMiss({ clause: attempt.tokens, capability, missing });
    return [];
  }
  const isCapped = unsaid.some(([name, input]) => isLimitInput(name) && Number(args[name] ?? input.default) > 1);
  if (misleads({ ...attempt, draft, args, isCapped })) return [];
  return [
    {
      capability,
      args,
      expressions: draft.expressions,
      links: draft.links,
      exactArgs: exactArguments(attempt, args),
      isCapped,
      missing: lacking,
      hasExtraRows: flagsAddingRows(capability, args).length > 0 || namesUnfilteredState(attempt, args),
      hasVerb: hasVerb(attempt, anchor),
      endsInValue: draft.roles.at(-1) === "value",
      cost: costOf(attempt, anchor, draft),
    },
  ];
}
