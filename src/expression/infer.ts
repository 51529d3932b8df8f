import type { Schema } from "../core/schema.ts";
import { didYouMean, suggest } from "../core/suggest.ts";
import { own, toText, type Value } from "../core/value.ts";
import { checkTarget, typeOfBlock, withAnyContents } from "./infer-block.ts";
import { typeOfCall } from "./infer-call.ts";
import { CONVERT, kindOf } from "./operators.ts";
import { EQUALITY, isOneOf, type Node, ORDERING, type Variable } from "./syntax.ts";
import {
  ANY,
  additionalFieldsOf,
  BOOLEAN,
  INTEGER,
  isOnly,
  isOptional,
  isSchema,
  itemsOf,
  listOf,
  mayBe,
  NULL,
  NUMBER,
  nameOfType,
  orNull,
  present,
  TEXT,
  tupleOf,
  union,
  type Variant,
  valuesOf,
  variants,
  within,
} from "./variants.ts";

/** Advice for names that exist in another scope, or only in JavaScript. */
const SCOPE_ADVICE = {
  secrets: "only a manifest's `exec`, `http` or `mcp` can read a secret, so use a capability that does",
  Infinity: "use `Number.MAX_SAFE_INTEGER`",
  item: "it exists only in a step with `for_each`",
};

export const typeOfLiteral = (value: Value): Schema =>
  value === null
    ? NULL
    : { type: Number.isInteger(value) || typeof value === "bigint" ? "integer" : kindOf(value), const: value };

export function typeOfList(items: Schema[]): Schema {
  if (items.length === 0) return { type: "array", maxItems: 0 };
  // A pair keeps the type of each item, as it is often a key and its value.
  return items.length === 2 ? tupleOf(...items) : listOf(union(items));
}

/**
 * How many more field names may be searched for suggestions, by object. It keeps a huge plan full of faults quick to
 * check.
 */
const allowances = new WeakMap<object, number>();

const MAX_SEARCHED = 200;

/** The shortest way to a field of this name that lies deeper, such as `results[0].id`. */
function pathToField(name: string, holders: Variant[]): string | undefined {
  const queue = holders.map((variant) => ({ path: "", variant }));
  for (let at = 0; at < Math.min(queue.length, MAX_SEARCHED); at++) {
    const { path, variant } = queue[at] as (typeof queue)[number];
    if (own(variant.properties, name)) return `${path}.${name}`.slice(1);
    const enter = (step: string, type: Schema) =>
      queue.push(
        ...present(type).flatMap((inner) =>
          inner.properties || inner.items ? { path: path + step, variant: inner } : [],
        ),
      );
    if (variant.type === "array") enter("[0]", itemsOf(variant));
    for (const [field, type] of Object.entries(variant.properties ?? {})) enter(`.${field}`, within(variant, type));
  }
  return undefined;
}

function suggestField(name: string, holders: Variant[]): string | undefined {
  const key = holders[0]?.properties ?? {};
  const allowance = allowances.get(key) ?? 200_000;
  if (allowance < 0) return undefined;
  const names = [...new Set(holders.flatMap(({ properties }) => Object.keys(properties ?? {})))];
  if (names.length > 1000) allowances.set(key, allowance - names.length);
  const deeper = names.length <= MAX_SEARCHED && !didYouMean(name, names) && pathToField(name, holders);
  return deeper ? `did you mean \`${deeper}\`?` : suggest(name, names);
}

/** Works out the type of an expression. It reports only what is wrong whatever the values are. */
export class Inference {
  readonly optional = new Set<string>();
  readonly slots: Schema[] = [];
  readonly variables = new Map<Variable, Schema>();
  /** The expression puts values into lists or objects, so those that it writes out may come to hold anything. */
  fills = false;

  constructor(
    private readonly scope: Record<string, Schema>,
    private readonly report: (message: string, suggestion?: string) => void,
  ) {}

  fault(message: string, suggestion?: string): Schema {
    this.report(message, suggestion);
    return ANY;
  }

