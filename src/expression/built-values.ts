// An expression may change the lists and objects that it has built itself, and no others. So it still has no side
// effects: what it was given is the same afterwards.

import type { Fields, Value } from "../core/value.ts";
import type { Budget } from "./budget.ts";
import { fail } from "./error.ts";
import { ADDS_ITEMS, BUILDS_ITS_RESULT, CHANGES_ITS_LIST, REORDERS, replaceItems } from "./functions/changes.ts";
import type { CallArgument } from "./functions/entry.ts";
import { nameOf } from "./operators.ts";
import type { CallNode } from "./syntax.ts";

export const COPY_FIRST = "Make a copy: `[...list]`, or `{ ...row, name: value }`. For the last item, use `at(-1)`.";

type Holder = Value[] | Fields;

const isHolder = (value: Value | undefined): value is Holder => typeof value === "object" && value !== null;

export class BuiltValues {
  readonly #built = new WeakSet<Holder>();

  constructor(private readonly budget: Budget) {}

  add(value: Value): void {
    if (isHolder(value)) this.#built.add(value);
  }

  /** Makes a call with `run`, if any list that it changes was built here, and notes what it builds. */
  call({ name, subject, isStatement }: CallNode, [list, ...others]: CallArgument[], run: () => Value): Value {
    const mustChange = CHANGES_ITS_LIST.has(name) && (isStatement || !REORDERS.has(name));
    if (mustChange && Array.isArray(list)) {
      this.#requireChangeable(list, subject || "the list", ADDS_ITEMS.has(name) ? (others as Value[]) : []);
    }
    const result = run();
    if (REORDERS.has(name) && this.#built.has(list as Value[])) return replaceItems(list as Value[], result as Value[]);
    if (BUILDS_ITS_RESULT.has(name)) this.add(result);
    return result;
  }

  /** Throws unless the value can be changed, and can take these parts in. `subject` is its source. */
  #requireChangeable(value: Value, subject: string, parts: Value[] = []): asserts value is Holder {
    if (!isHolder(value)) fail(`\`${subject}\` is ${nameOf(value)}, so it has no field to set`);
    if (!this.#built.has(value)) fail(`\`${subject}\` was not built here, so it cannot be changed`, COPY_FIRST);
    // A value that held itself could never be compared or written out.
    for (const open = parts.filter(isHolder); open.length > 0; ) {
      const part = open.pop() as Holder;
      if (part === value) fail(`\`${subject}\` cannot hold itself`);
      const inner = Object.values(part);
      this.budget.spend(1 + inner.length);
      for (const one of inner) if (isHolder(one)) open.push(one);
    }
  }

  /** Does `holder[key] = value`. */
  set(holder: Value, key: string, value: Value, subject: string): void {
    const isSame = isHolder(holder) && Object.hasOwn(holder, key) && (holder as Fields)[key] === value;
    this.#requireChangeable(holder, subject, isSame ? [] : [value]);
    if (!Array.isArray(holder)) {
      this.budget.spend(3);
      // Unlike assignment, this makes `__proto__` an ordinary field.
      Object.defineProperty(holder, key, { value, enumerable: true, writable: true, configurable: true });
      return;
    }
    if (!/^(0|[1-9]\d*)$/.test(key)) fail(`\`${subject}\` is a list, so only its items can be set`);
    const index = Number(key);
    if (index >= holder.length) this.budget.growth(holder.length, index + 1 - holder.length);
    while (holder.length < index) holder.push(null);
    holder[index] = value;
  }
}
