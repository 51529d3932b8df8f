import type { Expression as JavaScript, Options } from "acorn";
import { messageOf } from "../core/errors.ts";
import { matchAt } from "../core/text.ts";
import { ExpressionError, excerpt, fail } from "./error.ts";
import { loadAcorn } from "./libraries.ts";
import { Lowering, MAX_DEPTH, refuseNesting } from "./lower.ts";
import { type Expression, literal, type Node } from "./syntax.ts";

/** The members of acorn's parser that its plugins build on. */
interface AcornParser {
  input: string;
  pos: number;
  start: number;
  nextToken(): void;
  parseExpression(): JavaScript;
  readWord1(): string;
}

/** Matches where a name follows `steps.` or `inputs.`. The tails are the hyphenated rest of such a name. */
const AFTER_STEPS_OR_INPUTS = /(?<=(?<![\w$.])(steps|inputs)\??\.)/y;
const STEP_TAIL = /(?:-\w+)+/y;
// An input may be a number, so `inputs.n-1` and `inputs.a-inputs.b` stay subtractions.
const INPUT_TAIL = /(?:-(?!(?:inputs|steps|item|index|Math)\b)[A-Za-z_]\w*)+/y;

type ParserClass = new (options: Options, input: string) => AcornParser;

/** Reads `steps.list-orders` and `inputs.dry-run` as names, as anyone who knows GitHub Actions expects. */
const withHyphens = (Base: ParserClass): ParserClass =>
  class extends Base {
    override readWord1(): string {
      const start = this.pos;
      const word = super.readWord1();
      const root = this.input[this.pos] === "-" && matchAt(AFTER_STEPS_OR_INPUTS, this.input, start)?.[1];
      if (!root) return word;
      const tail = matchAt(root === "steps" ? STEP_TAIL : INPUT_TAIL, this.input, this.pos)?.[0] ?? "";
      this.pos += tail.length;
      return word + tail;
    }
  };

/** Every way in which acorn can recurse passes through one of these. */
const RECURSIVE_METHODS = [
  "parseMaybeAssign",
  "parseMaybeUnary",
  "parseExprOp",
  "parseExprAtom",
  "parseStatement",
  "parseBindingAtom",
  "regexp_disjunction",
];
/** One level of an expression has at most four of those calls open. */
const MAX_OPEN_CALLS = 4 * MAX_DEPTH;

/**
 * Stops before the stack is full. acorn would catch the overflow, but if V8 has to compile a regular expression at
 * that depth, it ends the whole process.
 */
function withDepthLimit(Base: ParserClass): ParserClass {
  class Limited extends Base {
    openCalls = 0;
  }
  for (const name of RECURSIVE_METHODS) {
    const method = Base.prototype[name];
    Reflect.set(Limited.prototype, name, function (this: Limited, ...args: unknown[]) {
      if (++this.openCalls > MAX_OPEN_CALLS) refuseNesting();
      const node = method.apply(this, args);
      this.openCalls--;
      return node;
    });
  }
  return Limited;
}

let Parser: ParserClass | undefined;

const PLAIN_PATH = /^ *((?:inputs|steps|item|index|result|secrets)(?:\.[A-Za-z_]\w*){0,20}) *\}\}/;

/** Most expressions are a plain path, and a command that has no others need not load the parser. */
function plainPath(source: string): Node {
  const dot = source.lastIndexOf(".");
  if (dot < 0) return { kind: "name", name: source };
  const subject = source.slice(0, dot);
  return { kind: "member", object: plainPath(subject), key: literal(source.slice(dot + 1)), subject };
}

const LITERAL_HINT = 'For the text `${{` itself, write `${{ "${{" }}`.';

/** Reads the expression that `text` starts with, and its closing braces. The parser decides where it ends. */
export function parseExpression(text: string): { expression: Expression; length: number } {
  const [plain, source] = PLAIN_PATH.exec(text) ?? [];
  if (plain && source) return { expression: { source, node: plainPath(source) }, length: plain.length };
  Parser ??= withDepthLimit(withHyphens(loadAcorn().Parser as unknown as ParserClass));
  try {
    const parser = new Parser({ ecmaVersion: 2023 }, text);
    parser.nextToken();
    const tree = parser.parseExpression();
    const end = parser.start;
    if (!text.startsWith("}}", end)) {
      fail(text.includes("}}", end) ? `unexpected \`${text[end]}\`` : "`}}` is missing", LITERAL_HINT);
    }
    return { expression: { source: text.slice(0, end).trim(), node: new Lowering(text).root(tree) }, length: end + 2 };
  } catch (error) {
    const place = `in \${{ ${excerpt(text.split("}}", 1)[0] as string)}${text.includes("}}") ? " }}" : ""}`;
    if (error instanceof ExpressionError) fail(`${error.message} ${place}`, error.suggestion);
    const reason = messageOf(error).replace(/ \(\d+:\d+\)$/, "");
    return fail(`syntax error ${place}: ${reason}`, `An expression is a subset of JavaScript. ${LITERAL_HINT}`);
  }
}
