import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "rolldown";

function noticeOf(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [`${name} ${version} (${license})`, ...files.map((file) => readFileSync(join(folder, file), "utf8"))].join(
    "\n\n",
  );
}

/** Bundled packages ask that their licences travel with their code. */
export const licenses = (): Plugin => ({
  name: "licenses",
  generateBundle() {
    const folders = [...this.getModuleIds()].flatMap((id) => /^\/.*node_modules\/(@[^/]+\/)?[^/]+/.exec(id)?.[0] ?? []);
    const source = [...new Set(folders)]
      .sort()
      .map(noticeOf)
      .join(`\n${"-".repeat(80)}\n`);
    this.emitFile({ type: "asset", fileName: "LICENSES.txt", source });
  },
});
