import type { Value } from "../core/value.ts";

export const ARITHMETIC = ["+", "-", "*", "/", "%", "**"] as const;
export const ORDERING = ["<", "<=", ">", ">="] as const;
export const EQUALITY = ["==", "!=", "===", "!=="] as const;

export type Arithmetic = (typeof ARITHMETIC)[number];
export type Operator = Arithmetic | (typeof ORDERING)[number] | (typeof EQUALITY)[number];

export const isOneOf = <T extends string>(words: readonly T[], word: string): word is T => words.includes(word as T);

/** The whole language. Whatever else JavaScript offers is either rewritten into these or refused. */
export type Node =
  | { kind: "literal"; value: Value }
  | { kind: "name"; name: string }
  | { kind: "parameter"; slot: number }
  | { kind: "list"; items: (Node | Spread)[] }
  | { kind: "object"; fields: ({ kind: "field"; key: Node; value: Node } | Spread)[] }
  | { kind: "text"; parts: Node[] }
  | { kind: "not"; operand: Node }
  | { kind: "typeof"; operand: Node }
  | { kind: "binary"; operator: Operator; left: Node; right: Node }
  | { kind: "logical"; operator: "&&" | "||" | "??"; left: Node; right: Node }
  | { kind: "conditional"; test: Node; yes: Node; no: Node }
  | { kind: "block"; statements: Statement[] }
  /** The root of an expression that changes lists or objects. It `fills` them if it also puts values into them. */
  | { kind: "changing"; body: Node; fills: boolean }
  | Variable
  | Assignment
  | Member
  | CallNode;

/** A name from `const` or `let`. Each use of it is this same object. */
export interface Variable {
  kind: "variable";
  isConstant: boolean;
  /** It is given another value somewhere. */
  isReassigned?: boolean;
  /** Something is put into its list or object somewhere. */
  isFilled?: boolean;
}

/** `a = b`, `a.b += c`, `a++` and the like. */
export interface Assignment {
  kind: "assign";
  target: Variable | Member | { kind: "parameter"; slot: number };
  /** What comes before the `=`. */
  operator?: Arithmetic | "&&" | "||" | "??";
  value: Node;
  /** As in `a++`, its result is the value from before. */
  givesEarlier?: boolean;
}

export type Statement =
  | { kind: "declare"; variable: Variable; value: Node }
  | { kind: "effect" | "return"; value: Node }
  | { kind: "if"; test: Node; yes: Statement[]; no: Statement[] }
  | { kind: "each"; item: Variable; list: Node; body: Statement[] }
  /** `next` is the last part of a `for`, which runs after each turn. */
  | { kind: "while"; test: Node; body: Statement[]; next: Statement[] }
  | { kind: "break" | "continue" };

/** What field accesses and method calls have in common: each is a link in a chain such as `a?.b.c()`. */
interface Link {
  /** The source of what it reads from, for messages. */
  subject: string;
  /** It is written with `?.`. */
  optional?: boolean;
  /** It, or an earlier link of its chain, is written with `?.`, so null passes through. */
  chained?: boolean;
}

export interface Member extends Link {
  kind: "member";
  object: Node;
  key: Node;
}

/** A method's receiver is its first argument. */
export interface CallNode extends Link {
  kind: "call";
  name: string;
  args: Argument[];
  /** Its result is not used. */
  isStatement?: boolean;
}

export type Spread = { kind: "spread"; value: Node };
/** Its parameters are the `count` slots from `slot` on. */
export type Arrow = { kind: "arrow"; slot: number; count: number; body: Node };
export type Regex = { kind: "regex"; source: Node; flags: string };
export type Argument = Node | Spread | Arrow | Regex;

export interface Expression {
  source: string;
  node: Node;
}

export const literal = (value: Value): Node => ({ kind: "literal", value });

export const call = (name: string, ...args: Argument[]): CallNode => ({ kind: "call", name, args, subject: "" });

function expressionsIn(statement: Statement): Node[] {
  if (statement.kind === "if") return [statement.test, ...[...statement.yes, ...statement.no].flatMap(expressionsIn)];
  if (statement.kind === "while")
    return [statement.test, ...[...statement.body, ...statement.next].flatMap(expressionsIn)];
  if (statement.kind === "each") return [statement.list, ...statement.body.flatMap(expressionsIn)];
  return "value" in statement ? [statement.value] : [];
}

export function childrenOf(node: Argument): Argument[] {
  switch (node.kind) {
    case "literal":
    case "name":
    case "parameter":
    case "variable":
      return [];
    case "block":
      return node.statements.flatMap(expressionsIn);
    case "assign":
      return [node.target, node.value];
    case "list":
      return node.items;
    case "object":
      return node.fields.flatMap((field) => (field.kind === "field" ? [field.key, field.value] : field.value));
    case "text":
      return node.parts;
    case "not":
    case "typeof":
      return [node.operand];
    case "binary":
    case "logical":
      return [node.left, node.right];
    case "conditional":
      return [node.test, node.yes, node.no];
    case "member":
      return [node.object, node.key];
    case "call":
      return node.args;
    case "spread":
      return [node.value];
    case "arrow":
    case "changing":
      return [node.body];
    case "regex":
      return [node.source];
  }
}
