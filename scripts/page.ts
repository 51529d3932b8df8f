import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "rolldown";

/** Adds a folder's index.html to a build, and joins its styles/ into one sheet, in the order of their names. */
export const page = (folder: string): Plugin => ({
  name: "page",
  generateBundle() {
    const read = (...path: string[]) => readFileSync(join(folder, ...path), "utf8");
    const sheets = readdirSync(join(folder, "styles")).sort();
    const styles = sheets.map((sheet) => read("styles", sheet).replace(/\/\*.*?\*\/|^\s+/gms, "")).join("");
    this.emitFile({ type: "asset", fileName: "index.html", source: read("index.html") });
    this.emitFile({ type: "asset", fileName: "dashboard.css", source: styles });
  },
});
