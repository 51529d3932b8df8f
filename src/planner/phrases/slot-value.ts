import type { Value } from "../../core/value.ts";
import type { Slot } from "./phrasings.ts";
import type { ClauseAttempt, StepLink } from "./reading.ts";
import type { Token } from "./tokens.ts";

/** A value that starts at some token. */
export interface SlotValue {
  value: Value;
  /** In place of the value, when another step gives it. */
  link?: StepLink;
  /** In place of the value, when it is a time that is relative to now. */
  expression?: string;
  length: number;
  cost?: number;
  /** Its form shows what it is, so it needs no word beside it to say so. */
  isEvident?: boolean;
  /** It is a plain word, and is taken as a value only because of where it stands. */
  isGuess?: boolean;
}

/** A slot, and the token at which its value might start. */
export interface SlotPlace extends ClauseAttempt {
  slot: Slot;
  at: number;
  token: Token;
}

/** A value that takes up one token. */
export const oneWord = (value: Value, more: Partial<SlotValue> = {}): SlotValue[] => [{ value, length: 1, ...more }];
