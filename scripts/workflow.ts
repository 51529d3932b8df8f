import { resolve } from "node:path";
import { defineConfig } from "rolldown";
import { listBundled } from "./bundled.ts";

const LIBRARIES = {
  node: resolve("src/expression/libraries.ts"),
  sandbox: resolve("src/temporal/expression-libraries.ts"),
};

/** The Temporal workflow, as one file with no Node modules in it. A worker adds Temporal's own library when it starts. */
export const workflow = defineConfig({
  input: "src/temporal/workflow.ts",
  platform: "browser",
  external: ["@temporalio/workflow"],
  plugins: [
    listBundled,
    {
      name: "sandbox",
      load: (id) => (id === LIBRARIES.node ? `export * from ${JSON.stringify(LIBRARIES.sandbox)};` : null),
    },
  ],
  output: { file: "dist/workflow.cjs", format: "cjs" },
});
