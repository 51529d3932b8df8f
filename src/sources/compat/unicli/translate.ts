import { homedir } from "node:os";
import type { AnyNode, BinaryExpression, CallExpression, MemberExpression } from "acorn";
import { own, toJson } from "../../../core/value.ts";
import { NAMESPACES } from "../../../expression/functions/index.ts";
import { loadAcorn } from "../../../expression/libraries.ts";
import type { Inputs } from "../../../plan/inputs.ts";
import { inputSource } from "../../source.ts";
import { inputName, unsupported } from "../format.ts";
import { FILTERS } from "./filters.ts";

export interface UnicliScope {
  inputs: Inputs;
  /** The source that each of Uni-CLI's names stands for. */
  names: Record<string, string>;
}

/** JavaScript's own globals, such as `Math`, `encodeURIComponent` and `parseInt`. */
const GLOBAL_NAME = /^[A-Z]|^(en|de)code|^parse/;
const OPTIONS = { ecmaVersion: 2023, preserveParens: true } as const;

function parse(source: string): AnyNode {
  const tree = loadAcorn().parseExpressionAt(source, 0, OPTIONS);
  return source.slice(tree.end).trim() === "" ? tree : unsupported(`cannot read the expression ${source}`);
}

/** In `a || b | trim` the filter takes all that is before it, where JavaScript's `|` would take only `b`. */
function bracketed(source: string): string {
  let depth = 0;
  for (const { type, start } of loadAcorn().tokenizer(source, OPTIONS)) {
    if (/^(\$?\{|[[(])$/.test(type.label)) depth++;
    else if (/^[}\])]$/.test(type.label)) depth--;
    else if (type.label === "|" && depth === 0) {
      try {
        parse(source.slice(0, start));
        return `(${source.slice(0, start)}) ${source.slice(start)}`;
      } catch {
        // What comes before this `|` is no whole expression, so the filter belongs to one branch of a condition.
      }
    }
  }
  return source;
}

const isNode = (value: unknown): value is AnyNode =>
  typeof value === "object" && value !== null && "type" in value && "start" in value;
const childrenOf = (node: AnyNode): AnyNode[] =>
  Object.values(node)
    .flat()
    .filter(isNode)
    .sort((a, b) => a.start - b.start);
const namesIn = (node: AnyNode): string[] =>
  node.type === "Identifier" ? [node.name] : childrenOf(node).flatMap(namesIn);
const isNumber = (node: AnyNode): boolean => node.type === "Literal" && typeof node.value === "number";

/** Rewrites one of Uni-CLI's expressions as one of behest's. Theirs read a missing field as null, and use text as a number. */
class Translation {
  private readonly parameters: string[] = [];

  constructor(
    private readonly source: string,
    private readonly scope: UnicliScope,
  ) {}

  of = (node: AnyNode): string => {
    switch (node.type) {
      case "Identifier":
        if (node.name === "undefined" || this.parameters.includes(node.name)) return node.name;
        if (GLOBAL_NAME.test(node.name)) return node.name;
        return own(this.scope.names, node.name) ?? unsupported(`the name \`${node.name}\` means nothing here`);
      case "MemberExpression":
        return this.member(node);
      case "CallExpression":
        return this.call(node);
      case "BinaryExpression":
        return this.binary(node);
      case "Property":
        return `${node.computed ? `[${this.of(node.key)}]` : this.text(node.key)}: ${this.of(node.value)}`;
      case "ArrowFunctionExpression": {
        const outer = this.parameters.length;
        this.parameters.push(...node.params.flatMap(namesIn));
        const arrow = `(${node.params.map(this.text).join(", ")}) => ${this.of(node.body)}`;
        this.parameters.length = outer;
        return arrow;
      }
      default:
        return this.withChildren(node);
    }
  };

  private text = ({ start, end }: AnyNode): string => this.source.slice(start, end);

  /** The node as it is written, with its children translated. */
  private withChildren(node: AnyNode): string {
    let at = node.start;
    const parts = childrenOf(node).map((child) => {
      const before = this.source.slice(at, child.start);
      at = child.end;
      return before + this.of(child);
    });
    return parts.join("") + this.source.slice(at, node.end);
  }

  private member({ object, property, computed }: MemberExpression): string {
    const owner = object.type === "Identifier" && !this.parameters.includes(object.name) ? object.name : "";
    const key = property.type === "Literal" ? String(property.value) : computed ? undefined : this.text(property);
    if (key !== undefined) {
      if (NAMESPACES.has(owner)) return `${owner}.${key}`;
      if (owner === "args") return own(this.scope.inputs, inputName(key)) ? inputSource(inputName(key)) : "null";
      // As a secret, the user's folder would be masked in every output.
      if (owner === "env") return key === "HOME" ? toJson(homedir()) : `secrets[${toJson(key)}]`;
      if (owner === "ctx") return own(this.scope.names, key) ?? unsupported(`\`ctx.${key}\` means nothing here`);
    }
    return `${this.of(object)}?.${computed ? `[${this.of(property)}]` : key}`;
  }

  private call({ callee, arguments: args }: CallExpression): string {
    const called = this.of(callee);
    const end = /\.(pop|shift)$/.exec(called);
    if (end) return `${called.slice(0, end.index)}.at(${end[1] === "pop" ? -1 : 0})`;
    return `${called}(${args.map(this.of).join(", ")})`;
  }

  private binary(node: BinaryExpression): string {
    const { operator, left, right } = node;
    if (operator === "|") {
      const [stage, args] = right.type === "CallExpression" ? [right.callee, right.arguments] : [right, []];
      const filter = own(FILTERS, this.text(stage)) ?? unsupported(`there is no filter \`${this.text(stage)}\``);
      return filter(this.of(left), ...args.map(this.of));
    }
    const isNumeric = /^[-*/%]/.test(operator) || (/^[<>]=?$/.test(operator) && [left, right].some(isNumber));
    const operand = (side: AnyNode): string =>
      !isNumeric || isNumber(side) || /^(Binary|New)Expression$/.test(side.type)
        ? this.of(side)
        : `Number(${this.of(side)})`;
    return `${operand(left)} ${operator} ${operand(right)}`;
  }
}

export function translate(written: string, scope: UnicliScope): string {
  // The filter `default` is a word that JavaScript reserves.
  const source = bracketed(written.trim().replace(/(?<=[^|]\|\s*)default(?=\()/g, "default_"));
  return new Translation(source, scope).of(parse(source));
}
