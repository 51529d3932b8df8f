import { resolve } from "node:path";
import { defineConfig } from "rolldown";

const LIBRARIES = {
  node: resolve("src/expression/libraries.ts"),
  sandbox: resolve("src/temporal/expression-libraries.ts"),
};

/** Puts the expression language's libraries into a bundle that runs where Node's modules are not to be had. */
export const bundledLibraries = {
  name: "bundled-libraries",
  load: (id: string) => (id === LIBRARIES.node ? `export * from ${JSON.stringify(LIBRARIES.sandbox)};` : null),
};

/** The Temporal workflow, as one file with no Node modules in it. A worker adds Temporal's own library when it starts. */
export const workflow = defineConfig({
  input: "src/temporal/workflow.ts",
  platform: "browser",
  external: ["@temporalio/workflow"],
  plugins: [bundledLibraries],
  output: { file: "dist/workflow.cjs", format: "cjs" },
});
