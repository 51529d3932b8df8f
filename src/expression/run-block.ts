// Runs the statements of a function's body. Every turn of a loop is paid for, so one that never ends is stopped.

import type { Value } from "../core/value.ts";
import type { Budget } from "./budget.ts";
import { fail } from "./error.ts";
import { nameOf } from "./operators.ts";
import type { Node, Statement, Variable } from "./syntax.ts";

/** What a block needs from the evaluation of the expression around it. */
interface OuterEvaluation {
  budget: Budget;
  value(node: Node, guarded?: boolean): Value;
  declare(variable: Variable, node: Node): void;
  setItem(variable: Variable, list: Value[], index: number): void;
}

/** Why the statements stopped before their end. */
type Exit = "break" | "continue" | { returned: Value };

/** `if (row.note)` and `if (!row.note)` ask whether a field is there, so its absence is no error. */
function holds(test: Node, outer: OuterEvaluation): boolean {
  if (test.kind === "not") return !holds(test.operand, outer);
  if (test.kind === "logical" && test.operator === "&&") return holds(test.left, outer) && holds(test.right, outer);
  if (test.kind === "logical" && test.operator === "||") return holds(test.left, outer) || holds(test.right, outer);
  return Boolean(outer.value(test, true));
}

function runEach({ item, list: source, body }: Statement & { kind: "each" }, outer: OuterEvaluation): Exit | undefined {
  const given = outer.value(source);
  if (typeof given === "string") outer.budget.items(given.length);
  const list = typeof given === "string" ? [...given] : given;
  if (!Array.isArray(list))
    fail(`\`for … of\` needs a list, not ${nameOf(list)}`, "For an object, use `Object.entries`.");
  for (let index = 0; index < list.length; index++) {
    outer.setItem(item, list, index);
    const exit = runAll(body, outer);
    if (exit === "break") break;
    if (typeof exit === "object") return exit;
  }
  return undefined;
}

function runWhile({ test, body, next }: Statement & { kind: "while" }, outer: OuterEvaluation): Exit | undefined {
  for (; holds(test, outer); runAll(next, outer)) {
    const exit = runAll(body, outer);
    if (exit === "break") break;
    if (typeof exit === "object") return exit;
  }
  return undefined;
}

function run(statement: Statement, outer: OuterEvaluation): Exit | undefined {
  switch (statement.kind) {
    case "declare":
      return void outer.declare(statement.variable, statement.value);
    case "effect":
      return void outer.value(statement.value);
    case "return":
      return { returned: outer.value(statement.value) };
    case "if":
      return runAll(holds(statement.test, outer) ? statement.yes : statement.no, outer);
    case "each":
      return runEach(statement, outer);
    case "while":
      return runWhile(statement, outer);
    case "break":
    case "continue":
      return statement.kind;
  }
}

function runAll(statements: Statement[], outer: OuterEvaluation): Exit | undefined {
  outer.budget.spend(1 + statements.length);
  for (const statement of statements) {
    const exit = run(statement, outer);
    if (exit) return exit;
  }
  return undefined;
}

/** What a function's body returns. With no `return`, that is null. */
export function runBlock(statements: Statement[], outer: OuterEvaluation): Value {
  const exit = runAll(statements, outer);
  return typeof exit === "object" ? exit.returned : null;
}
