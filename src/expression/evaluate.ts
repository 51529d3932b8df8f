import { numberLiteralOf } from "../core/json.ts";
import { suggest } from "../core/suggest.ts";
import { isFields, own, type Value } from "../core/value.ts";
import { entriesOf, type FieldEntry, fieldsFrom } from "../core/written.ts";
import { type Absence, refuseAbsence } from "./absence.ts";
import { Budget } from "./budget.ts";
import { BuiltValues } from "./built-values.ts";
import { fail } from "./error.ts";
import type { CallArgument, Callback, Runtime } from "./functions/entry.ts";
import { invoke } from "./functions/index.ts";
import { Pattern } from "./functions/pattern.ts";
import { kindOf, nameOf, operate } from "./operators.ts";
import { runBlock } from "./run-block.ts";
import type { Argument, Arrow, Assignment, CallNode, Member, Node, Variable } from "./syntax.ts";

export interface EvaluationOptions {
  /** What `now()` gives, in milliseconds. A job passes its own, so that a replay agrees. */
  now?: number;
  /** The time zone of days and clock times, such as Pacific/Auckland. By default the machine's. */
  zone?: string;
  /** The fields that a schema declares optional: when absent, they read as null. */
  optional?: string[];
}

/** What a new list or object costs beyond its contents. */
const ALLOCATION = 6;

interface Place {
  holder: object;
  key: string | number;
}

/** A variable's value. One that was read from an absent field is null where it is guarded, and an error elsewhere. */
interface Held {
  value: Value;
  from?: Place;
  absence?: Absence;
}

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
  private lastNumber?: Place;
  private readonly variables = new Map<Variable, Held>();
  /** The field that the last read did not find, if it was guarded and so gave null. */
  private lastAbsence?: Absence;
  /** The lists and objects that the expression has built. They are noted only if it changes any. */
  private built?: BuiltValues;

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
      case "variable": {
        const { value = null, from, absence } = this.variables.get(node) ?? {};
        if (absence && !guarded) refuseAbsence(...absence);
        this.lastNumber = from;
        this.lastAbsence = absence;
        return value;
      }
      case "block":
        return runBlock(node.statements, this);
      case "changing":
        this.built = new BuiltValues(this.budget);
        return this.value(node.body, guarded);
      case "assign":
        return this.assign(node);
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
        return this.noteBuilt(this.evaluateAll(node.items) as Value[]);
      case "object":
        return this.noteBuilt(this.object(node));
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
        return shortCircuits(node.operator, left) ? left : this.value(node.right, guarded);
      }
      case "conditional":
        return this.value(this.value(node.test) ? node.yes : node.no, guarded);
    }
  }

  declare(variable: Variable, node: Node): void {
    // `const note = row.note` may be followed by a test of `note`, so an absent field is an error only where it is used.
    const isPlainRead = node.kind === "variable" || (node.kind === "member" && !node.chained);
    const value = this.value(node, isPlainRead);
    const from = isPlainRead ? this.lastNumber : undefined;
    this.variables.set(variable, {
      value,
      from,
      absence: isPlainRead && value === null ? this.lastAbsence : undefined,
    });
  }

  setItem(variable: Variable, list: Value[], index: number): void {
    this.variables.set(variable, { value: list[index] ?? null, from: { holder: list, key: index } });
  }

  private noteBuilt(value: Value): Value {
    this.built?.add(value);
    return value;
  }

  private assign({ target, operator, value: source, givesEarlier }: Assignment): Value {
    const isLogical = operator === "&&" || operator === "||" || operator === "??";
    const { read, write } = this.placeOf(target);
    const earlier = operator ? read(isLogical) : null;
    if (isLogical && shortCircuits(operator, earlier)) return earlier;
    const given = this.value(source);
    const value = operator && !isLogical ? operate(operator, earlier, given, this.budget) : given;
    write(value);
    return givesEarlier ? earlier : value;
  }

  /** How to read and write what an assignment names. Its object and its key are worked out only once. */
  private placeOf(target: Assignment["target"]): { read(guarded: boolean): Value; write(value: Value): void } {
    if (target.kind === "member") {
      const [holder, key] = [this.value(target.object), this.key(this.value(target.key))];
      return {
        read: (guarded) => this.field(holder, key, target.subject, guarded),
        write: (value) => this.built?.set(holder, key, value, target.subject),
      };
    }
    const write = (value: Value) => {
      if (target.kind === "variable") this.variables.set(target, { value });
      else this.slots[target.slot] = value;
    };
    return { read: (guarded) => this.value(target, guarded), write };
  }

  /** For use in text: `value`, which `node` has just given, or its digits if a file had them otherwise, as in 3.10. */
  asWritten(node: Argument, value: Value): Value {
    const onlyReads = ["member", "parameter", "variable", "name", "logical"].includes(node.kind);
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
    this.lastAbsence = undefined;
    if (isFields(holder)) {
      const value = own(holder, String(key));
      if (value !== undefined) return value;
    } else if (typeof holder === "string" || Array.isArray(holder)) {
      if (key === "length") return holder.length;
      const value = typeof key === "number" || /^\d+$/.test(key) ? holder[Number(key)] : undefined;
      if (value !== undefined) return value;
    }
    if (isFields(holder) && this.options.optional?.includes(String(key))) return null;
    if (!guarded) refuseAbsence(holder, key, subject);
    this.lastAbsence = [holder, key, subject];
    return null;
  }

  private member(node: Member, guarded: boolean): Value {
    const lenient = guarded || node.optional;
    const holder = this.value(node.object, lenient);
    if (holder === null && (lenient || node.chained)) {
      this.lastAbsence ??= [holder, node.key.kind === "literal" ? String(node.key.value) : "…", node.subject];
      return null;
    }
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

  private call(node: CallNode): Value {
    const { name, args, subject, optional, chained } = node;
    const [first] = args;
    if (first && first.kind !== "spread" && args.length === 1 && (name === "String" || name === "toString")) {
      const value = this.argument(first, chained && optional);
      return value === null && chained ? null : invoke(name, [this.asWritten(first, value as Value)], this, subject);
    }
    if (!chained) return this.invoke(node, this.evaluateAll(args));
    const receiver = this.argument(first as Node, optional);
    return receiver === null ? null : this.invoke(node, [receiver, ...this.evaluateAll(args.slice(1))]);
  }

  private invoke(node: CallNode, args: CallArgument[]): Value {
    const run = () => invoke(node.name, args, this, node.subject);
    return this.built ? this.built.call(node, args, run) : run();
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

const shortCircuits = (operator: "&&" | "||" | "??", left: Value): boolean =>
  operator === "&&" ? !left : operator === "||" ? Boolean(left) : left !== null;
