import type * as js from "acorn";
import { own, parseNumber } from "../core/value.ts";
import { excerpt, fail } from "./error.ts";
import { CONSTANTS, isFunction, NAMESPACES, refuseFunction } from "./functions/index.ts";
import {
  ARITHMETIC,
  type Argument,
  type Arrow,
  type CallNode,
  EQUALITY,
  isOneOf,
  literal,
  type Node,
  ORDERING,
  type Spread,
} from "./syntax.ts";

export const MAX_DEPTH = 300;

export const refuseNesting = (): never =>
  fail(`more than ${MAX_DEPTH} levels of nesting`, "Split it over several steps.");

const ADVICE: Record<string, string> = {
  AssignmentExpression: "To compare, write `===`. To add a field, build a new object: `{ ...old, name: value }`.",
  ArrowFunctionExpression: "An arrow function can only be an argument, as in `list.map(x => x.id)`.",
  FunctionExpression: "Write an arrow function: `x => x.id`.",
  BlockStatement: "Give the arrow function one expression. An object needs parentheses: `x => ({ id: x.id })`.",
  BinaryExpression: "There are no pipes or bit operators. Chain methods: `list.map(x => x.id).join()`.",
  Literal: "A regular expression can only be an argument, or be followed by `.test(text)`.",
  NewExpression: "Only `new Date`, `new Set` and `new RegExp` exist. For a Map, use `groupBy`, `countBy` or `keyBy`.",
};

const call = (name: string, ...args: Argument[]): CallNode => ({ kind: "call", name, args, subject: "" });
const isChained = (node: Argument): boolean => "chained" in node && node.chained === true;
const isNew = <Name extends string>(
  node: js.AnyNode,
  name: Name,
): node is js.NewExpression & { callee: js.Identifier & { name: Name } } =>
  node.type === "NewExpression" && node.callee.type === "Identifier" && node.callee.name === name;

/** Turns acorn's tree into ours, and refuses what the language does not have. */
export class Lowering {
  /** What each arrow parameter in scope stands for. A destructured one is a path into its slot. */
  private bound = new Map<string, Node>();
  private slots = 0;
  private depth = 0;

  constructor(private readonly source: string) {}

  node(tree: js.AnyNode): Node {
    if (++this.depth > MAX_DEPTH) refuseNesting();
    const node = this.convert(tree);
    this.depth--;
    return node;
  }

  private convert(tree: js.AnyNode): Node {
    switch (tree.type) {
      case "Literal":
        if (tree.regex) break;
        if (/^\d+n?$/.test(tree.raw ?? "")) return literal(parseNumber(String(tree.raw).replace("n", "")));
        return tree.value === Number.POSITIVE_INFINITY ? this.refuse(tree, "") : literal(tree.value as string);
      case "Identifier":
        return (
          this.bound.get(tree.name) ?? (tree.name === "undefined" ? literal(null) : { kind: "name", name: tree.name })
        );
      case "TemplateLiteral": {
        const parts = tree.quasis.flatMap(({ value }, at) => {
          const next = tree.expressions[at];
          return next ? [literal(value.cooked ?? ""), this.node(next)] : [literal(value.cooked ?? "")];
        });
        return { kind: "text", parts };
      }
      case "ArrayExpression":
        return { kind: "list", items: tree.elements.map((item) => (item ? this.item(item) : literal(null))) };
      case "ObjectExpression":
        return {
          kind: "object",
          fields: tree.properties.map((field) =>
            field.type === "SpreadElement"
              ? { kind: "spread", value: this.node(field.argument) }
              : { kind: "field", key: this.key(field.key, field.computed), value: this.node(field.value) },
          ),
        };
      case "ChainExpression":
        return this.node(tree.expression);
      case "MemberExpression":
        return this.member(tree);
      case "CallExpression":
        return this.call(tree);
      case "NewExpression":
        if (isNew(tree, "Date")) return call("date", ...tree.arguments.map((item) => this.item(item)));
        if (isNew(tree, "Set")) return call("unique", ...tree.arguments.map((item) => this.item(item)));
        break;
      case "UnaryExpression":
        return this.unary(tree);
      case "BinaryExpression":
        return this.binary(tree);
      case "LogicalExpression":
        return { kind: "logical", operator: tree.operator, left: this.node(tree.left), right: this.node(tree.right) };
      case "ConditionalExpression": {
        const { test, consequent, alternate } = tree;
        return { kind: "conditional", test: this.node(test), yes: this.node(consequent), no: this.node(alternate) };
      }
    }
    return this.refuse(tree);
  }

