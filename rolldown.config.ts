import { defineConfig } from "rolldown";
import { dependencies, peerDependencies } from "./package.json" with { type: "json" };
import { licenses } from "./scripts/licenses.ts";
import { page } from "./scripts/page.ts";

const installed = Object.keys({ ...dependencies, ...peerDependencies });

// Start-up is most of a short command. Each dynamic import becomes a chunk that loads only when it is needed,
// and CommonJS spares Node the cost of starting its ES module loader.
const program = defineConfig({
  input: { cli: "src/cli/main.ts", index: "src/index.ts" },
  platform: "node",
  external: (id) => installed.some((name) => id === name || id.startsWith(`${name}/`)),
  plugins: [licenses()],
  output: {
    dir: "dist",
    cleanDir: true,
    format: "cjs",
    entryFileNames: "[name].cjs",
    chunkFileNames: "[name]-[hash].cjs",
    dynamicImportInCjs: false,
  },
});

const dashboard = defineConfig({
  input: { dashboard: "src/dashboard/main.tsx" },
  platform: "browser",
  plugins: [licenses(), page("src/dashboard")],
  output: { dir: "dist/dashboard", minify: true, codeSplitting: false },
});

// In this order, as the first build empties dist/.
export default [program, dashboard];
