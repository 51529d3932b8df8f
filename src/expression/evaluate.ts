import { numberLiteralOf } from "../core/json.ts";
import { didYouMean, suggest } from "../core/suggest.ts";
import { isFields, own, type Value } from "../core/value.ts";
import { entriesOf, type FieldEntry, fieldsFrom } from "../core/written.ts";
import { Budget } from "./budget.ts";
import { fail, quote } from "./error.ts";
import type { CallArgument, Callback, Runtime } from "./functions/entry.ts";
import { invoke } from "./functions/index.ts";
import { Pattern } from "./functions/pattern.ts";
import { isNumeric, kindOf, nameOf, operate } from "./operators.ts";
import type { Argument, Arrow, CallNode, Member, Node } from "./syntax.ts";

export interface EvaluationOptions {
  /** What `now()` gives, in milliseconds. A job passes its own, so that a replay agrees. */
  now?: number;
  /** The time zone of days and clock times, such as Pacific/Auckland. By default the machine's. */
  zone?: string;
  /** The fields that a schema declares optional: when absent, they read as null. */
  optional?: string[];
}

const GUARD = "If it may be absent, read it with `?.` or give it a default with `??`.";
/** What a new list or object costs beyond its contents. */
const ALLOCATION = 6;

/** One walk over expressions, with one budget. It reads own properties only. */
export class Evaluation implements Runtime {
  readonly budget = new Budget();
  readonly now: number;
  readonly zone: string | undefined;
  /** Arrow functions cannot recurse or outlive their call, so each parameter has one fixed slot. */
  private readonly slots: Value[] = [];
  /** For a slot that holds an item of a list, the arguments of that call: the item, its index and the list. */
  private readonly slotCalls: Value[][] = [];
  /** The number that was last read from a field or a list, and where that was. */
  private lastNumber?: { holder: object; key: string | number };

  constructor(
    private readonly scope: Record<string, unknown>,
    private readonly options: EvaluationOptions,
  ) {
    this.now = options.now ?? Date.now();
    this.zone = options.zone;
  }

  /** `guarded` is true under `?.`, `??` and `||`, where an absent field is null and not an error. */
  value(node: Node, guarded = false): Value {
    this.budget.spend(1);
    switch (node.kind) {
      case "literal":
        return node.value;
      case "parameter": {
        const value = this.slots[node.slot] ?? null;
        const call = typeof value === "number" ? this.slotCalls[node.slot] : undefined;
        return Array.isArray(call?.[2]) ? this.readFrom(call[2], call[1] as number, value) : value;
      }
      case "name":
        if (Object.hasOwn(this.scope, node.name)) {
          return this.readFrom(this.scope, node.name, (this.scope[node.name] as Value) ?? null);
        }
        return fail(`unknown name \`${node.name}\`; ${suggest(node.name, Object.keys(this.scope))}`);
      case "member":
        return this.member(node, guarded);
      case "call":
        return this.call(node);
      case "list":
        return this.evaluateAll(node.items) as Value[];
      case "object":
        return this.object(node);
      case "text":
        return this.budget.join(node.parts.map((part) => this.asWritten(part, this.value(part))));
      case "not":
        return !this.value(node.operand);
      case "typeof": {
        const kind = kindOf(this.value(node.operand, true));
        return kind === "null" ? "undefined" : kind === "array" ? "object" : kind;
      }
      case "binary":
        return this.binary(node);
      case "logical": {
        const left = this.value(node.left, guarded || node.operator !== "&&");
        const shortCircuits = node.operator === "&&" ? !left : node.operator === "||" ? left : left !== null;
        return shortCircuits ? left : this.value(node.right, guarded);
      }
      case "conditional":
        return this.value(this.value(node.test) ? node.yes : node.no, guarded);
    }
  }

  /** For use in text: `value`, which `node` has just given, or its digits if a file had them otherwise, as in 3.10. */
  asWritten(node: Argument, value: Value): Value {
    const onlyReads = ["member", "parameter", "name", "logical"].includes(node.kind);
    if (typeof value !== "number" || !onlyReads || !this.lastNumber) return value;
    const literal = numberLiteralOf(this.lastNumber.holder, this.lastNumber.key);
    return literal !== undefined && Number(literal) === value ? literal : value;
  }

  private readFrom(holder: Value | object, key: string | number, value: Value): Value {
    if (typeof value === "number") this.lastNumber = typeof holder === "object" && holder ? { holder, key } : undefined;
    return value;
  }

  private binary(node: Node & { kind: "binary" }): Value {
    const left = this.value(node.left);
    const leftAsWritten = node.operator === "+" ? this.asWritten(node.left, left) : left;
    const right = this.value(node.right);
    const joinsText = node.operator === "+" && (typeof left === "string" || typeof right === "string");
    if (joinsText) return this.budget.join([leftAsWritten, this.asWritten(node.right, right)]);
    return operate(node.operator, left, right, this.budget);
  }

