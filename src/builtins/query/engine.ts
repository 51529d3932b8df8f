// The parts that need DuckDB's package. They are loaded together, so that there is one place where it can be missing.

export { bindQuery } from "./bind.ts";
export { Database } from "./database.ts";
export { maskParquet } from "./masked-parquet.ts";
export { bindParams } from "./params.ts";
export { collectRows } from "./result.ts";
export { parseStatement } from "./statement.ts";
