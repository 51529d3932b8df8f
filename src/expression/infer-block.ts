// Works out the types in the body of a function: those of its variables, and of what it returns.

import type { Schema } from "../core/schema.ts";
import { COPY_FIRST } from "./built-values.ts";
import type { Assignment, Node, Statement, Variable } from "./syntax.ts";
import { ANY, isOnly, itemsOf, mayBe, NULL, nameOfType, present, TEXT, union, variants } from "./variants.ts";

/** What typing a block needs from the inference of the expression around it. */
interface OuterInference {
  slots: Schema[];
  variables: Map<Variable, Schema>;
  type(node: Node): Schema;
  fault(message: string, suggestion?: string): Schema;
}

/** The same kind of value, with nothing known of what a list or an object holds. */
export const withAnyContents = (type: Schema): Schema =>
  union(variants(type).map((one) => (one.type === "array" || one.type === "object" ? { type: one.type } : one)));

function declare(variable: Variable, value: Node, outer: OuterInference): void {
  const type = outer.type(value);
  // What was given keeps its type, so that a change to it is found.
  const isFilled = variable.isFilled && value.kind === "call";
  outer.variables.set(variable, variable.isReassigned ? ANY : isFilled ? withAnyContents(type) : type);
}

function itemType(list: Schema, outer: OuterInference): Schema {
  if (isOnly(list, "string")) return TEXT;
  if (mayBe(list, "string")) return ANY;
  if (mayBe(list, "array")) return itemsOf(list);
  return outer.fault(`\`for … of\` needs a list, not ${nameOfType(list)}`, "for an object, use `Object.entries`");
}

/** The types of the values that these statements can return. */
function returnsOf(statements: Statement[], outer: OuterInference): Schema[] {
  return statements.flatMap((statement) => {
    switch (statement.kind) {
      case "return":
        return [outer.type(statement.value)];
      case "if":
        outer.type(statement.test);
        return [...returnsOf(statement.yes, outer), ...returnsOf(statement.no, outer)];
      case "each":
        outer.variables.set(statement.item, itemType(outer.type(statement.list), outer));
        return returnsOf(statement.body, outer);
      case "while":
        outer.type(statement.test);
        return returnsOf([...statement.body, ...statement.next], outer);
      case "declare":
        declare(statement.variable, statement.value, outer);
        return [];
      case "effect":
        outer.type(statement.value);
        return [];
      default:
        return [];
    }
  });
}

const alwaysReturns = (statements: Statement[]): boolean =>
  statements.some(
    (one) => one.kind === "return" || (one.kind === "if" && alwaysReturns(one.yes) && alwaysReturns(one.no)),
  );

export const typeOfBlock = (statements: Statement[], outer: OuterInference): Schema =>
  union([...returnsOf(statements, outer), ...(alwaysReturns(statements) ? [] : [NULL])]);

/** Checks what an assignment is made to. */
export function checkTarget({ target }: Assignment, outer: OuterInference): void {
  if (target.kind === "parameter") outer.slots[target.slot] = ANY;
  if (target.kind !== "member") return;
  outer.type(target.key);
  const holder = outer.type(target.object);
  // The objects that this expression builds have no listed fields, so one that has them was given to it.
  if (present(holder).every(({ properties }) => properties !== undefined)) {
    outer.fault(`\`${target.subject}\` was not built here, so it cannot be changed`, COPY_FIRST);
  } else if (!mayBe(holder, "object") && !mayBe(holder, "array") && !isOnly(holder, "null")) {
    outer.fault(`\`${target.subject}\` is ${nameOfType(holder)}, so it has no field to set`);
  }
}
