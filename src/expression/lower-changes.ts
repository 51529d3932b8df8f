// Finds where an expression changes something, and refuses what is sure to change a value that it was given.
// built-values.ts refuses the rest as it runs.

import type * as js from "acorn";
import { COPY_FIRST } from "./built-values.ts";
import { ADDS_ITEMS, CHANGES_ITS_LIST, REORDERS } from "./functions/changes.ts";
import { ARITHMETIC, type Argument, type Assignment, type CallNode, isOneOf, literal, type Node } from "./syntax.ts";

/** What this needs from the lowering of the expression. */
interface OuterLowering {
  node(tree: js.AnyNode): Node;
  refuse(tree: js.AnyNode, advice?: string): never;
}

const CANNOT_BE_SET =
  "Only a `let`, or a field of what the expression has built, can be set. To compare, write `===`. " +
  "To add a field, build a new object: `{ ...old, name: value }`.";

const rootOf = (node: Argument): Argument => (node.kind === "member" ? rootOf(node.object) : node);

/** Whether it is a part of `inputs`, `steps` or another name from outside. */
const isGiven = (node: Argument): boolean => rootOf(node).kind === "name";

export class Changes {
  private changesAny = false;
  private fillsAny = false;

  constructor(private readonly outer: OuterLowering) {}

  /** The whole expression, marked if it changes a list or an object. The others pay nothing for keeping track. */
  around(body: Node): Node {
    return this.changesAny ? { kind: "changing", body, fills: this.fillsAny } : body;
  }

  assignment(tree: js.AssignmentExpression | js.UpdateExpression): Node {
    const { outer } = this;
    const isUpdate = tree.type === "UpdateExpression";
    const written = isUpdate ? tree.argument : tree.left;
    const target = outer.node(written);
    const operator = tree.operator.slice(0, -1) || undefined;
    if (operator && !isOneOf([...ARITHMETIC, "&&", "||", "??"], operator))
      outer.refuse(tree, "There are no bit operators.");

    // A destructured parameter is also a member, but setting it would not set the field.
    const isField = written.type === "MemberExpression" && target.kind === "member";
    if (isField && !isGiven(target)) this.note(target.object, { fills: true });
    else if (target.kind === "variable" && !target.isConstant) target.isReassigned = true;
    else if (target.kind !== "parameter") outer.refuse(tree, CANNOT_BE_SET);
    const value = isUpdate ? literal(1) : outer.node(tree.right);
    return { kind: "assign", target, operator, value, givesEarlier: isUpdate && !tree.prefix } as Assignment;
  }

  /** Notes a call if it changes its list, and gives it back. */
  noteCall(tree: js.AnyNode, call: CallNode): CallNode {
    const [list] = call.args;
    if (!list || !CHANGES_ITS_LIST.has(call.name)) return call;
    // Plans rely on these giving a copy. Only a block's variable or statement asks for the list itself to change.
    if (REORDERS.has(call.name) && !call.isStatement && rootOf(list).kind !== "variable") return call;
    if (isGiven(list)) this.outer.refuse(tree, `An expression cannot change what it is given. ${COPY_FIRST}`);
    this.note(list, { fills: ADDS_ITEMS.has(call.name) });
    return call;
  }

  private note(holder: Argument, { fills }: { fills: boolean }): void {
    const root = rootOf(holder);
    this.changesAny = true;
    this.fillsAny ||= fills;
    if (fills && root.kind === "variable") root.isFilled = true;
  }
}
