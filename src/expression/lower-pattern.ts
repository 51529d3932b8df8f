import type * as js from "acorn";
import { call, literal, type Node } from "./syntax.ts";

/** What a pattern needs from the lowering of the expression around it. */
interface OuterLowering {
  node(tree: js.AnyNode): Node;
  key(tree: js.AnyNode, computed: boolean): Node;
  text(tree: js.AnyNode): string;
  refuse(tree: js.AnyNode, advice?: string): never;
}

type NamedPart = [name: string, part: Node];

/** Each name in a pattern such as `{ id, tags: [first] }`, with the part of `value` that it stands for. */
export function namesInPattern(pattern: js.Pattern, value: Node, outer: OuterLowering): NamedPart[] {
  const subject = outer.text(pattern);
  const at = (key: Node): Node => ({ kind: "member", object: value, key, subject });
  const inner = (part: js.Pattern, partValue: Node) => namesInPattern(part, partValue, outer);
  switch (pattern.type) {
    case "Identifier":
      return [[pattern.name, value]];
    case "AssignmentPattern":
      // Each use of a parameter repeats its default, so a default that could hold more defaults would multiply.
      if (pattern.right.type !== "Literal" && !/^(\[\]|\{\}|-\d+)$/.test(outer.text(pattern.right))) {
        outer.refuse(pattern, "A default must be a plain value. Use `??` in the function's body.");
      }
      return inner(pattern.left, { kind: "logical", operator: "??", left: value, right: outer.node(pattern.right) });
    case "ArrayPattern":
      return pattern.elements.flatMap((item, index) => {
        if (item?.type === "RestElement") return inner(item.argument, call("slice", value, literal(index)));
        return item ? inner(item, at(literal(index))) : [];
      });
    case "ObjectPattern": {
      const taken: Node[] = [];
      return pattern.properties.flatMap((field) => {
        if (field.type === "RestElement") return inner(field.argument, call("omit", value, ...taken));
        const key = field.computed ? outer.refuse(field, "") : outer.key(field.key, false);
        taken.push(key);
        return inner(field.value, at(key));
      });
    }
    default:
      return outer.refuse(pattern);
  }
}