  field(holder: Value, key: string | number, subject: string, guarded = false): Value {
    if (isFields(holder)) {
      const value = own(holder, String(key));
      if (value !== undefined) return value;
    } else if (typeof holder === "string" || Array.isArray(holder)) {
      if (key === "length") return holder.length;
      const value = typeof key === "number" || /^\d+$/.test(key) ? holder[Number(key)] : undefined;
      if (value !== undefined) return value;
    }
    if (guarded || (isFields(holder) && this.options.optional?.includes(String(key)))) return null;
    return fail(describeAbsence(holder, key, subject), GUARD);
  }

  private member(node: Member, guarded: boolean): Value {
    const lenient = guarded || node.optional;
    const holder = this.value(node.object, lenient);
    if (holder === null && (lenient || node.chained)) return null;
    const key = this.value(node.key);
    if (key === null && lenient) return null;
    const name = typeof key === "number" ? key : this.key(key);
    return this.readFrom(holder, name, this.field(holder, name, node.subject, lenient));
  }

  private key(key: Value): string {
    return typeof key === "object" ? fail(`a field's name must be text, not ${nameOf(key)}`) : this.budget.text(key);
  }

  private object({ fields }: Node & { kind: "object" }): Value {
    const entries: FieldEntry<Value>[] = [];
    for (const field of fields) {
      const value = this.value(field.value);
      if (field.kind === "field") entries.push([this.key(this.value(field.key)), value, ...this.origin(field.value)]);
      else if (isFields(value)) for (const entry of entriesOf(value)) entries.push(entry);
      else if (value) fail(`only an object can be spread into an object, not ${nameOf(value)}`);
    }
    this.budget.spend(ALLOCATION + entries.length * 3);
    // Unlike assignment, this makes `__proto__` an ordinary field.
    return fieldsFrom(entries);
  }

  /** For `row.price`, the row and the name, so that a new row can keep the cell as it was written. */
  private origin(node: Node): [from?: object, key?: string] {
    if (node.kind !== "member" || node.object.kind !== "parameter" || node.key.kind !== "literal") return [];
    const row = this.slots[node.object.slot];
    return isFields(row) ? [row, String(node.key.value)] : [];
  }

  private call({ name, args, subject, optional, chained }: CallNode): Value {
    const [first] = args;
    if (first && first.kind !== "spread" && args.length === 1 && (name === "String" || name === "toString")) {
      const value = this.argument(first, chained && optional);
      return value === null && chained ? null : invoke(name, [this.asWritten(first, value as Value)], this, subject);
    }
    if (!chained) return invoke(name, this.evaluateAll(args), this, subject);
    const receiver = this.argument(first as Node, optional);
    return receiver === null ? null : invoke(name, [receiver, ...this.evaluateAll(args.slice(1))], this, subject);
  }

  private evaluateAll(nodes: Argument[]): CallArgument[] {
    this.budget.spend(ALLOCATION);
    const gathered: CallArgument[] = [];
    for (const node of nodes) {
      if (node.kind !== "spread") gathered.push(this.argument(node));
      else {
        const items = this.value(node.value);
        if (!Array.isArray(items) && typeof items !== "string") fail(`only a list can be spread, not ${nameOf(items)}`);
        this.budget.items(gathered.length + items.length);
        for (const item of items) gathered.push(item);
      }
    }
    return gathered;
  }

  private argument(node: Exclude<Argument, { kind: "spread" }>, guarded = false): CallArgument {
    if (node.kind === "arrow") return this.callback(node);
    if (node.kind === "regex") return new Pattern(this.budget.text(this.value(node.source)), node.flags, this.budget);
    return this.value(node, guarded);
  }

  private callback({ slot, count, body }: Arrow): Callback {
    return (...args) => {
      this.budget.spend(1 + count);
      for (let at = 0; at < count; at++) this.slots[slot + at] = args[at] ?? null;
      this.slotCalls[slot] = args;
      return this.value(body);
    };
  }
}

function describeAbsence(holder: Value, key: string | number, subject: string): string {
  const name = String(key).length <= 80 ? `\`${key}\`` : quote(String(key));
  if (isFields(holder)) {
    const names = Object.keys(holder);
    const listed = `${names.slice(0, 50).join(", ")}${names.length > 50 ? ", …" : ""}`;
    const contents = names.length > 0 ? `it has: ${listed}` : "it is empty";
    const nearest = String(key).length <= 80 && didYouMean(String(key), names.slice(0, 1000));
    return `\`${subject}\` has no field ${name} (${contents}${nearest ? `; ${nearest}` : ""})`;
  }
  if (Array.isArray(holder) && isNumeric(key))
    return `\`${subject}\` has no item ${key}: its length is ${holder.length}`;
  return `\`${subject}\` is ${nameOf(holder)}, so it has no field ${name}`;
}
