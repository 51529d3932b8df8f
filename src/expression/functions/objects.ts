import { messageOf } from "../../core/errors.ts";
import type { Schema } from "../../core/schema.ts";
import { type Fields, parseJson, toJson, type Value } from "../../core/value.ts";
import { entriesOf, type FieldEntry, fieldsFrom, namesOf } from "../../core/written.ts";
import type { Budget } from "../budget.ts";
import { fail } from "../error.ts";
import { nameOf } from "../operators.ts";
import { ANY, BOOLEAN, listOf, present, recordOf, TEXT, tupleOf, union, valuesOf } from "../variants.ts";
import { groupBy } from "./aggregates.ts";
import { define, type Table } from "./entry.ts";
import { listMakers } from "./lists.ts";

const FIELD_COST = 8;

/** An object's fields in their written order, paid for. */
function fieldsOf(object: Fields, budget: Budget): FieldEntry<Value>[] {
  const entries = entriesOf(object);
  budget.spend(entries.length * FIELD_COST);
  return entries;
}

/** The type that `pick` (`keep` is true) or `omit` gives. If the names are literals, the remaining fields are known. */
const keeping =
  (keep: boolean) =>
  (object: Schema, ...names: Schema[]): Schema => {
    const written = names.map((name) => name.const);
    if (written.includes(undefined)) return recordOf(ANY);
    return union(
      present(object).map((variant) => {
        const kept = Object.entries(variant.properties ?? {}).filter(([name]) => written.includes(name) === keep);
        return { ...variant, type: "object", properties: Object.fromEntries(kept) };
      }),
    );
  };

const namesIn = (names: Value[], budget: Budget): string[] =>
  names.flatMap((name) => (Array.isArray(name) ? name.map((part) => budget.text(part)) : budget.text(name)));

const keys = define(["object"], listOf(TEXT), (_, object) => namesOf(object));
const values = define(
  ["object"],
  (object) => listOf(valuesOf(object)),
  (_, object) => namesOf(object).map((name) => object[name] ?? null),
);
const entries = define(
  ["object"],
  (object) => listOf(tupleOf(TEXT, valuesOf(object))),
  ({ budget }, object) => fieldsOf(object, budget).map(([name, value]) => [name, value]),
);
const hasOwn = define(["object", "any"], BOOLEAN, ({ budget }, object, name) =>
  Object.hasOwn(object, budget.text(name)),
);

export const objectMethods: Table = {
  keys,
  values,
  entries,
  hasOwnProperty: hasOwn,
  pick: define(["object", "any..."], keeping(true), (runtime, object, names) =>
    fieldsFrom(namesIn(names, runtime.budget).map((name) => [name, runtime.field(object, name, "the object"), object])),
  ),
  omit: define(["object", "any..."], keeping(false), ({ budget }, object, names) => {
    const omitted = new Set(namesIn(names, budget));
    return fieldsFrom(fieldsOf(object, budget).filter(([name]) => !omitted.has(name)));
  }),
  mapValues: define(
    ["object", "function"],
    (_, result) => recordOf(result),
    ({ budget }, object, change) =>
      fieldsFrom(fieldsOf(object, budget).map(([name, value]) => [name, change(value, name), object])),
    (object) => [valuesOf(object), TEXT],
  ),
};

export const objects: Table = {
  "Object.keys": keys,
  "Object.values": values,
  "Object.entries": entries,
  "Object.fromEntries": define(["list"], recordOf(ANY), ({ budget }, pairs) => {
    budget.spend(pairs.length * FIELD_COST);
    return Object.fromEntries(
      pairs.map((pair) =>
        Array.isArray(pair)
          ? [budget.text(pair[0] ?? null), pair[1] ?? null]
          : fail(`\`Object.fromEntries\` needs [name, value] pairs, not ${nameOf(pair)}`),
      ),
    );
  }),
  "Object.assign": define(["object..."], recordOf(ANY), ({ budget }, all) =>
    fieldsFrom(all.flatMap((object) => fieldsOf(object, budget))),
  ),
  "Object.hasOwn": hasOwn,
  "Object.groupBy": groupBy,
  ...listMakers,
  "JSON.parse": define(["text"], ANY, ({ budget }, text) => {
    budget.spend(text.length / 2);
    try {
      return parseJson(text);
    } catch (error) {
      // The native message quotes a clipped piece of the text, which could be part of a secret.
      return fail(`\`JSON.parse\` was given text that is not JSON${/ at position \d+/.exec(messageOf(error)) ?? ""}`);
    }
  }),
  "JSON.stringify": define(["any", "any?", "number?"], TEXT, ({ budget }, value, replacer, indent) => {
    if (replacer) fail("the second argument of `JSON.stringify` must be null", "Use `pick` to choose fields.");
    budget.weigh(value, 0, Math.min(Math.max(indent ?? 0, 0), 10));
    return toJson(value, indent);
  }),
};
