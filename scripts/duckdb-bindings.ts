// Stands in for DuckDB's addon in the bundle. The bundle holds the JavaScript of DuckDB's package, which is slow to load as
// its many small files. The addon is the one that the installed package would load.
const { createRequire } = require("node:module");

export = createRequire(createRequire(__filename).resolve("@duckdb/node-api"))("@duckdb/node-bindings");
