import { Scalar, stringify, type ToStringOptions } from "yaml";
import { numberLiteralOf } from "../core/json.ts";
import type { Fields, Value } from "../core/value.ts";
import { holdsWritten, namesOf } from "../core/written.ts";

/** A decimal that is written with its own digits, such as 3.10. */
class Decimal {
  readonly digits: string;

  constructor(digits: string) {
    this.digits = digits;
  }
}

const DECIMAL_TAG = {
  tag: "tag:yaml.org,2002:float",
  default: true,
  identify: (value: unknown) => value instanceof Decimal,
  createNode: (_schema: unknown, value: unknown) => new Scalar(value),
  resolve: Number,
  stringify: ({ value }: Scalar) => (value as Decimal).digits,
};

/** Objects become maps, which keep keys such as "2" and "1" in their order. */
function asWritten(value: Value): unknown {
  if (typeof value !== "object" || value === null || !holdsWritten(value)) return value;
  const part = (key: string | number) => {
    const literal = numberLiteralOf(value, key);
    return literal && /^-?\d+\.\d+$/.test(literal) ? new Decimal(literal) : asWritten((value as Fields)[key] as Value);
  };
  return Array.isArray(value)
    ? value.map((_, index) => part(index))
    : new Map(namesOf(value).map((name) => [name, part(name)]));
}

/** YAML that reads the same in versions 1.1 and 1.2, so text such as `no` is in quotes. */
export const toYamlData = (value: Value, options: ToStringOptions = {}): string =>
  stringify(asWritten(value), {
    customTags: [DECIMAL_TAG],
    compat: "yaml-1.1",
    aliasDuplicateObjects: false,
    ...options,
  });
