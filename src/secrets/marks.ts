// The only file that knows how a mark is written. A mark stands in for a secret, and has three forms:
//
//   ‹secret NAME›           in errors, logs and previews. The secret cannot be restored from it.
//   ‹secret NAME #3fa9c1›   in stored values, for a variable. The digest tells which value and encoding it was.
//   ‹secret NAME #=Zk9x…›   in stored values, for a secret that no variable holds. It is sealed: see sealing.ts.
//
// The part after `#` is the mark's reference. Text that merely looks like a stored mark gains a prime (`#3fa9c1'›`)
// when it is stored, and loses it when it is restored. So nothing that a step prints can fetch a secret.

import { mapParts, type Value } from "../core/value.ts";

export const MARK_START = "‹secret ";
export const MARK_END = "›";
export const LONGEST_MARK = 17_000;

const REFERENCE = "[0-9a-f]{6}|=[\\w-]{38,16500}";
/** A stored mark, as the source of a regular expression. Its groups are the name, the reference and the primes. */
export const MARK_PATTERN = `‹secret ([\\w.-]{1,200}) #(${REFERENCE})('*)›`;
/** Stands for a credential that has no name. */
export const UNNAMED_MARK = "‹secret›";

const RESTORABLE_MARK = new RegExp(`‹secret ([\\w.-]+) #(${REFERENCE})›`, "g");
const PLAIN_MARK = /‹secret ([\w.-]+)›/g;

export interface StoredMark {
  mark: string;
  name: string;
  reference: string;
}

export const plainMark = (name: string): string => `‹secret ${name}›`;
export const storedMark = (name: string, reference: string, primes = ""): string =>
  `‹secret ${name} #${reference}${primes}›`;

/** A variable's, a field's or an input's name, as a mark can hold it. */
export const markName = (name: string): string => name.replace(/[^\w.-]/g, "_").slice(0, 200) || "value";

export const isSealed = (reference: string): boolean => reference.startsWith("=");

/** A quick test for any form, in text or in a Buffer. */
export const holdsMark = (content: { includes(part: string): boolean }): boolean => content.includes(MARK_START);

/** The marks in a text that a secret could be restored from. */
export const storedMarksIn = (text: string): StoredMark[] =>
  Array.from(text.matchAll(RESTORABLE_MARK), ([mark, name = "", reference = ""]) => ({ mark, name, reference }));

export const findStoredMark = (text: string): StoredMark | undefined => storedMarksIn(text)[0];

export const replaceStoredMarks = (text: string, replace: (found: StoredMark, offset: number) => string): string =>
  text.replace(RESTORABLE_MARK, (mark, name, reference, offset) => replace({ mark, name, reference }, offset));

/** For text that is only shown, where a sealed mark would be long and of no use. */
export const withShortMarks = (text: string): string =>
  replaceStoredMarks(text, ({ mark, name, reference }) => (isSealed(reference) ? plainMark(name) : mark));

export const findPlainMark = (text: string): string | undefined => text.match(PLAIN_MARK)?.[0];

export const replacePlainMarks = (text: string, replace: (name: string) => string): string =>
  text.replace(PLAIN_MARK, (_, name) => replace(name));

/** As `withShortMarks`, for each text in a value. */
export const shortenMarks = (value: Value): Value =>
  typeof value === "string" && holdsMark(value) ? withShortMarks(value) : mapParts(value, shortenMarks);
