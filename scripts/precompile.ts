import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "rolldown";
import { compileFile } from "../src/catalog/compile-file.ts";
import { fingerprint } from "../src/catalog/load.ts";
import { toJson } from "../src/core/value.ts";

/** A file with a fault is left to be compiled, and reported, when it is loaded. */
const compileFolder = (folder: string, holds: "manifests" | "plans") =>
  readdirSync(folder).flatMap((name) => {
    const file = join(folder, name);
    const contents = compileFile({ holds, layer: "bundled" }, file);
    return contents.faults.length > 0 ? [] : [[fingerprint(file), toJson(contents)]];
  });

/** Fills in `src/catalog/precompiled.ts`. */
export const precompile = (): Plugin => ({
  name: "precompile",
  load: {
    filter: { id: /src\/catalog\/precompiled\.ts$/ },
    handler() {
      const entries = [...compileFolder("capabilities", "manifests"), ...compileFolder("plans", "plans")];
      return `export default ${JSON.stringify(Object.fromEntries(entries))};`;
    },
  },
});