  private refuse(tree: js.AnyNode, advice = ADVICE[tree.type]): never {
    return fail(`\`${this.text(tree)}\` is not allowed`, advice || undefined);
  }

  private text = (tree: js.AnyNode): string => excerpt(this.source.slice(tree.start, tree.end));

  private item = (tree: js.AnyNode): Node | Spread =>
    tree.type === "SpreadElement" ? { kind: "spread", value: this.node(tree.argument) } : this.node(tree);

  private key = (tree: js.AnyNode, computed: boolean): Node =>
    !computed && tree.type === "Identifier" ? literal(tree.name) : this.node(tree);

  /** The global name that a node spells, such as `sum` or `Math.round`, unless a parameter hides it. */
  private globalName(tree: js.AnyNode): string | undefined {
    if (tree.type === "Identifier") return this.bound.has(tree.name) ? undefined : tree.name;
    if (tree.type !== "MemberExpression" || tree.computed || tree.object.type !== "Identifier") return undefined;
    const owner = this.globalName(tree.object);
    return owner && NAMESPACES.has(owner) ? `${owner}.${this.text(tree.property)}` : undefined;
  }

  private member(tree: js.MemberExpression): Node {
    const name = this.globalName(tree);
    if (name) return literal(own(CONSTANTS, name) ?? this.refuse(tree, "Call it, or pass it to a method."));
    const object = this.node(tree.object);
    const isSetSize = isNew(tree.object, "Set") && this.text(tree.property) === "size";
    const key = isSetSize ? literal("length") : this.key(tree.property, tree.computed);
    const { optional } = tree;
    return {
      kind: "member",
      object,
      key,
      subject: this.text(tree.object),
      optional,
      chained: optional || isChained(object),
    };
  }

  private call({ callee, arguments: given }: js.CallExpression): Node {
    const name = this.globalName(callee);
    if (name === "Number" && given[0] && isNew(given[0], "Date")) return this.milliseconds(given[0]);
    if (name) return isFunction(name) ? call(name, ...given.map(this.argument)) : refuseFunction(name, "function");
    if (callee.type !== "MemberExpression" || callee.computed) {
      return this.refuse(callee, "Only the built-in functions and methods can be called, by name.");
    }
    const method = this.text(callee.property);
    if (!isFunction(method)) refuseFunction(method, "method");
    const receiver = this.argument(callee.object);
    const { optional } = callee;
    const link = { subject: this.text(callee.object), optional, chained: optional || isChained(receiver) };
    return { ...call(method, receiver, ...given.map(this.argument)), ...link };
  }

  private argument = (tree: js.AnyNode): Argument => {
    if (tree.type === "ArrowFunctionExpression" && !tree.async) return this.arrow(tree);
    if (tree.type === "Literal" && tree.regex) {
      return { kind: "regex", source: literal(tree.regex.pattern), flags: tree.regex.flags };
    }
    if (isNew(tree, "RegExp")) {
      const [source, flags] = tree.arguments;
      if (!source || (flags && flags.type !== "Literal")) this.refuse(tree, 'Write `new RegExp(text, "i")`.');
      return { kind: "regex", source: this.node(source), flags: flags ? String(flags.value) : "" };
    }
    // A function can be passed by name, as in `filter(Boolean)`. A name such as `date` may be a variable, so it cannot.
    const name = this.globalName(tree);
    if (!name || !/^([A-Z]|parse|encode|decode|basename|dirname|extname)/.test(name) || !isFunction(name))
      return this.item(tree);
    return { kind: "arrow", slot: this.slots, count: 1, body: call(name, { kind: "parameter", slot: this.slots }) };
  };

