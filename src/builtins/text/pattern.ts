import { isAscii } from "node:buffer";
import { BehestError, messageOf } from "../../core/errors.ts";
import { type AsciiMatcher, type Prefilter, prefilterFor, prefilterForBytes } from "./prefilter.ts";

export interface PatternInputs {
  pattern: string;
  regex: boolean;
  ignore_case: boolean;
}

export type Replaced = { text: string; count: number };

export interface Pattern {
  /** Finds the lines that may match without decoding a file, where that is possible. */
  prefilter(): Prefilter | undefined;
  /** A quick test of many lines at once. False means that none of them matches. */
  mayMatch(lines: string): boolean;
  matches(line: string): boolean;
  count(line: string): number;
  /** The number of groups in a regular expression. */
  groups: number;
  /** With `endsLine`, the text's last character is a line end, after which there is no further line to match in. */
  replace(text: string, replacement: string, endsLine?: boolean): Replaced;
}

const PARTS_IN_BATCH = 8192;

export const compilePattern = async (inputs: PatternInputs): Promise<Pattern> =>
  inputs.regex ? regularExpression(inputs) : plainText(inputs);

function plainText({ pattern, ignore_case: ignoreCase }: PatternInputs): Pattern {
  const escaped = pattern.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const expression = new RegExp(escaped, ignoreCase ? "giu" : "gu");
  const matches = (text: string) => text.search(expression) >= 0;
  function count(text: string): number {
    let found = 0;
    while (expression.test(text)) found++;
    return found;
  }
  function* editsIn(text: string, replacement: string): Generator<Edit> {
    for (const match of text.matchAll(expression)) {
      yield { start: match.index, end: match.index + match[0].length, replacement };
    }
  }
  function prefilter(): Prefilter | undefined {
    if (!ignoreCase) return prefilterForBytes(Buffer.from(pattern));
    // In other scripts a prefilter would pass every line, so there `mayMatch` is faster.
    if (!isAscii(Buffer.from(pattern))) return undefined;
    return prefilterFor(
      escaped,
      true,
      (part) => (character) => part.slice(-1).toLowerCase() === character.toLowerCase(),
    );
  }
  return {
    prefilter,
    mayMatch: matches,
    matches,
    count,
    groups: 0,
    replace: (text, replacement) => applyEdits(text, editsIn(text, replacement)),
  };
}

const WORD_CHARACTERS = String.raw`\pL\pM\pN_`;

/** RE2's `\w` is ASCII alone, which would split naïve. In grep and sed it is any letter. */
function withWordsOfAnyScript(pattern: string): string {
  const quotedOrClassOrEscape = /\\Q.*?(?:\\E|$)|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|\\./gs;
  return pattern.replace(quotedOrClassOrEscape, (part) => {
    if (part === "\\w") return `[${WORD_CHARACTERS}]`;
    if (part === "\\W") return `[^${WORD_CHARACTERS}]`;
    return part.startsWith("[") ? part.replace(/\\./gs, (inner) => (inner === "\\w" ? WORD_CHARACTERS : inner)) : part;
  });
}

function refuseBoundary(near: string): never {
  throw new BehestError("validation_error", `\\b knows only the letters a to z, so it would go wrong at "${near}".`, {
    suggestion: "Write (^|\\W) before the word and (\\W|$) after it.",
  });
}

/** Refuses a match that starts or ends between an ASCII letter and another, as in café, where RE2 sees a word end. */
function checkBoundary(text: string, offset: number): void {
  const neighbours = text.slice(Math.max(offset - 1, 0), offset + 1);
  const isInsideWord = /^[\p{L}\p{M}\p{N}_]{2}$/u.test(neighbours);
  if (isInsideWord && /\w\W|\W\w/.test(neighbours)) refuseBoundary(text.slice(Math.max(offset - 10, 0), offset + 10));
}

