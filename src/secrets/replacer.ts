import { LONGEST_MARK, MARK_END, MARK_PATTERN, MARK_START } from "./marks.ts";
import { MIN_LENGTH, type Spelling } from "./spellings.ts";
import { LONGEST_LOGIN, replaceInLogin, UNFINISHED_LOGIN, URL_LOGIN } from "./url-login.ts";

/** How a string is read: as text, or as bytes with one to a character, so that binary data passes unharmed. */
export type Charset = "utf8" | "latin1";

export interface Replacements {
  spellings: (Spelling & { replacement(): string })[];
  /** For text in the shape of a stored mark. */
  mark(name: string, reference: string, primes: string): string | Buffer;
  /** For the password in a URL. Without this, URLs are left alone. */
  urlPassword?(password: Buffer): string;
}

const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** A short secret counts only as a whole word. */
function patternOf({ before, text }: Spelling): string {
  if (!before && text.length >= MIN_LENGTH) return literally(text);
  return `${before ? "" : "(?<![A-Za-z0-9])"}${literally(before + text)}(?![A-Za-z0-9])`;
}

/** Replaces secrets, marks and the passwords in URLs, in a whole string or in a stream of chunks. */
export class Replacer {
  readonly #charset: Charset;
  readonly #replacements: Replacements;
  /** What takes the place of each text that is sought. */
  readonly #sought = new Map<string, () => string>();
  readonly #pattern: RegExp;

  constructor(charset: Charset, replacements: Replacements) {
    this.#charset = charset;
    this.#replacements = replacements;
    const lengthOf = ({ before, text }: Spelling) => before.length + text.length;
    const longestFirst = replacements.spellings.toSorted((a, b) => lengthOf(b) - lengthOf(a));
    for (const { before, text, replacement } of longestFirst) {
      const sought = this.#encode(before + text);
      let replaced: string | undefined;
      if (!this.#sought.has(sought))
        this.#sought.set(sought, () => (replaced ??= this.#encode(before + replacement())));
    }
    const patterns = [MARK_PATTERN, ...longestFirst.map(patternOf), ...(replacements.urlPassword ? [URL_LOGIN] : [])];
    this.#pattern = new RegExp(this.#encode(patterns.join("|")), "g");
  }

  whole(text: string): string {
    return text.replace(this.#pattern, (...match) => this.#replace(match as RegExpMatchArray));
  }

  /** Replaces what is certain, and holds back an ending that the next chunk may complete. */
  partial(text: string): { done: string; held: string } {
    const cut = this.#unfinishedFrom(text);
    let done = "";
    let at = 0;
    for (const match of text.matchAll(this.#pattern)) {
      if (match.index >= cut) break;
      done += text.slice(at, match.index) + this.#replace(match);
      at = match.index + match[0].length;
    }
    return { done: done + text.slice(at, Math.max(at, cut)), held: text.slice(Math.max(at, cut)) };
  }

  #encode(content: string | Buffer): string {
    const isAsWanted = typeof content === "string" && this.#charset === "utf8";
    return isAsWanted ? content : Buffer.from(content).toString(this.#charset);
  }

  #replace([text, name, reference = "", primes = ""]: RegExpMatchArray): string {
    const replacement = this.#sought.get(text);
    if (replacement) return replacement();
    if (name !== undefined) return this.#encode(this.#replacements.mark(name, reference, primes));
    return replaceInLogin(text, (part, isSecret) => this.#replaceLoginPart(part, isSecret));
  }

  #replaceLoginPart(part: string, isSecret: boolean): string {
    const isPlaceholder = part.includes(this.#encode("‹"));
    if (!isSecret || isPlaceholder || this.#sought.has(part)) return this.whole(part);
    return this.#encode(this.#replacements.urlPassword?.(Buffer.from(part, this.#charset)) ?? "");
  }

  /** Where the earliest secret, mark or URL begins that the text ends in the middle of. */
  #unfinishedFrom(text: string): number {
    let cut = Math.min(this.#unfinishedMarkFrom(text), this.#unfinishedLoginFrom(text));
    for (const wanted of [this.#encode(MARK_START), ...this.#sought.keys()]) {
      let at = text.indexOf(wanted.charAt(0), text.length - wanted.length + 1);
      while (at >= 0 && !wanted.startsWith(text.slice(at))) at = text.indexOf(wanted.charAt(0), at + 1);
      if (at >= 0) cut = Math.min(cut, at);
    }
    return cut;
  }

  #unfinishedMarkFrom(text: string): number {
    const start = this.#encode(MARK_START);
    if (!text.includes(start)) return text.length;
    const opened = text.lastIndexOf(start);
    const isOpen = text.length - opened <= LONGEST_MARK && !text.includes(this.#encode(MARK_END), opened);
    return isOpen ? opened : text.length;
  }

  #unfinishedLoginFrom(text: string): number {
    const login = this.#replacements.urlPassword && UNFINISHED_LOGIN.exec(text.slice(-LONGEST_LOGIN));
    return text.length - (login?.[0].length ?? 0);
  }
}

/** Call it with each chunk, and then with nothing for what was held back. */
export type ChunkFilter = (chunk?: string) => string;

/** The replacer is asked for anew each time, as a step that runs alongside may read another secret. */
export function filterWith(replacer: () => Replacer): ChunkFilter {
  let rest = "";
  return (chunk) => {
    const { done, held } =
      chunk === undefined ? { done: rest && replacer().whole(rest), held: "" } : replacer().partial(rest + chunk);
    rest = held;
    return done;
  };
}
