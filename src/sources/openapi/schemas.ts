import type { JsonType, Schema } from "../../core/schema.ts";
import { type Fields, isFields, mapValues, toJson, type Value } from "../../core/value.ts";
import { brief, fieldsOf, isTrue, listOf, type Spec, textOf } from "./spec.ts";

/** A schema is written out to the greatest depth at which it has no more parts than this. */
const MAX_PARTS = 400;
/** The first two levels name the inputs, or the fields of a list's items, so they may be larger. */
const MAX_FIELDS = 1500;
const MAX_DEPTH = 7;
const MAX_CHOICES = 300;

const TYPES = ["string", "number", "integer", "boolean", "array", "object", "null"];
const BOUNDS = ["minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"];
const DESCRIBED_FORMATS = ["date", "date-time", "duration", "email", "uuid", "byte"];

/**
 * Writes a document's schemas as plain JSON Schema with no references, so that each capability stands alone. Below a
 * certain depth, which also ends every cycle, an object is just an object. Results are shared: never change one.
 */
export class Schemas {
  readonly #spec: Spec;
  readonly #isRequest: boolean;
  readonly #written = new Map<Fields, Schema[]>();
  readonly #sizes = new WeakMap<Schema, number>();

  constructor(spec: Spec, direction: "request" | "response") {
    this.#spec = spec;
    this.#isRequest = direction === "request";
  }

  convert(source: Value | undefined): Schema {
    for (let depth = MAX_DEPTH; depth > 0; depth--) {
      const schema = this.#toDepth(source, depth);
      if (this.#size(schema) <= (depth <= 2 ? MAX_FIELDS : MAX_PARTS)) return schema;
    }
    const { type } = this.#toDepth(source, 0);
    return type ? { type } : {};
  }

  #size(schema: Schema): number {
    let size = this.#sizes.get(schema);
    if (size === undefined) {
      const { properties = {}, items, additionalProperties: others, anyOf = [] } = schema;
      const parts = [...Object.values(properties), items, others, ...anyOf].filter((part) => typeof part === "object");
      size = parts.reduce((sum, part) => sum + this.#size(part), 1 + (schema.enum?.length ?? 0) / 10);
      this.#sizes.set(schema, size);
    }
    return size;
  }

  #toDepth(source: Value | undefined, depth: number): Schema {
    if (!isFields(source) || depth < 0) return {};
    const byDepth = this.#written.get(source) ?? [];
    if (!byDepth[depth]) {
      this.#written.set(source, byDepth);
      // A schema that includes itself finds this empty one, which ends the recursion.
      byDepth[depth] = {};
      byDepth[depth] = this.#write(source, depth);
    }
    return byDepth[depth];
  }

