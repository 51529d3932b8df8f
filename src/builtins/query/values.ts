// DuckDB's values as behest's. No digit is lost, and dates and times become ISO text.

import {
  type DuckDBBlobValue,
  type DuckDBDecimalValue,
  type DuckDBListValue,
  type DuckDBMapValue,
  type DuckDBStructValue,
  DuckDBTimestampValue,
  type DuckDBTupleValue,
  type DuckDBType,
  DuckDBTypeId,
  type DuckDBUnionValue,
  type DuckDBValue,
  type DuckDBVariantValue,
} from "@duckdb/node-api";
import { parseJson, parseNumber, toText, type Value } from "../../core/value.ts";

export type Converter = (value: DuckDBValue) => Value;

/** As in `data.read`, a decimal with more digits than a number holds is text. */
function fromDecimal(value: DuckDBValue): Value {
  const { value: scaled, scale } = value as DuckDBDecimalValue;
  // A number holds both of these exactly, so their quotient is the nearest number, and is found many times faster.
  if (Math.abs(Number(scaled)) < 1e15 && scale <= 15) return Number(scaled) / 10 ** scale;
  const digits = String(value)
    .replace(/(\.\d*?)0+$/, "$1")
    .replace(/\.$/, "");
  const number = parseNumber(digits);
  const significant = digits.replace(/\D/g, "").replace(/^0+/, "");
  return significant.length <= 15 || String(number) === digits ? number : digits;
}

/** The shortest decimal that is this 32-bit number, so that 0.1 is not 0.10000000149. */
function shortestFloat(value: number): number {
  const candidates = [6, 7, 8].map((digits) => Number(value.toPrecision(digits)));
  return candidates.find((candidate) => Math.fround(candidate) === value) ?? Number(value.toPrecision(9));
}

const isoTime = (value: DuckDBValue): string => String(value).replace(/ (?=\d\d:)/, "T");

function fromInstant(value: DuckDBValue): Value {
  const inUtc = new DuckDBTimestampValue((value as DuckDBTimestampValue).micros);
  return inUtc.isFinite ? `${isoTime(inUtc)}Z` : String(inUtc);
}

function fromScalar(value: DuckDBValue): Value {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  // JSON has no NaN or Infinity.
  if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
  return typeof value === "boolean" ? value : String(value);
}

function converterOfFilled(type: DuckDBType): Converter {
  if (type.alias === "JSON") return (value) => parseJson(value as string);
  if (type.typeId === DuckDBTypeId.STRUCT && type.entryNames.every((name) => name === "")) {
    const converters = type.entryTypes.map(converterOf);
    return (value) => converters.map((convert, at) => convert((value as DuckDBTupleValue).items[at] ?? null));
  }
  switch (type.typeId) {
    case DuckDBTypeId.DECIMAL:
      return fromDecimal;
    case DuckDBTypeId.FLOAT:
      return (value) => fromScalar(shortestFloat(value as number));
    case DuckDBTypeId.TIMESTAMP:
    case DuckDBTypeId.TIMESTAMP_S:
    case DuckDBTypeId.TIMESTAMP_MS:
    case DuckDBTypeId.TIMESTAMP_NS:
      return isoTime;
    case DuckDBTypeId.TIMESTAMP_TZ:
      return fromInstant;
    case DuckDBTypeId.BLOB:
      return (value) => Buffer.from((value as DuckDBBlobValue).bytes).toString("hex");
    case DuckDBTypeId.LIST:
    case DuckDBTypeId.ARRAY: {
      const convertItem = converterOf(type.valueType);
      return (value) => (value as DuckDBListValue).items.map(convertItem);
    }

    case DuckDBTypeId.STRUCT: {
      const fields = type.entryNames.map((name) => ({ name, convert: converterOf(type.typeForEntry(name)) }));
      return (value) => {
        const { entries } = value as DuckDBStructValue;
        return Object.fromEntries(fields.map(({ name, convert }) => [name, convert(entries[name] ?? null)]));
      };
    }
    case DuckDBTypeId.MAP: {
      const [convertKey, convertValue] = [converterOf(type.keyType), converterOf(type.valueType)];
      return (map) =>
        Object.fromEntries(
          (map as DuckDBMapValue).entries.map(({ key, value }) => [toText(convertKey(key)), convertValue(value)]),
        );
    }
    case DuckDBTypeId.UNION:
      return (union) => {
        const { tag, value } = union as DuckDBUnionValue;
        return converterOf(type.memberTypeForTag(tag))(value);
      };
    case DuckDBTypeId.VARIANT:
      return (variant) => {
        const { value, type: held } = variant as DuckDBVariantValue;
        return held ? converterOf(held)(value) : null;
      };
    default:
      return fromScalar;
  }
}

export function converterOf(type: DuckDBType): Converter {
  const convert = converterOfFilled(type);
  return (value) => (value === null ? null : convert(value));
}