  type(node: Node): Schema {
    switch (node.kind) {
      case "literal":
        return typeOfLiteral(node.value);
      case "parameter":
        return this.slots[node.slot] ?? ANY;
      case "variable":
        return this.variables.get(node) ?? ANY;
      case "block":
        return typeOfBlock(node.statements, this);
      case "changing": {
        this.fills = node.fills;
        const type = this.type(node.body);
        this.fills = false;
        return type;
      }
      case "assign":
        checkTarget(node, this);
        this.type(node.value);
        return ANY;
      case "name":
        return (
          own(this.scope, node.name) ??
          this.fault(
            `unknown name \`${node.name}\``,
            own(SCOPE_ADVICE, node.name) ?? suggest(node.name, Object.keys(this.scope)),
          )
        );
      case "member": {
        const holder = this.type(node.object);
        const key = this.type(node.key);
        if (node.key.kind !== "literal") return this.computed(holder, key);
        const type = this.field(holder, toText(node.key.value), node.subject, node.optional);
        return node.chained ? orNull(type) : type;
      }
      case "call":
        return node.chained ? orNull(typeOfCall(node, this)) : typeOfCall(node, this);
      case "list": {
        const items = node.items.map((item) => (item.kind === "spread" ? this.spread(item.value) : this.type(item)));
        if (this.fills) return { type: "array" };
        return node.items.some(({ kind }) => kind === "spread") ? listOf(union(items)) : typeOfList(items);
      }
      case "object":
        return this.fills ? withAnyContents(this.object(node)) : this.object(node);
      case "text":
        for (const part of node.parts) this.type(part);
        return TEXT;
      case "not":
      case "typeof":
        this.type(node.operand);
        return node.kind === "not" ? BOOLEAN : TEXT;
      case "binary":
        return this.binary(node);
      case "logical": {
        const left = variants(this.type(node.left));
        const kept = left.filter(({ type }) =>
          node.operator === "&&" ? type !== "array" && type !== "object" : type !== "null",
        );
        return union([...kept, this.type(node.right)]);
      }
      case "conditional":
        this.type(node.test);
        return union([this.type(node.yes), this.type(node.no)]);
    }
  }

  spread(node: Node): Schema {
    const type = this.type(node);
    if (mayBe(type, "string")) return ANY;
    return mayBe(type, "array") ? itemsOf(type) : this.fault(`only a list can be spread, not ${nameOfType(type)}`);
  }

  private fieldOf(holder: Variant, name: string): Schema | undefined {
    if (!holder.type) return ANY;
    if (holder.type === "object") {
      const field = own(holder.properties, name);
      if (field === undefined) return additionalFieldsOf(holder);
      if (!isOptional(holder, name)) return within(holder, field);
      this.optional.add(name);
      return orNull(within(holder, field));
    }
    if (holder.type !== "array" && holder.type !== "string") return undefined;
    if (name === "length") return INTEGER;
    if (!/^\d+$/.test(name)) return undefined;
    if (holder.type === "string") return TEXT;
    const tupleItem = Array.isArray(holder.prefixItems) && holder.prefixItems[Number(name)];
    return tupleItem ? within(holder, tupleItem) : itemsOf(holder);
  }

