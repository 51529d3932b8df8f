import { numberLiteralOf } from "../core/json.ts";
import { toText, type Value } from "../core/value.ts";
import { fail } from "./error.ts";

export const MAX_WORK = 50_000_000;
export const MAX_ITEMS = 5_000_000;
export const MAX_CHARACTERS = 100_000_000;
export const MAX_NESTING = 500;

const CHARACTERS_PER_UNIT = 8;
const ADVICE = "Narrow the data first, or look things up with `keyBy` or `groupBy` in place of a loop within a loop.";

/** Bounds the time and memory of one rendering. A unit is about one operation or one word of memory. */
export class Budget {
  private remaining = MAX_WORK;

  spend(units: number): void {
    this.remaining -= units;
    if (this.remaining < 0) fail("the work budget is used up", ADVICE);
  }

  /** Charges for a list before it is built. */
  items(count: number): void {
    if (count > MAX_ITEMS) fail(`a list would have more than ${MAX_ITEMS} items`, ADVICE);
    this.spend(Math.max(count, 0));
  }

  /** Charges for the items that are about to be added to a list. */
  growth(length: number, added: number): void {
    if (length + added > MAX_ITEMS) fail(`a list would have more than ${MAX_ITEMS} items`, ADVICE);
    this.spend(added);
  }

  /** Charges for a text before it is built or read. */
  characters(count: number): void {
    if (count > MAX_CHARACTERS) fail(`a text would have more than ${MAX_CHARACTERS} characters`, ADVICE);
    this.spend(Math.max(count, 0) / CHARACTERS_PER_UNIT);
  }

  /** Charges for a value by its size when written out, so a part that is shared counts each time that it appears. */
  weigh(value: Value, depth = 0, indent = 0): void {
    this.characters(depth * indent);
    this.spend(typeof value === "string" ? 1 + value.length / CHARACTERS_PER_UNIT : 1);
    if (typeof value !== "object" || value === null) return;
    if (depth > MAX_NESTING) fail(`a value has more than ${MAX_NESTING} levels of nesting`, ADVICE);
    if (Array.isArray(value)) for (const item of value) this.weigh(item, depth + 1, indent);
    else {
      for (const name of Object.keys(value)) {
        this.characters(name.length);
        this.weigh(value[name] ?? null, depth + 1, indent);
      }
    }
  }

  /** A value as text, charged for. */
  text(value: Value): string {
    this.weigh(value);
    return toText(value);
  }

  join(values: Value[], separator = ""): string {
    const parts = values.map((value, index) => this.text(numberLiteralOf(values, index) ?? value));
    this.characters(parts.reduce((length, part) => length + part.length + separator.length, 0));
    return parts.join(separator);
  }
}
