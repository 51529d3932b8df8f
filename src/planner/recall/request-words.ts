import { CALENDAR_NAME } from "./derived-values.ts";

interface RequestWord {
  text: string;
  kind: "quoted" | "number" | "code" | "name" | "plain";
}

/** A word of the earlier request, and the one in its place now. */
export interface Swap {
  kind: RequestWord["kind"];
  from: string;
  to: string;
}

const MOST_SWAPS = 6;

/** Words that may be capitalised and still name nobody. */
export const NOT_A_NAME =
  /^(i|me|my|myself|us|you|him|her|them|it|this|that|here|all|both|none|no|not|and|or|only|others?|(any|every|some|no) ?(one|body|thing|where)?|now|today|tonight|yesterday|tomorrow|last|next|first|latest)$/i;

/** After these, any word is a value. */
const NAMING = /\b(called|named|titled|the word) $/i;

function kindOf(text: string, before: string): RequestWord["kind"] {
  if (/^(0|[1-9]\d*)(\.\d+)?$/.test(text)) return "number";
  if (/[\d/.@*_]/.test(text)) return "code";
  const isName = /^\p{Lu}/u.test(text) || NAMING.test(before);
  return isName && !NOT_A_NAME.test(text) && !CALENDAR_NAME.test(text) ? "name" : "plain";
}

export function wordsOf(request: string): RequestWord[] {
  const text = request.trim().replace(/(?<=[\p{L}\p{N}"'”])[.?]$/u, "");
  const pieces = text.matchAll(/(?:"([^"]*)"|'([^']*)'|“([^”]*)”|`([^`]*)`)(?![^\s,;])|\S+?(?=[,;]?(?:\s|$))/g);
  return Array.from(pieces, (piece, at): RequestWord => {
    const [whole, ...insides] = piece;
    const quoted = insides.find((inside) => inside !== undefined);
    if (quoted !== undefined) return { text: quoted, kind: "quoted" };
    const word = at === 0 && /^\p{Lu}\p{Ll}+$/u.test(whole) ? whole.toLowerCase() : whole;
    return { text: word, kind: kindOf(word, text.slice(Math.max(0, piece.index - 12), piece.index)) };
  });
}

/** How two requests of one length differ, unless it is in more than their values. */
export function swapsBetween(before: RequestWord[], now: RequestWord[]): Swap[] | undefined {
  if (before.some(({ kind }, at) => kind !== now[at]?.kind)) return undefined;
  const swaps = before.map(({ kind, text }, at) => ({ kind, from: text, to: now[at]?.text ?? "" }));
  const changed = swaps.filter(({ from, to }) => from !== to);
  return changed.length <= MOST_SWAPS && changed.length < before.length ? changed : undefined;
}
