// Gives a query its `params`. They are values to DuckDB, and never part of the query's text.

import {
  BIGINT,
  BOOLEAN,
  DOUBLE,
  type DuckDBPreparedStatement,
  type DuckDBType,
  type DuckDBValue,
  HUGEINT,
  LIST,
  listValue,
  VARCHAR,
} from "@duckdb/node-api";
import { BehestError } from "../../core/errors.ts";
import { suggest } from "../../core/suggest.ts";
import type { Fields, Value } from "../../core/value.ts";
import { sameName } from "./table.ts";

const isWhole = (value: Value): boolean => typeof value === "bigint" || Number.isSafeInteger(value);

/** The one type that all these values have. */
function typeOfAll(values: Value[], name: string): DuckDBType {
  const filled = values.filter((value) => value !== null);
  if (filled.every((value) => typeof value === "string")) return VARCHAR;
  if (filled.every((value) => typeof value === "boolean")) return BOOLEAN;
  if (filled.every(isWhole)) return filled.every((value) => Math.abs(Number(value)) < 2 ** 63) ? BIGINT : HUGEINT;
  if (filled.every((value) => typeof value === "number")) return DOUBLE;
  throw new BehestError("validation_error", `The value of $${name} is an object, or a list of several types.`, {
    suggestion: "Give a text, a number, a boolean or a list of one of those. Rows go in `tables`.",
    failsAgain: true,
  });
}

function bindValue(query: DuckDBPreparedStatement, index: number, value: Value): void {
  const type = typeOfAll([value].flat(), query.parameterName(index));
  const convert = (item: Value) => (isWhole(item) && type !== DOUBLE ? BigInt(item as number) : item) as DuckDBValue;
  if (Array.isArray(value)) query.bindValue(index, listValue(value.map(convert)), LIST(type));
  else query.bindValue(index, convert(value), type);
}

export function bindParams(query: DuckDBPreparedStatement, params: Fields | Value[] = {}): void {
  // DuckDB calls the first `?` $1.
  const given = Array.isArray(params)
    ? params.map((value, at) => [String(at + 1), value] as const)
    : Object.entries(params);
  const wanted = Array.from({ length: query.parameterCount }, (_, at) => query.parameterName(at + 1));
  for (const [at, name] of wanted.entries()) {
    const found = given.find(([key]) => sameName(key, name));
    if (!found) {
      const hint = suggest(
        name,
        given.map(([key]) => key),
      );
      throw new BehestError("validation_error", `The query uses $${name}, which is not in \`params\`: ${hint}`, {
        suggestion: "Give `params` as an object for $name, or as a list for `?`.",
        failsAgain: true,
      });
    }
    const [, value] = found;
    if (value === null) query.bindNull(at + 1);
    else bindValue(query, at + 1, value);
  }
  const [unused] = given.find(([key]) => !wanted.some((name) => sameName(key, name))) ?? [];
  if (unused === undefined) return;
  throw new BehestError("validation_error", `The query does not use $${unused}, which is in \`params\`.`, {
    suggestion: `Write $${unused} in the query with no quotes around it, or take it out of \`params\`.`,
    failsAgain: true,
  });
}