/** Regular expressions run on RE2, whose time is linear whatever the pattern. */
async function regularExpression({ pattern, ignore_case: ignoreCase }: PatternInputs): Promise<Pattern> {
  const { RE2JS } = await import("re2js");
  const compile = (source: string, foldsCase: boolean) =>
    RE2JS.compile(withWordsOfAnyScript(source), RE2JS.MULTILINE | (foldsCase ? RE2JS.CASE_INSENSITIVE : 0));
  let compiled: InstanceType<typeof RE2JS>;
  try {
    compiled = compile(pattern, ignoreCase);
  } catch (error) {
    throw new BehestError("validation_error", `Cannot read the regular expression: ${messageOf(error)}`, {
      suggestion: "Use RE2's syntax, which has no lookaround or backreferences.",
    });
  }

  const hasBoundary = /\\b/i.test(pattern.replaceAll("\\\\", ""));
  if (hasBoundary && /\\b[^\P{L}a-z]|[^\P{L}a-z]\\b/iu.test(pattern)) refuseBoundary(pattern);

  /** Stops at each match as sed finds them: an empty match straight after another match does not count. */
  function* matchesIn(text: string, endsLine = false) {
    const matcher = compiled.matcher(text);
    let previousEnd = -1;
    while (matcher.find()) {
      if (hasBoundary) for (const edge of [matcher.start(), matcher.end()]) checkBoundary(text, edge);
      const isEmpty = matcher.start() === matcher.end();
      const isPastLastLine = endsLine && matcher.start() === text.length;
      if (!(isEmpty && matcher.start() === previousEnd) && !isPastLastLine) yield matcher;
      previousEnd = matcher.end();
    }
  }

  function* editsIn(text: string, replacement: string, endsLine?: boolean): Generator<Edit> {
    for (const match of matchesIn(text, endsLine)) {
      yield { start: match.start(), end: match.end(), replacement: fillGroups(replacement, match) };
    }
  }

  const asciiMatcher: AsciiMatcher = (part, foldsCase) => {
    const compiledPart = compile(part, foldsCase);
    return (character) => compiledPart.test(character);
  };

  return {
    prefilter: () => prefilterFor(pattern, ignoreCase, asciiMatcher),
    mayMatch: () => true,
    matches: (line) => (hasBoundary ? !matchesIn(line).next().done : compiled.test(line)),
    count(line) {
      let count = 0;
      for (const _match of matchesIn(line)) count++;
      return count;
    },
    groups: compiled.groupCount(),
    replace: (text, replacement, endsLine) => applyEdits(text, editsIn(text, replacement, endsLine)),
  };
}

type Edit = { start: number; end: number; replacement: string };

/** Joins the parts in batches, because millions of small strings take many times the memory of their text. */
function applyEdits(text: string, edits: Iterable<Edit>): Replaced {
  const batches: string[] = [];
  const parts: string[] = [];
  let copiedTo = 0;
  let count = 0;
  for (const { start, end, replacement } of edits) {
    parts.push(text.slice(copiedTo, start), replacement);
    copiedTo = end;
    count++;
    if (parts.length >= PARTS_IN_BATCH) batches.push(parts.splice(0).join(""));
  }
  return { text: batches.join("") + parts.join("") + text.slice(copiedTo), count };
}

interface Match {
  group(which: number): string | null;
  groupCount(): number;
  getNamedGroups(): Record<string, string | null>;
}

/** Fills in `$1`, `$<name>`, `$&` and `$$`. As in JavaScript, a `$` that names no group stands for itself. */
function fillGroups(replacement: string, match: Match): string {
  const isGroup = (digits: string) => Number(digits) >= 1 && Number(digits) <= match.groupCount();
  return replacement.replace(/\$(\$|&|\d\d?|<\w+>)/g, (whole, reference: string) => {
    if (reference === "$") return "$";
    if (reference === "&") return match.group(0) ?? "";
    if (reference.startsWith("<")) {
      const [groups, name] = [match.getNamedGroups(), reference.slice(1, -1)];
      return Object.hasOwn(groups, name) ? (groups[name] ?? "") : whole;
    }
    if (isGroup(reference)) return match.group(Number(reference)) ?? "";
    // With fewer than ten groups, $10 is the first group and a zero.
    const firstDigit = reference.charAt(0);
    return isGroup(firstDigit) ? (match.group(Number(firstDigit)) ?? "") + reference.slice(1) : whole;
  });
}
