import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import { defineConfig } from "rolldown";
import { dependencies, peerDependencies } from "./package.json" with { type: "json" };
import { licenses, listBundled } from "./scripts/bundled.ts";
import { page } from "./scripts/page.ts";
import { plainExports } from "./scripts/plain-exports.ts";
import { precompile } from "./scripts/precompile.ts";
import { workflow } from "./scripts/workflow.ts";

const installed = Object.keys({ ...dependencies, ...peerDependencies });
const isInstalled = (id: string) => installed.some((name) => id === name || id.startsWith(`${name}/`));

/** The common paths, from the shortest. Each is one chunk: these modules, and what they import that no earlier one has. */
const groups = [
  { name: "base", test: /package\.json|src\/core\/(errors|value|text)\.ts/ },
  { name: "cli", test: /node_modules\/commander\/|src\/cli\/(output|commands\/index)\.ts/ },
  { name: "core", test: /src\/(behest|(operations\/handlers|cli\/commands)\/catalog)\.ts/ },
  { name: "calling", test: /src\/cli\/commands\/run\.ts/ },
  { name: "search", test: /src\/search\/index\.ts/ },
  {
    name: "records",
    test: /src\/(policy\/ownership|operations\/context|store\/jobs-queries|temporal\/index|engine\/(history|step-paths|stored-values))\.ts/,
  },
  { name: "gate", test: /src\/(policy\/gate|operations\/(checked-plan|shown-plan))\.ts/ },
  { name: "runner", test: /src\/(operations\/(launch|handlers\/executor)|engine\/runner)\.ts/ },
  { name: "exec", test: /src\/drivers\/exec\/index\.ts/ },
];

// Start-up is most of a short command. Each dynamic import becomes a chunk that loads only when it is needed,
// and CommonJS spares Node the cost of starting its ES module loader.
const program = defineConfig({
  input: { program: "src/cli/main.ts", index: "src/index.ts" },
  platform: "node",
  // Only the addons of better-sqlite3 and DuckDB stay outside. Each must match its bundled half, so package.json pins them.
  external: (id) => id !== "better-sqlite3" && isInstalled(id),
  resolve: {
    alias: { bindings: resolve("scripts/bindings.ts"), "@duckdb/node-bindings": resolve("scripts/duckdb-bindings.ts") },
  },
  // execa imports a package that spends a millisecond on a table which nothing reads.
  treeshake: { manualPureFunctions: ["getSignalsByNumber"] },
  plugins: [listBundled, precompile(), plainExports],
  output: {
    dir: "dist",
    cleanDir: true,
    format: "cjs",
    entryFileNames: ({ name }) => (name === "index" ? "index.cjs" : "[name]-[hash].cjs"),
    chunkFileNames: "[name]-[hash].cjs",
    dynamicImportInCjs: false,
    comments: false,
    charset: "ascii",
    codeSplitting: { groups },
  },
});

const launcher = defineConfig({
  input: "src/cli/start.ts",
  platform: "node",
  output: {
    file: "dist/cli.cjs",
    format: "cjs",
    intro: () => `const MAIN_CHUNK = "${readdirSync("dist").find((name) => name.startsWith("program-"))}";`,
  },
});

const csvWorker = defineConfig({
  input: "src/builtins/query/csv-worker.ts",
  platform: "node",
  plugins: [listBundled],
  output: { file: "dist/csv-worker.cjs", format: "cjs", comments: false, codeSplitting: false },
});

const dashboard = defineConfig({
  input: { dashboard: "src/dashboard/main.tsx" },
  platform: "browser",
  // An import of one of Node's modules is only a warning, but it would leave the page blank.
  onLog: (level, log, handle) => handle(log.code === "UNRESOLVED_IMPORT" ? "error" : level, log),
  plugins: [listBundled, licenses, page("src/dashboard")],
  output: { dir: "dist/dashboard", minify: true, codeSplitting: false },
});

// In this order, as the first build empties dist/.
export default [program, launcher, csvWorker, dashboard, workflow];
