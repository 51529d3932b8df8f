// Shortens a type for the prompt by leaving out the fields that matter least to a request.

import type { Schema } from "../../core/schema.ts";
import { showType } from "../../expression/types.ts";
import { isOptional, itemsOf, type Variant, variants, within } from "../../expression/variants.ts";
import { termsOf } from "../../search/terms.ts";

/** The stems of a request's words. */
export type Terms = ReadonlySet<string>;

const DEEPEST = 6;
/** A schema that refers to itself has no end of fields. */
const MOST_FIELDS = 2000;
/** The names by which a record is told from others, and found again. */
const IDENTIFIES = /^(id|name|full_?name|title|number|key|slug|login|username|path|uri|sha|hash)$/i;
const REFERS = /[_a-z](_id|Id)$/;
/** How much of a field's worth passes to the fields inside it. Most does for a field that is asked about, or a wrapper's list. */
const INHERITED = { wanted: 0.8, other: 0.25 };

interface Field {
  path: string;
  parent?: Field;
  worth: number;
  /** It is shown however little room there is. */
  isEssential: boolean;
  /** About how many characters it adds. */
  length: number;
}

export const matchesIn = (text: string, terms: Terms): number => termsOf(text).filter((term) => terms.has(term)).length;

/** The objects that a value may be, or may be a list of. */
function objectsOf(schema: Schema, levels = DEEPEST): Variant[] {
  return variants(schema).flatMap((variant) => {
    if (variant.type === "array") return levels > 0 ? objectsOf(itemsOf(variant), levels - 1) : [];
    return variant.properties ? [variant] : [];
  });
}

const isList = (schema: Schema): boolean => variants(schema).some(({ type }) => type === "array");

/** Every field down to `DEEPEST`, each after the one that holds it. */
function fieldsOf(root: Schema, terms: Terms, isInput: boolean): Field[] {
  const fields = new Map<string, Field>();
  const visit = (schema: Schema, depth: number, share: number, parent?: Field) => {
    for (const object of objectsOf(schema)) {
      const isWrapper = !Object.keys(object.properties ?? {}).some((name) => IDENTIFIES.test(name));
      for (const [name, declared] of Object.entries(object.properties ?? {})) {
        const type = within(object, declared);
        const path = `${parent?.path ?? ""}\0${name}`;
        const matches = matchesIn(name, terms) / termsOf(`${name} x`).length;
        const identifies = IDENTIFIES.test(name);
        const holdsRecords = isWrapper && isList(type) && objectsOf(type).length > 0;
        // A short name is more often a record's main field, as `owner` is beside `allow_manual_merge`.
        const merits = [identifies ? 4 : 0, 8 * matches, holdsRecords ? 2 : 0, REFERS.test(name) ? 0.5 : 0];
        const worth = share * merits.reduce((sum, merit) => sum + merit, 1 + 4 / name.length);
        const isNeeded = isInput ? Array.isArray(object.required) && !isOptional(object, name) : identifies;
        const isEssential = isNeeded && (parent === undefined || (isInput && parent.isEssential));
        const field = { path, parent, worth, isEssential, length: name.length + showType(type, 0).length + 5 };
        if (!fields.has(path)) fields.set(path, field);
        const passedOn = holdsRecords || matches > 0 ? INHERITED.wanted : INHERITED.other;
        if (depth < DEEPEST && fields.size < MOST_FIELDS) visit(type, depth + 1, share * passedOn, fields.get(path));
      }
    }
  };
  visit(root, 1, 1);
  return [...fields.values()];
}

/** The type with only these fields. An object that has lost some is left open, which shows as "…". */
function keeping(schema: Schema, kept: Set<string>, path = "", levels = 2 * DEEPEST): Schema {
  const anyOf = variants(schema).map((variant): Schema => {
    if (variant.type === "array") {
      return { type: "array", items: levels > 0 ? keeping(itemsOf(variant), kept, path, levels - 1) : {} };
    }
    const all = Object.entries(variant.properties ?? {});
    const shown = all.filter(([name]) => kept.has(`${path}\0${name}`));
    if (all.length === 0) return variant;
    // Where a document requires nothing, a mark on every field would say nothing.
    const tellsOptional = all.some(([name]) => !isOptional(variant, name));
    const properties = shown.map(([name, field]) => {
      const type = keeping(within(variant, field), kept, `${path}\0${name}`, levels - 1);
      return [name, { ...type, optional: tellsOptional && isOptional(variant, name) }];
    });
    const additionalProperties = shown.length < all.length || variant.additionalProperties;
    return { type: "object", properties: Object.fromEntries(properties), additionalProperties };
  });
  return { anyOf };
}

/** A type in about `room` characters. It keeps an input's required fields, and those that identify an output's records. */
export function shortType(schema: Schema, room: number, terms: Terms = new Set(), isInput = false): string {
  const byWorth = fieldsOf(schema, terms, isInput).sort(
    (a, b) => Number(b.isEssential) - Number(a.isEssential) || b.worth - a.worth,
  );
  const kept = new Set<string>();
  let left = room;
  for (const field of byWorth) {
    const lacking: Field[] = [];
    for (let next: Field | undefined = field; next && !kept.has(next.path); next = next.parent) lacking.push(next);
    const length = lacking.reduce((sum, each) => sum + each.length, 0);
    if (length > left && !field.isEssential) continue;
    left -= length;
    for (const { path } of lacking) kept.add(path);
  }
  return showType(keeping(schema, kept), DEEPEST, { whole: true });
}
