// Scores the no-model planner: npx tsx test/eval/phrases.ts BATCH…
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { open } from "../../src/index.ts";
import { furnish, runBatch } from "./phrases/harness.ts";

const root = mkdtempSync(join(tmpdir(), "behest-phrases-"));
const [home, cwd] = [join(root, "home"), join(root, "work")];
furnish(home, cwd);
const behest = await open({ home, cwd, onNotice: console.error });
for (const file of process.argv.slice(2)) {
  const results = await runBatch(behest.context.catalog, cwd, file);
  for (const { outcome, request, plan, expected } of results) {
    if (outcome !== "right")
      console.log(`${outcome}: ${request}${outcome === "wrong" ? `\n  got ${plan}\n  not ${expected}` : ""}`);
  }
  const count = (outcome, rows = results) => rows.filter((row) => row.outcome === outcome).length;
  const plannable = results.filter(({ expected }) => expected !== "-");
  const others = results.filter(({ expected }) => expected === "-");
  console.log(
    `${file}: ${count("right", plannable)} of ${plannable.length} planned right, ` +
      `${count("right", others)} of ${others.length} rightly declined, ${count("wrong")} wrong`,
  );
}
await behest.close();
rmSync(root, { recursive: true });
