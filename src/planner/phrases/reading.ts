import type { Schema } from "../../core/schema.ts";
import type { Fields } from "../../core/value.ts";
import type { Capability } from "../../plan/capability.ts";
import type { WorkingFolder } from "./folder.ts";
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
}

/** A clause, understood as one call. */
export interface Reading {
  capability: Capability;
  args: Fields;
  links: Record<string, StepLink>;
  /** Its list is cut short by a limit that the request did not give. */
  isCapped: boolean;
  /** The clause starts with its own verb or question word. */
  hasVerb: boolean;
  /** The clause ends in a value, which "and b.txt" can then stand in for. */
  endsInValue: boolean;
  /** Of two readings, the cheaper one took fewer liberties. */
  cost: number;
}

/** What is known while a request is read. */
export interface ParseContext {
  grammars: Grammar[];
  folder: WorkingFolder;
  now: Date;
  readPeriod: ReadPeriod;
  /** The clauses read so far. */
  readings: [PhraseClause, Reading[]][];
  /** Counts one try at a phrasing, and throws once there have been far more than any plain request needs. */
  spend(): void;
  /** Hears of each reading that came close, to explain a refusal. */
  onMiss(miss: Miss): void;
}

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

/** A reading in the making. */
export interface PartialReading {
  /** Phrasings can share a word, but not a value. */
  roles: ("word" | "value" | undefined)[];
  args: Fields;
  /** From an example's `with`. A value in the request overrides them. */
  implied: Fields;
  links: Record<string, StepLink>;
  cost: number;
}

export const isPiped = (source: Reading | Piped): source is Piped => "schema" in source;

/** Whether a reading, or one nested in it, takes its data from such a source. */
export const drawsOn = ({ links }: Reading, isSource: (source: Reading | Piped) => boolean): boolean =>
  Object.values(links).some(({ from }) => isSource(from) || (!isPiped(from) && drawsOn(from, isSource)));

export const takesPipe = (reading: Reading): boolean => drawsOn(reading, isPiped);
