import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { open } from "../../src/index.ts";

const filesIn = (folder: string, ending: string): string[] =>
  readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(ending))
    .map((path) => join(folder, path));

const TOTALS: Record<string, (folder: string) => number> = {
  supercli: (folder) =>
    filesIn(folder, "plugin.json").reduce(
      (sum, file) => sum + JSON.parse(readFileSync(file, "utf8")).commands.length,
      0,
    ),
  unicli: (folder) => filesIn(folder, ".yaml").length,
};

/** How much of the peers' own files loads. `folder` holds supercli's plugins in `supercli/` and Uni-CLI's adapters in `unicli/`. */
export async function evaluateFormats(folder: string): Promise<void> {
  const home = mkdtempSync(join(tmpdir(), "behest-formats-"));
  const behest = await open({ home });
  try {
    for (const [format, count] of Object.entries(TOTALS)) {
      const total = count(join(folder, format));
      const { added, skipped } = await behest.plugins.install(resolve(folder, format));
      console.log(`${format}: ${added} of ${total} load (${((100 * added) / total).toFixed(1)}%)`);
      const reasons = new Map<string, string[]>();
      for (const { what, reason } of skipped) reasons.set(reason, [...(reasons.get(reason) ?? []), what]);
      for (const [reason, all] of reasons) console.log(`  ${all.length} × ${reason}, such as ${all[0]}`);
    }
  } finally {
    await behest.close();
    rmSync(home, { recursive: true });
  }
}
