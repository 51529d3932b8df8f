// Compares two requests word by word.

interface RequestWord {
  text: string;
  /** `code` is a file, an id, a date or a URL: text whose digits or punctuation show that it is a value. */
  kind: "quoted" | "number" | "code" | "word";
}

/** A word of the earlier request, and the one in its place now. */
export interface Swap {
  kind: RequestWord["kind"];
  from: string;
  to: string;
}

const MOST_SWAPS = 6;

const CLOSING_MARK = /(?<=[\p{L}\p{N}"'”])[.?]$/u;
/** Quoted text, or else a run of characters. A comma or semicolon after either is a piece of its own. */
const PIECE = /(?:"([^"]*)"|'([^']*)'|“([^”]*)”|`([^`]*)`)(?![^\s,;])|\S+?(?=[,;]?(?:\s|$))/g;

function kindOf(text: string): RequestWord["kind"] {
  if (/^(0|[1-9]\d*)(\.\d+)?$/.test(text)) return "number";
  return /[\d/.@*_]/.test(text) ? "code" : "word";
}

export function wordsOf(request: string): RequestWord[] {
  const pieces = request.trim().replace(CLOSING_MARK, "").matchAll(PIECE);
  return Array.from(pieces, ([whole, ...insideQuotes], at): RequestWord => {
    const quoted = insideQuotes.find((inside) => inside !== undefined);
    if (quoted !== undefined) return { text: quoted, kind: "quoted" };
    const hasOpeningCapital = at === 0 && /^\p{Lu}\p{Ll}+$/u.test(whole);
    const text = hasOpeningCapital ? whole.toLowerCase() : whole;
    return { text, kind: kindOf(text) };
  });
}

/** The words in which two requests of one length differ. Nothing, if the requests are too unlike to compare. */
export function swapsBetween(before: RequestWord[], now: RequestWord[]): Swap[] | undefined {
  if (before.some(({ kind }, at) => kind !== now[at]?.kind)) return undefined;
  const pairs = before.map(({ kind, text }, at) => ({ kind, from: text, to: now[at]?.text ?? "" }));
  const swaps = pairs.filter(({ from, to }) => from !== to);
  return swaps.length <= MOST_SWAPS && swaps.length < before.length ? swaps : undefined;
}
