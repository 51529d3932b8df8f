import { isBlob } from "../core/blob.ts";
import type { Schema } from "../core/schema.ts";
import { mapValues, parseJson, toJson, type Value } from "../core/value.ts";
import { inferSchema } from "../expression/types.ts";

/** A long text, an email, a long number, a date, a path, an id or a token. */
const DATUM = /.{60}|@.*\.|\d{4}|\d\D{1,3}\d+\D{1,3}\d|\/.*[/.]|^[A-Za-z]{1,4}[-_]\d+$|^(?=(.*\d){4})[\w+/=-]{16,}$/s;
/** A year beside a word, as in `sales_2025`. */
const YEAR_IN_NAME = /(?<=\p{Ll}{4}[ _]?|^(Q\d|FY)[ _]?)(19|20)\d\d$|^(19|20)\d\d(?=[ _]\p{L}+$)/u;
/** The words that the names of fields most often have. */
const FIELD_WORDS = new Set(
  `id key code sku ref number no name title label description note comment text message subject summary type kind category
  class group tag status state stage level priority role date time day month year created updated due start end amount price
  cost total value count quantity qty score rate size age unit currency email phone address street city town country region
  zip postcode location url link path file host user username login owner author assignee customer client company vendor
  supplier employee manager team department dept product item order account project task source target version language
  colour color gender surname question answer word term result action event method first last full`.split(/\s+/),
);

/** Whether a key or a heading is itself data, and not the name of a field. */
export const looksLikeData = (name: string): boolean => DATUM.test(name.replace(YEAR_IN_NAME, ""));

/** Whether a text is short, and starts or ends with a word such as "name" or "date". */
export function hasFieldWord(text: string): boolean {
  const words =
    text
      .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ")
      .toLowerCase()
      .match(/[\p{L}\d]+/gu) ?? [];
  const isFieldWord = (word = "") => FIELD_WORDS.has(word) || FIELD_WORDS.has(word.replace(/s$/, ""));
  return words.length <= 3 && (isFieldWord(words[0]) || isFieldWord(words.at(-1)));
}

const IDENTIFIER = /^[\p{L}_$@][\p{L}\d_$-]*$/u;

const typesIn = (properties: Record<string, Schema>) =>
  new Set(Object.values(properties).map(({ optional, ...type }) => toJson(type)));

/** Whether these are records of one kind, of which some may lack a field. */
function areAlikeRecords(values: Schema[]): boolean {
  const keys = values.map(({ properties }) => Object.keys(properties ?? {}));
  const shared = (keys[0] ?? []).filter((key) => keys.every((others) => others.includes(key)));
  return keys.every((own) => shared.length * 2 >= own.length && own.length > 0);
}

/** Whether an object is a table whose keys are data, such as counts by author, and not a record with fields. */
function isKeyedByData(properties: Record<string, Schema>): boolean {
  const names = Object.keys(properties);
  const values = Object.values(properties);
  if (names.some(looksLikeData)) return true;
  const isUniform = typesIn(properties).size === 1;
  // A record may have a field such as "first name".
  const odd = names.filter((name) => !IDENTIFIER.test(name) && !hasFieldWord(name));
  if (odd.length > 0 && (isUniform || odd.length * 2 >= names.length)) return true;
  if (names.length < 2) return false;
  if (areAlikeRecords(values)) return true;
  const allVary = values.every(({ optional }) => optional);
  const areProperNames = names.every((name) => /^\p{Lu}\p{Ll}/u.test(name)) && !names.some(hasFieldWord);
  const areCounted = values[0]?.type === "number" && names.every((name) => /^\p{Lu}/u.test(name));
  return isUniform && (values[0]?.type === "object" || allVary || areProperNames || areCounted);
}

function withoutData(schema: Schema, inRows = false): Schema {
  const { properties, items, anyOf, additionalProperties: others } = schema;
  if (anyOf) return { ...schema, anyOf: anyOf.map((variant) => withoutData(variant, inRows)) };
  if (items) return { ...schema, items: withoutData(items, true) };
  if (typeof others === "object") return { ...schema, additionalProperties: withoutData(others) };
  if (!properties) return schema;
  // The keys that every row of a list has are its columns, however they are spelt.
  const columns =
    inRows && Object.entries(properties).every(([name, { optional }]) => !optional && !looksLikeData(name));
  if (columns || !isKeyedByData(properties)) {
    return { ...schema, properties: mapValues(properties, (field) => withoutData(field)) };
  }
  const [only, ...more] = typesIn(properties);
  const values = only && more.length === 0 ? withoutData(parseJson<Schema>(only)) : {};
  return { type: "object", additionalProperties: values, ...(schema.optional && { optional: true }) };
}

/** The field names and types that some values have in common, and nothing of the values themselves. */
export function shapeOf(samples: Value[]): Schema | undefined {
  const loaded = samples.filter((sample) => sample !== null && !isBlob(sample));
  return loaded.length > 0 ? withoutData(inferSchema(loaded).items ?? {}) : undefined;
}
