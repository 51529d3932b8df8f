// Turns the body of a function, with its `const`, `if`, `for` and `return`, into our statements.

import type * as js from "acorn";
import { CHANGES_ITS_LIST } from "./functions/changes.ts";
import type { Changes } from "./lower-changes.ts";
import { type CallNode, literal, type Node, type Statement, type Variable } from "./syntax.ts";

/** What a block needs from the lowering of the expression around it. */
export interface OuterLowering {
  node(tree: js.AnyNode): Node;
  /** Gives what `lower` gives, one level deeper. The names that it binds are forgotten afterwards. */
  inScope<T>(lower: () => T): T;
  /** Each name in a pattern, with the part of `value` that it stands for. */
  namesIn(pattern: js.Pattern, value: Node): [name: string, part: Node][];
  /** A new variable. It has no name if it only holds a value that is being taken apart. */
  declare(name: string | undefined, isConstant: boolean): Variable;
  refuse(tree: js.AnyNode, advice?: string): never;
  changes: Changes;
}

const UNUSED = "Its result would be lost, and it changes nothing. Return it, or keep it with `const`.";

/** Whether an expression does more than give a value, so that it makes sense as a statement. */
function hasEffect(node: Node): boolean {
  if (node.kind === "logical") return hasEffect(node.right);
  if (node.kind === "conditional") return hasEffect(node.yes) || hasEffect(node.no);
  if (node.kind !== "call") return node.kind === "assign";
  return CHANGES_ITS_LIST.has(node.name) || node.name === "forEach" || node.name === "fail";
}

/** The calls whose result a statement drops. */
function unusedCalls(node: Node): CallNode[] {
  if (node.kind === "logical") return unusedCalls(node.right);
  if (node.kind === "conditional") return [node.yes, node.no].flatMap(unusedCalls);
  return node.kind === "call" ? [node] : [];
}

export class BlockLowering {
  constructor(private readonly outer: OuterLowering) {}

  /** The statements of a block, or a lone statement such as the one after `else`. */
  block(tree: js.Statement): Statement[] {
    const trees = tree.type === "BlockStatement" ? tree.body : [tree];
    return this.outer.inScope(() => trees.flatMap((statement) => this.statement(statement)));
  }

  private statement(tree: js.Statement): Statement[] {
    const { outer } = this;
    switch (tree.type) {
      case "EmptyStatement":
        return [];
      case "BlockStatement":
        return this.block(tree);
      case "VariableDeclaration":
        return tree.declarations.flatMap(({ id, init }) =>
          this.declaration(tree, id, init ? outer.node(init) : literal(null)),
        );
      case "ReturnStatement":
        return [{ kind: "return", value: tree.argument ? outer.node(tree.argument) : literal(null) }];
      case "ExpressionStatement":
        return [this.effect(tree.expression)];
      case "IfStatement": {
        const test = outer.node(tree.test);
        return [
          { kind: "if", test, yes: this.block(tree.consequent), no: tree.alternate ? this.block(tree.alternate) : [] },
        ];
      }
      case "ForOfStatement":
        return [outer.inScope(() => this.forOf(tree))];
      case "ForStatement":
        return outer.inScope(() => this.countedLoop(tree));
      case "WhileStatement":
        return [{ kind: "while", test: outer.node(tree.test), body: this.block(tree.body), next: [] }];
      case "BreakStatement":
      case "ContinueStatement":
        return [{ kind: tree.type === "BreakStatement" ? "break" : "continue" }];
    }
    return outer.refuse(tree);
  }

  private declaration(tree: js.VariableDeclaration, pattern: js.Pattern, value: Node): Statement[] {
    const { outer } = this;
    // Unlike these two, `var` reaches out of its block.
    if (tree.kind !== "const" && tree.kind !== "let") outer.refuse(tree, "Write `const` or `let`.");
    const declare = (name: string | undefined, part: Node) =>
      ({ kind: "declare", variable: outer.declare(name, tree.kind === "const"), value: part }) as const;
    if (pattern.type === "Identifier") return [declare(pattern.name, value)];
    const whole = declare(undefined, value);
    return [whole, ...outer.namesIn(pattern, whole.variable).map(([name, part]) => declare(name, part))];
  }

  private effect(tree: js.Expression): Statement {
    const value = this.outer.node(tree);
    if (!hasEffect(value)) this.outer.refuse(tree, UNUSED);
    // `list.sort()` with its result unused can only mean that the list itself is to change.
    for (const call of unusedCalls(value))
      this.outer.changes.noteCall(tree, Object.assign(call, { isStatement: true }));
    return { kind: "effect", value };
  }

  private forOf({ left, right, body }: js.ForOfStatement): Statement {
    const { outer } = this;
    if (left.type !== "VariableDeclaration") return outer.refuse(left, "Write `for (const item of list)`.");
    const list = outer.node(right);
    const item = outer.declare(undefined, true);
    const named = left.declarations.flatMap(({ id }) => this.declaration(left, id, item));
    return { kind: "each", item, list, body: [...named, ...this.block(body)] };
  }

  private countedLoop({ init, test, update, body }: js.ForStatement): Statement[] {
    const start = init ? (init.type === "VariableDeclaration" ? this.statement(init) : [this.effect(init)]) : [];
    const condition = test ? this.outer.node(test) : literal(true);
    const next = update ? [this.effect(update)] : [];
    return [...start, { kind: "while", test: condition, body: this.block(body), next }];
  }
}
