import { Scalar, stringify, type ToStringOptions } from "yaml";
import { numberLiteralOf } from "../core/json.ts";
import type { Fields, Value } from "../core/value.ts";
import { namesOf, spellingOf } from "../core/written.ts";
import { TYPED_IN_OLDER_YAML } from "../home/yaml.ts";

/** A scalar that is written exactly so, such as 3.10. */
class Verbatim {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

const VERBATIM_TAG = {
  tag: "tag:yaml.org,2002:float",
  default: true,
  identify: (value: unknown) => value instanceof Verbatim,
  createNode: (_schema: unknown, value: unknown) => new Scalar(value),
  resolve: Number,
  stringify: ({ value }: Scalar) => (value as Verbatim).source,
};

/** Characters that YAML 1.1 does not allow, or takes for a line end, and that the library leaves as they are. */
const NEEDS_ESCAPE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;
/** Without quotes, YAML 1.1 gives `=` and `<<` types of their own, and PyYAML refuses a tab. */
const NEEDS_QUOTES = /^(?:=|<<)$|^[^\n\t]*\t[^\n]*$/;

function textToWrite(text: string): string | Verbatim {
  if (text.search(NEEDS_ESCAPE) < 0 && !NEEDS_QUOTES.test(text)) return text;
  const toEscape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return new Verbatim(JSON.stringify(text).replace(NEEDS_ESCAPE, toEscape));
}

function partToWrite(holder: object, key: string | number): unknown {
  const value = (holder as Fields)[key] as Value;
  const literal = numberLiteralOf(holder, key);
  if (literal && /^-?\d+\.\d+$/.test(literal)) return new Verbatim(literal);
  // What a YAML file had without quotes, such as 0644 or a date, keeps its type for every reader if it stays so.
  const wasUnquoted = typeof value === "string" && spellingOf(holder, key) === value && TYPED_IN_OLDER_YAML.test(value);
  return wasUnquoted ? new Verbatim(value) : toWrite(value);
}

/** Objects become maps, which keep keys such as "2" and "1" in their order. */
function toWrite(value: Value): unknown {
  if (typeof value === "string") return textToWrite(value);
  // In YAML 1.1, 1e-7 is text and 1.0e-7 is a number.
  if (typeof value === "number" && /^-?\de/.test(String(value))) return new Verbatim(String(value).replace("e", ".0e"));
  if (typeof value !== "object" || value === null) return value;
  return Array.isArray(value)
    ? value.map((_, index) => partToWrite(value, index))
    : new Map(namesOf(value).map((name) => [textToWrite(name), partToWrite(value, name)]));
}

/** YAML that reads the same in versions 1.1 and 1.2, so text such as `no` is in quotes. */
export const toYamlData = (value: Value, options: ToStringOptions = {}): string =>
  stringify(toWrite(value), {
    customTags: [VERBATIM_TAG],
    compat: "yaml-1.1",
    aliasDuplicateObjects: false,
    ...options,
  });