  field(holder: Schema, name: string, subject: string, optional = false): Schema {
    const holders = present(holder);
    const found = holders.map((variant) => this.fieldOf(variant, name)).filter(isSchema);
    // A field that only some alternatives have is as good as declared optional.
    if (found.length > 0 && found.length < holders.length) this.optional.add(name);
    if (found.length > 0) return found.length < holders.length ? orNull(union(found)) : union(found);
    // A table's row has all its columns, so a default would only hide a wrong name.
    const mayBeAbsent = optional && !holders.every(({ isRow }) => isRow);
    if (mayBeAbsent || isOnly(holder, "null")) return ANY;
    if (mayBe(holder, "object")) {
      return this.fault(`\`${subject}\` has no field \`${name}\``, suggestField(name, holders));
    }
    if (name === "groups" && /\.match\(/.test(subject)) {
      return this.fault("a match has no `groups`", "read a group by its number, as in `text.match(/v(\\d+)/)[1]`");
    }
    const advice = /^-\d/.test(name)
      ? `use \`.at(${name})\``
      : `use \`.length\`, one item's \`[0].${name}\`, or \`.map(x => x.${name})\``;
    return this.fault(
      `\`${subject}\` is ${nameOfType(holder)}, so it has no field \`${name}\``,
      mayBe(holder, "array") ? advice : undefined,
    );
  }

  private computed(holder: Schema, key: Schema): Schema {
    if (isOnly(key, "array") || isOnly(key, "object"))
      return this.fault(`a field's name must be text, not ${nameOfType(key)}`);
    const types = present(holder).map((variant) => {
      if (variant.type === "object") return valuesOf(variant);
      return variant.type === "array" && !mayBe(key, "string") ? itemsOf(variant) : ANY;
    });
    return union(types);
  }

  private object({ fields }: Node & { kind: "object" }): Schema {
    const properties = new Map<string, Schema>();
    let open = false;
    // A field whose name is not known until run time may replace any of those before it.
    const addUnknownFields = (): void => {
      open = true;
      for (const name of properties.keys()) properties.set(name, ANY);
    };
    for (const field of fields) {
      const type = this.type(field.value);
      if (field.kind === "field") {
        this.type(field.key);
        if (field.key.kind === "literal") properties.set(toText(field.key.value), { ...type, optional: undefined });
        else addUnknownFields();
        continue;
      }
      const sources = variants(type);
      for (const source of sources.filter(({ type }) => !type || type === "object")) {
        if (additionalFieldsOf(source)) addUnknownFields();
        for (const [name, given] of Object.entries(source.properties ?? {})) {
          const earlier = properties.get(name);
          const later = within(source, given);
          const alwaysReplaces = sources.length === 1 && !isOptional(source, name);
          if (alwaysReplaces) properties.set(name, later);
          else if (earlier) properties.set(name, { ...union([earlier, later]), optional: earlier.optional });
          else properties.set(name, { ...later, optional: true });
        }
      }
    }
    return { type: "object", properties: Object.fromEntries(properties), additionalProperties: open };
  }

  private binary(node: Node & { kind: "binary" }): Schema {
    const { operator } = node;
    const [left, right] = [this.type(node.left), this.type(node.right)];
    const both = (kind: "string" | "number" | "boolean"): boolean => mayBe(left, kind) && mayBe(right, kind);
    const names = (word: string): string => `${nameOfType(left)} ${word} ${nameOfType(right)}`;
    if (isOneOf(EQUALITY, operator)) {
      this.checkChoice(left, right);
      this.checkChoice(right, left);
      const isTextAndNumber = (a: Schema, b: Schema): boolean => isOnly(a, "string") && isOnly(b, "number");
      const isStrict = operator === "===" || operator === "!==";
      if (isStrict && (isTextAndNumber(left, right) || isTextAndNumber(right, left)))
        this.report(`${names("and")} are never equal`, CONVERT);
      return BOOLEAN;
    }
    if (isOneOf(ORDERING, operator)) {
      const possible =
        both("string") || both("number") || both("boolean") || isOnly(left, "null") || isOnly(right, "null");
      if (!possible) this.report(`cannot order ${names("against")}`, CONVERT);
      return BOOLEAN;
    }
    const joins = operator === "+" && (mayBe(left, "string") || mayBe(right, "string"));
    if (!both("number")) return joins ? TEXT : this.fault(`cannot apply \`${operator}\` to ${names("and")}`, CONVERT);
    return joins ? union([TEXT, NUMBER]) : NUMBER;
  }

  /**
   * Catches `status === "opne"`. A value unlike any choice passes, as a service may have more than it lists,
   * unless the type has `allChoices`.
   */
  private checkChoice(type: Schema, { const: text }: Schema): void {
    const { allChoices } = type;
    if (text && Array.isArray(allChoices) && !allChoices.includes(text)) {
      this.report(`"${text}" is none of ${allChoices.join(", ")}`, "write one of those");
    }
    const choices = present(type).flatMap((variant) => variant.enum ?? [text as Value]);
    if (typeof text !== "string" || text.length < 4 || choices.includes(text)) return;
    const near = didYouMean(text, choices.map(toText));
    if (near) this.report(`"${text}" is none of ${choices.map(toText).join(", ")}`, near);
  }
}
