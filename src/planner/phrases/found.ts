import type { Value } from "../../expression/value.ts";
import type { Slot } from "./phrasings.ts";
import type { Attempt, Link } from "./reading.ts";
import type { Token } from "./tokens.ts";

/** A value that starts at some token. */
export interface Found {
  value: Value;
  /** In place of the value, when another step gives it. */
  link?: Link;
  length: number;
  cost?: number;
  /** Its form shows what it is, so it needs no word beside it to say so. */
  isEvident?: boolean;
  /** A plain word, which only its place makes a value. */
  isGuess?: boolean;
}

export interface Place extends Attempt {
  slot: Slot;
  at: number;
  token: Token;
}

export const one = (value: Value, more: Partial<Found> = {}): Found[] => [{ value, length: 1, ...more }];
