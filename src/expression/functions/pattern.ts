import type { RE2JS } from "re2js";
import { messageOf } from "../../core/errors.ts";
import type { Budget } from "../budget.ts";
import { fail } from "../error.ts";
import { loadRe2 } from "../libraries.ts";

export interface Match {
  start: number;
  end: number;
  /** The whole match, then each group. */
  groups: (string | null)[];
}

const MAX_SOURCE = 1000;
/**
 * One search is linear, but a few patterns read to the end for every match. The budget cannot see that, so time limits
 * it.
 */
const GRACE_MS = 5000;
const MS_PER_MATCH = 0.1;
const MAX_COMPILED = 200;
const compiled = new Map<string, RE2JS>();

/** RE2's `\s` is ASCII, and JavaScript's also has the no-break space and Unicode's other spaces. */
function widenSpaces(source: string): string {
  const spaces = String.raw`\s\v\p{Z}\x{FEFF}`;
  return source.replace(/\\.|\[(?:\\.|[^\\\]])*\]/gs, (token) => {
    if (token === "\\s" || token === "\\S") return `[${token === "\\S" ? "^" : ""}${spaces}]`;
    return token.replace(/\\./gs, (escaped) => (escaped === "\\s" ? spaces : escaped));
  });
}

function compile(source: string, flags: string): RE2JS {
  if (source.length > MAX_SOURCE) fail(`a regular expression has more than ${MAX_SOURCE} characters`);
  if (/[^gimsu]/.test(flags)) fail("a regular expression can have only the flags g, i, m, s and u");
  const { RE2JS } = loadRe2();
  const bits = { i: RE2JS.CASE_INSENSITIVE, m: RE2JS.MULTILINE, s: RE2JS.DOTALL };
  const options = Object.entries(bits).reduce((all, [flag, bit]) => (flags.includes(flag) ? all | bit : all), 0);
  try {
    return RE2JS.compile(widenSpaces(RE2JS.translateRegExp(source)), options);
  } catch (error) {
    const unsupported = /\(\?<?[=!]|\\[1-9k]/.test(source);
    return fail(
      unsupported ? "a regular expression cannot look ahead, look behind or refer back to a group" : messageOf(error),
    );
  }
}

/** A regular expression on an engine that never backtracks, so that its time is linear in the text. */
export class Pattern {
  readonly global: boolean;
  private readonly engine: RE2JS;

  constructor(
    source: string,
    flags: string,
    private readonly budget: Budget,
  ) {
    const key = `${flags}/${source}`;
    const known = compiled.get(key);
    this.global = flags.includes("g");
    this.engine = known ?? compile(source, flags);
    if (known) return;
    budget.spend(1000 + 100 * this.engine.programSize());
    if (compiled.size >= MAX_COMPILED) compiled.clear();
    compiled.set(key, this.engine);
  }

  get names(): Record<string, number> {
    return this.engine.namedGroups();
  }

  matches(text: string, all: boolean): Match[] {
    this.budget.spend(10 + (text.length * this.engine.programSize()) / 8);
    const matcher = this.engine.matcher(text);
    const found: Match[] = [];
    const deadline = Date.now() + GRACE_MS + text.length / 1000;
    while ((all || found.length === 0) && matcher.find()) {
      const groups = Array.from({ length: matcher.groupCount() + 1 }, (_, group) => matcher.group(group));
      this.budget.spend(20 + 4 * groups.length);
      if (Date.now() > deadline + found.length * MS_PER_MATCH) this.budget.spend(Number.POSITIVE_INFINITY);
      found.push({ start: matcher.start(), end: matcher.end(), groups });
    }
    return found;
  }
}
