// The only file that knows how a mark is written. A mark stands in for a secret, and has two forms:
//
//   ‹secret NAME›          in errors, logs and previews. The secret cannot be restored from it.
//   ‹secret NAME #3fa9c1›  in stored values. The digest tells which value and encoding it was, so it can be restored.
//
// Text that merely looks like the second form gains a prime (`#3fa9c1'›`) when it is stored, and loses it when it is
// restored. So nothing that a step prints can fetch a secret.

export const MARK_START = "‹secret ";
export const MARK_END = "›";
export const LONGEST_MARK = 400;
/** A stored mark, as the source of a regular expression. Its groups are the name, the digest and the primes. */
export const MARK_PATTERN = "‹secret ([\\w.-]{1,200}) #([0-9a-f]{6})('*)›";
/** Stands for a credential that has no name. */
export const UNNAMED_MARK = "‹secret›";

const RESTORABLE_MARK = /‹secret ([\w.-]+) #([0-9a-f]{6})›/;
const PLAIN_MARK = /‹secret ([\w.-]+)›/g;

export const plainMark = (name: string): string => `‹secret ${name}›`;
export const storedMark = (name: string, digest: string, primes = ""): string => `‹secret ${name} #${digest}${primes}›`;

/** A quick test for either form, in text or in a Buffer. */
export const holdsMark = (content: { includes(part: string): boolean }): boolean => content.includes(MARK_START);

/** The first mark in a text that a secret could be restored from. */
export function findStoredMark(text: string): { mark: string; name: string; digest: string } | undefined {
  const [mark, name = "", digest = ""] = RESTORABLE_MARK.exec(text) ?? [];
  return mark === undefined ? undefined : { mark, name, digest };
}

export const findPlainMark = (text: string): string | undefined => text.match(PLAIN_MARK)?.[0];

export const replacePlainMarks = (text: string, replace: (name: string) => string): string =>
  text.replace(PLAIN_MARK, (_, name) => replace(name));