  #write(source: Fields, depth: number): Schema {
    const inherited = [
      typeof source.$ref === "string" ? this.#spec.target(source.$ref) : [],
      listOf(source.allOf),
    ].flat();
    const parts = [...inherited.map((part) => this.#toDepth(part, depth)), this.#ownKeywords(source, depth)];
    const [first = {}, ...rest] = parts.filter((part) => Object.keys(part).length > 0);
    const schema = rest.reduce(merge, first);
    return isTrue(source.nullable ?? source["x-nullable"]) ? orNull(schema) : schema;
  }

  #ownKeywords(source: Fields, depth: number): Schema {
    const schema: Schema = this.#isRequest ? constraintsOf(source) : {};
    const declared = source.type === "file" ? "string" : (source.type ?? impliedType(source));
    // Kubernetes declares a port, which is a number or a name, as a string of this format.
    const isIntOrString = source.format === "int-or-string" || isTrue(source["x-kubernetes-int-or-string"]);
    const types = isIntOrString
      ? ["integer", "string"]
      : [declared].flat().filter((type) => TYPES.includes(textOf(type)));
    if (types.length > 0) schema.type = (types.length === 1 ? types[0] : types) as JsonType | JsonType[];

    // `oneOf` becomes `anyOf`. Once they are cut to a depth, two choices could both fit and a valid value would be refused.
    const choices = listOf(source.oneOf ?? source.anyOf).map((choice) => this.#toDepth(choice, depth));
    if (choices.length > 0) schema.anyOf = choices;
    if (depth === 0) return schema;

    if (isFields(source.items)) schema.items = this.#toDepth(source.items, depth - 1);
    const properties = Object.entries(fieldsOf(source.properties)).filter(([, field]) => !this.#isLeftOut(field));
    if (properties.length > 0) {
      schema.properties = Object.fromEntries(
        properties.map(([name, field]) => [name, this.#toDepth(field, depth - 1)]),
      );
    }
    if (source.required || schema.properties) {
      const isKept = (name: Value) => typeof name === "string" && !this.#isLeftOut(fieldsOf(source.properties)[name]);
      schema.required = listOf(source.required).filter(isKept) as string[];
    }
    const others = source.additionalProperties ?? Boolean(source.patternProperties);
    if (others) schema.additionalProperties = isFields(others) ? this.#toDepth(others, depth - 1) : true;
    return schema;
  }

  /** A request cannot set a `readOnly` field, and a response does not show a `writeOnly` one. */
  #isLeftOut(field: Value | undefined): boolean {
    if (!isFields(field)) return false;
    const keyword = this.#isRequest ? "readOnly" : "writeOnly";
    return isTrue(
      field[keyword] ?? (typeof field.$ref === "string" && fieldsOf(this.#spec.target(field.$ref))[keyword]),
    );
  }
}

/**
 * What a caller should know of a value. A `default` is the server's to apply: sent with a partial update, it would
 * overwrite what is there. A `format` is a hint that servers read loosely, so neither is enforced.
 */
function constraintsOf(source: Fields): Schema {
  const schema: Schema = {};
  for (const key of BOUNDS) if (typeof source[key] === "number") schema[key] = source[key];
  const choices = source.const === undefined ? listOf(source.enum) : [source.const];
  if (choices.length > 0 && choices.length <= MAX_CHOICES && choices.every((choice) => typeof choice !== "bigint")) {
    // YAML reads a bare 1 or true in a list of texts as a number or a boolean.
    const isText =
      [source.type]
        .flat()
        .filter((type) => type !== "null")
        .join() === "string";
    const typed =
      isText && source.format !== "int-or-string"
        ? choices.map((choice) => (choice === null ? null : String(choice)))
        : choices;
    if (source.type === "array") schema.items = { enum: typed };
    else schema.enum = typed;
  }
  if (source.type === "file" || source.format === "binary" || (source.contentMediaType && !source.contentEncoding)) {
    schema.format = "binary";
  }
  // This format is kept because it is how the value comes to be masked.
  if (source.format === "password") schema.format = "password";
  const notes = [
    DESCRIBED_FORMATS.includes(textOf(source.format)) && source.format,
    source.default !== undefined && `default ${toJson(source.default).slice(0, 60)}`,
  ].filter(Boolean);
  const description = [brief(source.description, 200), notes.length > 0 && `(${notes.join(", ")})`]
    .filter(Boolean)
    .join(" ");
  return description ? { ...schema, description } : schema;
}

function impliedType({ properties, items }: Fields): JsonType | undefined {
  if (properties) return "object";
  return items ? "array" : undefined;
}

/** Merges two parts of an `allOf`. A field that both declare is merged too, and for any other keyword the later part wins. */
function merge(a: Schema, b: Schema): Schema {
  const merged = { ...a, ...b };
  if (a.properties && b.properties) {
    const both = mapValues(b.properties, (field, name) =>
      Object.hasOwn(a.properties ?? {}, name) ? merge(a.properties?.[name] ?? {}, field) : field,
    );
    merged.properties = { ...a.properties, ...both };
  }
  if (a.required && b.required) merged.required = [...new Set([...a.required, ...b.required])];
  // Only one list of choices can be kept, so the fields of the other are not known.
  if (a.anyOf && b.anyOf) return { ...merged, anyOf: undefined, additionalProperties: true };
  return merged;
}

function orNull(schema: Schema): Schema {
  const { type, enum: choices, anyOf } = schema;
  return {
    ...schema,
    ...(type && { type: [...new Set([type, "null" as const].flat())] }),
    ...(choices && { enum: [...new Set([...choices, null])] }),
    ...(anyOf && { anyOf: [...anyOf, { type: "null" }] }),
  };
}