  private arrow({ params, body }: js.ArrowFunctionExpression): Arrow {
    const { bound, slots: slot } = this;
    this.bound = new Map(bound);
    for (const param of params) this.bind(param, { kind: "parameter", slot: this.slots++ });
    const [only, ...others] = body.type === "BlockStatement" ? body.body : [];
    const returned = only?.type === "ReturnStatement" && others.length === 0 ? only.argument : undefined;
    const arrow: Arrow = { kind: "arrow", slot, count: params.length, body: this.node(returned ?? body) };
    this.bound = bound;
    this.slots = slot;
    return arrow;
  }

  private bind(pattern: js.Pattern, value: Node): void {
    const subject = this.text(pattern);
    const at = (key: Node): Node => ({ kind: "member", object: value, key, subject });
    if (pattern.type === "Identifier") this.bound.set(pattern.name, value);
    else if (pattern.type === "AssignmentPattern") {
      // Each use of the parameter repeats its default, so a default that could hold more defaults would multiply.
      if (pattern.right.type !== "Literal" && !/^(\[\]|\{\}|-\d+)$/.test(this.text(pattern.right))) {
        this.refuse(pattern, "A default must be a plain value. Use `??` in the function's body.");
      }
      this.bind(pattern.left, { kind: "logical", operator: "??", left: value, right: this.node(pattern.right) });
    } else if (pattern.type === "ArrayPattern") {
      for (const [index, item] of pattern.elements.entries()) {
        if (item?.type === "RestElement") this.bind(item.argument, call("slice", value, literal(index)));
        else if (item) this.bind(item, at(literal(index)));
      }
    } else if (pattern.type === "ObjectPattern") {
      const taken: Node[] = [];
      for (const field of pattern.properties) {
        if (field.type === "RestElement") this.bind(field.argument, call("omit", value, ...taken));
        else {
          const key = field.computed ? this.refuse(field, "") : this.key(field.key, false);
          taken.push(key);
          this.bind(field.value, at(key));
        }
      }
    } else this.refuse(pattern);
  }

  private milliseconds = (tree: js.AnyNode): Node => call("getTime", this.node(tree));

  private unary(tree: js.UnaryExpression): Node {
    const { operator, argument } = tree;
    if (operator === "+" && isNew(argument, "Date")) return this.milliseconds(argument);
    const operand = this.node(argument);
    if (operator === "!") return { kind: "not", operand };
    if (operator === "typeof") return { kind: "typeof", operand };
    if (operator === "+") return call("Number", operand);
    if (operator !== "-") this.refuse(tree);
    if (operand.kind === "literal" && typeof operand.value === "number") return literal(0 - operand.value);
    return { kind: "binary", operator: "-", left: literal(0), right: operand };
  }

  private binary(tree: js.BinaryExpression): Node {
    const { operator } = tree;
    if (operator === "in") return call("Object.hasOwn", this.node(tree.right), this.node(tree.left));
    if (!isOneOf([...ARITHMETIC, ...ORDERING, ...EQUALITY], operator)) this.refuse(tree);
    // Dates are text, but JavaScript subtracts and orders `new Date(…)` as a number.
    const usesDates =
      (operator === "-" || isOneOf(ORDERING, operator)) && (isNew(tree.left, "Date") || isNew(tree.right, "Date"));
    // Comparing with `undefined` asks whether a field is absent, so there its absence is no error.
    const testsPresence =
      isOneOf(EQUALITY, operator) &&
      [tree.left, tree.right].some((operand) => this.globalName(operand) === "undefined");
    const side = (operand: js.AnyNode): Node => {
      if (testsPresence) return { kind: "logical", operator: "??", left: this.node(operand), right: literal(null) };
      return usesDates ? this.milliseconds(operand) : this.node(operand);
    };
    return { kind: "binary", operator, left: side(tree.left), right: side(tree.right) };
  }
}
