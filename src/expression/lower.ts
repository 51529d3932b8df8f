import type * as js from "acorn";
import { own, parseNumber } from "../core/value.ts";
import { excerpt, fail } from "./error.ts";
import { CONSTANTS, isFunction, NAMESPACES, refuseFunction } from "./functions/index.ts";
import { BlockLowering } from "./lower-block.ts";
import { Changes } from "./lower-changes.ts";
import { namesInPattern } from "./lower-pattern.ts";
import {
  ARITHMETIC,
  type Argument,
  type Arrow,
  call,
  EQUALITY,
  isOneOf,
  literal,
  type Node,
  ORDERING,
  type Spread,
  type Variable,
} from "./syntax.ts";

export const MAX_DEPTH = 300;

export const refuseNesting = (): never =>
  fail(`more than ${MAX_DEPTH} levels of nesting`, "Split it over several steps.");

const ADVICE: Record<string, string> = {
  ArrowFunctionExpression: "An arrow function can only be an argument, as in `list.map(x => x.id)`.",
  FunctionExpression: "A function can only be an argument, as in `list.map(x => x.id)`.",
  FunctionDeclaration: "A function can only be an argument, as in `list.map(x => x.id)`.",
  LabeledStatement: "An object needs parentheses: `x => ({ id: x.id })`.",
  ForInStatement: "Write `for (const name of Object.keys(object))`.",
  SwitchStatement: "Use `if`, or look the value up in an object.",
  ThrowStatement: 'Write `fail("message")`.',
  TryStatement: "Write `attempt(() => value, fallback)`.",
  BinaryExpression: "There are no pipes or bit operators. Chain methods: `list.map(x => x.id).join()`.",
  Literal: "A regular expression can only be an argument, or be followed by `.test(text)`.",
  NewExpression: "Only `new Date`, `new Set` and `new RegExp` exist. For a Map, use `groupBy`, `countBy` or `keyBy`.",
};

const isChained = (node: Argument): boolean => "chained" in node && node.chained === true;
const isFunctionTree = (tree: js.AnyNode): tree is js.ArrowFunctionExpression | js.FunctionExpression =>
  (tree.type === "ArrowFunctionExpression" || tree.type === "FunctionExpression") && !tree.async && !tree.generator;
const isNew = <Name extends string>(
  node: js.AnyNode,
  name: Name,
): node is js.NewExpression & { callee: js.Identifier & { name: Name } } =>
  node.type === "NewExpression" && node.callee.type === "Identifier" && node.callee.name === name;

/** Turns acorn's tree into ours, and refuses what the language does not have. */
export class Lowering {
  /** What each parameter and variable in scope stands for. A destructured parameter is a path into its slot. */
  private bound: Record<string, Node> = Object.create(null);
  private slots = 0;
  private depth = 0;
  readonly changes: Changes = new Changes(this);

  constructor(private readonly source: string) {}

  root(tree: js.AnyNode): Node {
    return this.changes.around(this.node(tree));
  }

  inScope<T>(lower: () => T): T {
    if (++this.depth > MAX_DEPTH) refuseNesting();
    const { bound } = this;
    this.bound = Object.create(bound);
    const lowered = lower();
    this.bound = bound;
    this.depth--;
    return lowered;
  }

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
        return this.bound[tree.name] ?? (tree.name === "undefined" ? literal(null) : { kind: "name", name: tree.name });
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
        if (isNew(tree, "Array")) return call("Array", ...tree.arguments.map((item) => this.item(item)));
        break;
      case "AssignmentExpression":
      case "UpdateExpression":
        return this.changes.assignment(tree);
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

  refuse(tree: js.AnyNode, advice = ADVICE[tree.type]): never {
    return fail(`\`${this.text(tree)}\` is not allowed`, advice || undefined);
  }

  text = (tree: js.AnyNode): string => excerpt(this.source.slice(tree.start, tree.end));

  private item = (tree: js.AnyNode): Node | Spread =>
    tree.type === "SpreadElement" ? { kind: "spread", value: this.node(tree.argument) } : this.node(tree);

  key = (tree: js.AnyNode, computed: boolean): Node =>
    !computed && tree.type === "Identifier" ? literal(tree.name) : this.node(tree);

  /** The global name that a node spells, such as `sum` or `Math.round`, unless a parameter hides it. */
  private globalName(tree: js.AnyNode): string | undefined {
    if (tree.type === "Identifier") return tree.name in this.bound ? undefined : tree.name;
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

  private call(tree: js.CallExpression): Node {
    const { callee, arguments: given } = tree;
    // A function that is called where it stands, as in `(() => { … })()`, is just its body.
    if (isFunctionTree(callee) && callee.params.length + given.length === 0) return this.body(callee.body);
    const name = this.globalName(callee);
    if (name === "Number" && given[0] && isNew(given[0], "Date")) return this.milliseconds(given[0]);
    if (name)
      return isFunction(name)
        ? this.changes.noteCall(tree, call(name, ...given.map(this.argument)))
        : refuseFunction(name, "function");
    if (callee.type !== "MemberExpression" || callee.computed) {
      return this.refuse(callee, "Only the built-in functions and methods can be called, by name.");
    }
    const method = this.text(callee.property);
    if (!isFunction(method)) refuseFunction(method, "method");
    const receiver = this.argument(callee.object);
    const { optional } = callee;
    const link = { subject: this.text(callee.object), optional, chained: optional || isChained(receiver) };
    return this.changes.noteCall(tree, { ...call(method, receiver, ...given.map(this.argument)), ...link });
  }

  private argument = (tree: js.AnyNode): Argument => {
    if (isFunctionTree(tree)) return this.arrow(tree);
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

  private arrow({ params, body }: js.Function): Arrow {
    const { slots: slot } = this;
    const arrow = this.inScope((): Arrow => {
      for (const param of params) {
        const names = this.namesIn(param, { kind: "parameter", slot: this.slots++ });
        for (const [name, part] of names) this.bound[name] = part;
      }
      return { kind: "arrow", slot, count: params.length, body: this.body(body) };
    });
    this.slots = slot;
    return arrow;
  }

  private body(tree: js.BlockStatement | js.Expression): Node {
    if (tree.type !== "BlockStatement") return this.node(tree);
    const statements = new BlockLowering(this).block(tree);
    const [first] = statements;
    return statements.length === 1 && first?.kind === "return" ? first.value : { kind: "block", statements };
  }

  namesIn(pattern: js.Pattern, value: Node): [name: string, part: Node][] {
    return namesInPattern(pattern, value, this);
  }

  declare(name: string | undefined, isConstant: boolean): Variable {
    const variable: Variable = { kind: "variable", isConstant };
    if (name !== undefined) this.bound[name] = variable;
    return variable;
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
