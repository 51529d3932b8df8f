// The types that the phrase planner's files share. Its words, by "show the last 5 commits by Ann":
//
//   phrasing   an example from a manifest, such as "show the last {limit} commits"
//   slot       a place in a phrasing for an input's value: {limit}
//   cue        the preposition before a slot: "by" in "commits by {author}"
//   glue       a word that may be there or not: "show", "the"
//   anchor     the one phrasing that a clause has to contain whole
//   modifier   a further phrasing, or part of one, that explains more of the clause's words: "by {author}"
//   draft      a match in progress, which records the words that are explained so far
//   reading    a finished match: one call with its arguments

import type { Schema } from "../../core/schema.ts";
import { type Fields, toText } from "../../core/value.ts";
import type { Capability } from "../../plan/capability.ts";
import type { WorkingFolder } from "../folder.ts";
import { inputKindOf } from "./inputs.ts";
import type { Answer } from "./missing-value.ts";
import type { Grammar } from "./phrasings.ts";
import type { ReadPeriod } from "./time.ts";
import type { Token } from "./tokens.ts";

/** Data that was piped in. */
export interface Piped {
  schema: Schema;
}

/** How an input takes its value from another step. */
export interface StepLink {
  from: Reading | Piped;
  /** One field of the output, or with `each` or `all`, that field of every row. */
  field?: string;
  spread?: "each" | "all";
  /** A list of texts, given as lines. */
  isJoined?: boolean;
  /** Lines that come without the last one's line end, which a file of them needs. */
  lacksLineEnd?: boolean;
}

/** A clause, understood as one call. */
export interface Reading {
  capability: Capability;
  args: Fields;
  /** For the arguments that are relative times: the expressions that the plan holds in place of their values. */
  expressions: Record<string, string>;
  links: Record<string, StepLink>;
  /** More arguments, which narrow its rows to just those that were named. They apply if each row is acted on. */
  exactArgs: Fields;
  /** Its list is cut short by a limit that the request did not give. */
  isCapped: boolean;
  /** Its list holds more than the request named. */
  hasExtraRows: boolean;
  /** An earlier clause that this one makes needless, as a copy does the reading in "read a.txt and save it as b.txt". */
  replaces?: Reading | Piped;
  /** A required input that the clause gives no value for. */
  missing?: string;
  /** The clause starts with its own verb or question word. */
  hasVerb: boolean;
  /** The clause ends in a value, which "and b.txt" can then stand in for. */
  endsInValue: boolean;
  /** Of two readings, the one with the lower cost assumes less. See costs.ts. */
  cost: number;
}

/** What is known while a request is read. */
export interface ParseContext {
  grammars: Grammar[];
  folder: WorkingFolder;
  now: Date;
  readPeriod: ReadPeriod;
  /** The request changes something, so a name stands only for itself: "core" is not core.py, nor "readme" README.md. */
  isExact: boolean;
  /** A call may lack one required value, which is then asked for. `answer` is the reply to that question. */
  mayLackValue?: boolean;
  answer?: Answer;
  /** The clauses read so far. */
  readings: [PhraseClause, Reading[]][];
  /** Counts one try at a phrasing, and throws once there have been far more than any plain request needs. */
  countTry(): void;
  /** Records each attempt that came close, so that a refusal can be explained. */
  onMiss(miss: Miss): void;
}

/** An attempt that failed, and why. */
export interface Miss {
  clause: Token[];
  capability: Capability;
  unplaced?: Token[];
  missing?: string[];
  /** Another capability that fits as well. */
  rival?: Capability;
}

export interface PhraseClause {
  parsing: ParseContext;
  tokens: Token[];
  /** What "it" stands for. */
  previous?: Reading | Piped;
  /** How many clauses it is the object of: one for the commits in "save the last 20 commits". */
  depth?: number;
}

/** A clause, tried against one capability. */
export interface ClauseAttempt extends PhraseClause {
  grammar: Grammar;
}

/** A draft: a reading that is not finished yet. */
export interface PartialReading {
  /** What each of the clause's tokens has been taken as. Two phrasings can share a word, but not a value. */
  roles: ("word" | "value" | undefined)[];
  args: Fields;
  expressions: Record<string, string>;
  /** From an example's `with`. A value in the request overrides them. */
  implied: Fields;
  links: Record<string, StepLink>;
  cost: number;
}

/** A call that is about to be accepted. */
export interface Candidate extends ClauseAttempt {
  draft: PartialReading;
  args: Fields;
  /** Its list is cut short by a limit that the request did not give. */
  isCapped: boolean;
}

export const isPiped = (source: Reading | Piped): source is Piped => "schema" in source;

export const outputOf = (source: Reading | Piped): Schema =>
  isPiped(source) ? source.schema : (source.capability.output ?? {});

/** The file that a call gives whole, as text or as data. Nothing, if it gives a part of a file or facts about one. */
export function wholeFileOf(source: Reading | Piped): string | undefined {
  if (isPiped(source)) return undefined;
  const { effect, inputs, output = {} } = source.capability;
  // An input such as `lines` cuts the file short even when it is not given. An optional one does not.
  const [only, another] = Object.entries(inputs).filter(
    ([name, input]) => inputKindOf(name, input) !== "choice" && !input.optional && input.default !== false,
  );
  const givesContent = effect === "read" && (output.type === undefined || output.type === "string");
  if (!only || another || only[1].kind !== "file" || !givesContent) return undefined;
  const [name] = only;
  return Object.keys(source.args).join() === name ? toText(source.args[name]) : undefined;
}

/** Whether a reading, or one nested in it, takes its data from such a source. */
export const drawsOn = ({ links }: Reading, isSource: (source: Reading | Piped) => boolean): boolean =>
  Object.values(links).some(({ from }) => isSource(from) || (!isPiped(from) && drawsOn(from, isSource)));

export const takesPipe = (reading: Reading): boolean => drawsOn(reading, isPiped);
