// Finds the few lines that can match a pattern, in a file's bytes, so that the rest are never decoded or given to RE2.
//
// Every match of `(timeout|refused) after \d+ms` holds "timeout after " or "refused after " and then a digit. Such a
// run of single characters has no repetition, so JavaScript's own fast engine finds it in linear time too. A prefilter
// may pass a line that does not match, and never leaves out one that does.

/** Gives a function that finds the next place in a block of UTF-8 where a match may be, or -1. */
export type Prefilter = (block: Buffer) => (from: number) => number;

/** Which ASCII characters a part of a pattern matches, such as `\d` or `[a-f]`. RE2 itself is asked. */
export type AsciiMatcher = (part: string, ignoreCase: boolean) => (character: string) => boolean;

/** A regular expression over bytes, of bounded length. A higher `rarity` means that fewer lines hold it. */
type Run = { source: string; rarity: number };

/** What is known of a part of a pattern: a run that covers all of each match, or one that is somewhere in each. */
type Known = { run: Run; isWhole: boolean };

const NOTHING: Run = { source: "", rarity: 0 };
const ASCII = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code));
/** UTF-8 has one way to read this, so it adds no backtracking. */
const NOT_ASCII = String.raw`[\xc0-\xff][\x80-\xbf]{1,3}`;
/** A longer run is no more telling, and its length bounds the work at each byte. */
const MAX_SOURCE_LENGTH = 4000;
/** Each choice in a run multiplies the ways that are tried at each byte, so their product is bounded. */
const MAX_WAYS = 64;

const CLASS = String.raw`\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]`;
const ESCAPE = String.raw`\\(?:[pPx]\{[^}]*\}|[pP].|x..|[0-7]+|.)`;
const GROUP_START = String.raw`\((?:\?(?:P?<\w+>|[-a-zA-Z]*[:)]))?`;
const REPETITION = String.raw`(?:[*+?]|\{(?:0|[1-9]\d*)(?:,(?:0|[1-9]\d*)?)?\})\??`;
const TOKEN = new RegExp([CLASS, ESCAPE, GROUP_START, REPETITION, "."].join("|"), "gsu");
const IS_REPETITION = new RegExp(`^${REPETITION}$`);
const TAKES_NO_CHARACTER = /^(\^|\$|\\[bBAz])$/;

const escapeBytes = (bytes: Iterable<number>) =>
  [...bytes].map((byte) => `\\x${byte.toString(16).padStart(2, "0")}`).join("");

/** `token` is one character, or a class or an escape that matches one. */
function runOf(token: string, ignoreCase: boolean, matcher: AsciiMatcher): Run {
  const isLiteral = [...token].length === 1 && token !== ".";
  if (isLiteral && !ignoreCase) return { source: escapeBytes(Buffer.from(token)), rarity: 1 };
  const matching = ASCII.filter(matcher(token, ignoreCase)).join("");
  // The Kelvin sign and the long s are forms of k and s.
  const foldsBeyondAscii = ignoreCase && /[ks]/.test(matching);
  const isOnlyAscii = /^(\\d|\\[!-/:-@[-`{-~]|\[[ -[_-~]+\]|(?!\.)[ -~])$/.test(token) && !foldsBeyondAscii;
  const ascii = `[${escapeBytes(Buffer.from(matching))}]`;
  const rarity = matching === "" ? 0.3 : 1 - Math.log(matching.length) / Math.log(ASCII.length);
  return { source: isOnlyAscii ? ascii : `(?:${ascii}|${NOT_ASCII})`, rarity };
}

const rarer = (one: Run, other: Run): Run => (other.rarity > one.rarity ? other : one);

class PatternReader {
  readonly #tokens: string[];
  #ways = 1;

  constructor(
    tokens: string[],
    readonly ignoreCase: boolean,
    readonly matcher: AsciiMatcher,
  ) {
    this.#tokens = tokens.toReversed();
  }

  /** Reads up to the end of the pattern, or of the group that it is in. */
  alternatives(): Known {
    const branches = [this.#sequence()];
    while (this.#tokens.pop() === "|") branches.push(this.#sequence());
    if (branches.length === 1) return branches[0] as Known;
    const source = `(?:${branches.map(({ run }) => run.source).join("|")})`;
    const rarity = Math.min(...branches.map(({ run }) => run.rarity));
    this.#ways *= branches.length;
    const isWhole = branches.every((branch) => branch.isWhole) && this.#ways <= MAX_WAYS;
    return { run: { source, rarity }, isWhole };
  }

  #sequence(): Known {
    let [best, current] = [NOTHING, NOTHING];
    let isWhole = true;
    const extend = (run: Run) => {
      current = { source: current.source + run.source, rarity: current.rarity + run.rarity };
      best = rarer(best, current);
    };
    const breakOff = () => {
      current = NOTHING;
      isWhole = false;
    };
    while (![undefined, "|", ")"].includes(this.#tokens.at(-1))) {
      const part = this.#part();
      const repetitions = this.#repetitions();
      const mayBeAbsent = repetitions.some((repetition) => /^([*?]|\{0)/.test(repetition));
      const isTooLong = current.source.length > MAX_SOURCE_LENGTH;
      if (mayBeAbsent || !part.isWhole || isTooLong) {
        if (!mayBeAbsent) best = rarer(best, part.run);
        breakOff();
        continue;
      }
      extend(part.run);
      if (repetitions.length === 0) continue;
      // What repeats both ends the run before it and starts the next.
      breakOff();
      extend(part.run);
    }
    return { run: isWhole ? current : best, isWhole };
  }

  #part(): Known {
    const token = this.#tokens.pop() as string;
    if (token.startsWith("(")) return this.alternatives();
    if (TAKES_NO_CHARACTER.test(token)) return { run: NOTHING, isWhole: true };
    return { run: runOf(token, this.ignoreCase, this.matcher), isWhole: true };
  }

  #repetitions(): string[] {
    const repetitions: string[] = [];
    while (IS_REPETITION.test(this.#tokens.at(-1) ?? "")) repetitions.push(this.#tokens.pop() as string);
    return repetitions;
  }
}

/** For a pattern that RE2 has accepted. There is none if nothing is known of its matches. */
export function prefilterFor(pattern: string, ignoreCase: boolean, matcher: AsciiMatcher): Prefilter | undefined {
  const foldsAtStart = pattern.startsWith("(?i)");
  const tokens = pattern.slice(foldsAtStart ? 4 : 0).match(TOKEN) ?? [];
  // Quoted text and flags change how the rest is read, and the other escapes are too rare to be worth reading.
  if (tokens.some((token) => /^(\\[CQE0-7]|\(\?[-a-zA-Z]*\)|\(\?[-a-zA-Z]+:)/.test(token))) return undefined;
  const { run } = new PatternReader(tokens, ignoreCase || foldsAtStart, matcher).alternatives();
  if (run.rarity === 0) return undefined;
  const expression = new RegExp(run.source, "g");
  return (block) => {
    const bytes = block.toString("latin1");
    return (from) => {
      expression.lastIndex = from;
      return expression.exec(bytes)?.index ?? -1;
    };
  };
}

export function prefilterForBytes(bytes: Buffer): Prefilter {
  return (block) => (from) => block.indexOf(bytes, from);
}
