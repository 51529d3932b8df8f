// What the terminal and the dashboard say alike.

// Control characters other than tab and newline, and the marks that reorder text.
const UNSAFE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Text from outside, made safe to show. Apply it before any colour. */
export const safeText = (text: string): string =>
  text.replaceAll("\r\n", "\n").replace(UNSAFE, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);

export const plural = (count: number, noun: string, many = `${noun}s`): string =>
  `${count} ${count === 1 ? noun : many}`;

export function showDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  return ms < 60_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.floor(ms / 60_000)} min ${Math.floor(ms / 1000) % 60} s`;
}

/** A word as one would type it into a shell. Placeholders need no quotes. */
export const quoteWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word.replace(/‹[\w .[\]-]*›/g, "_")) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

/** Runs a sticky or global pattern from a place in the text. */
export function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}
