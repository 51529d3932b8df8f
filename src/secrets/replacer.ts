import { LONGEST_MARK, MARK_END, MARK_PATTERN, MARK_START } from "./marks.ts";

/** How text is seen: as it is, or as its UTF-8 bytes, one to a character, so that binary data passes unharmed. */
export type TextEncoding = (text: string) => string;
export const asText: TextEncoding = (text) => text;
export const asBytes: TextEncoding = (text) => Buffer.from(text).toString("latin1");

const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** Replaces fixed texts, and text in the shape of a mark, in a whole string or in a stream of chunks. */
export class Replacer {
  readonly #fixed: Map<string, string>;
  readonly #pattern: RegExp;
  readonly #replace: (match: RegExpMatchArray) => string;
  readonly #encode: TextEncoding;

  constructor(
    encode: TextEncoding,
    fixed: [string, string][],
    onMark: (name: string, digest: string, primes: string) => string,
  ) {
    this.#encode = encode;
    this.#fixed = new Map(fixed.map(([text, replacement]) => [encode(text), encode(replacement)]));
    const longestFirst = [...this.#fixed.keys()].sort((a, b) => b.length - a.length);
    this.#pattern = new RegExp([encode(MARK_PATTERN), ...longestFirst.map(literally)].join("|"), "g");
    this.#replace = ([text, name = "", digest = "", primes = ""]) =>
      this.#fixed.get(text) ?? encode(onMark(name, digest, primes));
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

  #unfinishedFrom(text: string): number {
    const opening = this.#encode(MARK_START);
    const tail = Math.max(0, text.length - LONGEST_MARK);
    const opened = text.slice(tail).lastIndexOf(opening);
    let cut = opened >= 0 && !text.includes(this.#encode(MARK_END), tail + opened) ? tail + opened : text.length;
    for (const wanted of [opening, ...this.#fixed.keys()]) {
      let at = text.indexOf(wanted.charAt(0), text.length - wanted.length + 1);
      while (at >= 0 && !wanted.startsWith(text.slice(at))) at = text.indexOf(wanted.charAt(0), at + 1);
      if (at >= 0) cut = Math.min(cut, at);
    }
    return cut;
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
