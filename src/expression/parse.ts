import { type Expression as JavaScript, type Options, Parser } from "acorn";
import { messageOf } from "../errors.ts";
import { ExpressionError, excerpt, fail } from "./error.ts";
import { Lowering } from "./lower.ts";
import type { Expression } from "./syntax.ts";

/** The members of acorn's parser that its plugins build on. */
interface Extensible {
  input: string;
  pos: number;
  start: number;
  nextToken(): void;
  parseExpression(): JavaScript;
  readWord1(): string;
}

const AFTER_OWNER = /(?<=(?<![\w$.])(steps|inputs)\??\.)/y;
const STEP_TAIL = /(?:-\w+)+/y;
// An input may be a number, so `inputs.n-1` and `inputs.a-inputs.b` stay subtractions.
const INPUT_TAIL = /(?:-(?!(?:inputs|steps|item|index|Math)\b)[A-Za-z_]\w*)+/y;

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** Reads `steps.list-orders` and `inputs.dry-run` as names, as anyone who knows GitHub Actions expects. */
class HyphenParser extends (Parser as unknown as new (options: Options, input: string) => Extensible) {
  override readWord1(): string {
    const start = this.pos;
    const word = super.readWord1();
    const owner = this.input[this.pos] === "-" && matchAt(AFTER_OWNER, this.input, start)?.[1];
    const tail = (owner && matchAt(owner === "steps" ? STEP_TAIL : INPUT_TAIL, this.input, this.pos)?.[0]) || "";
    this.pos += tail.length;
    return word + tail;
  }
}

const LITERAL_HINT = 'For the text `${{` itself, write `${{ "${{" }}`.';

/** Reads the expression that `text` starts with, and its closing braces. The parser decides where it ends. */
export function parseExpression(text: string): { expression: Expression; length: number } {
  try {
    const parser = new HyphenParser({ ecmaVersion: 2023 }, text);
    parser.nextToken();
    const tree = parser.parseExpression();
    const end = parser.start;
    if (!text.startsWith("}}", end)) {
      fail(text.includes("}}", end) ? `unexpected \`${text[end]}\`` : "`}}` is missing", LITERAL_HINT);
    }
    return { expression: { source: text.slice(0, end).trim(), node: new Lowering(text).node(tree) }, length: end + 2 };
  } catch (error) {
    const place = `in \${{ ${excerpt(text.split("}}", 1)[0] as string)} }}`;
    if (error instanceof ExpressionError) fail(`${error.message} ${place}`, error.suggestion);
    const reason = messageOf(error).replace(/ \(\d+:\d+\)$/, "");
    return fail(`syntax error ${place}: ${reason}`, `An expression is a subset of JavaScript. ${LITERAL_HINT}`);
  }
}
