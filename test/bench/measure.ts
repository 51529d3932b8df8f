import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** The library as it is built and shipped. */
export const built = () => createRequire(import.meta.url)("../../dist/index.cjs");

export const CLI = join(import.meta.dirname, "../../dist/cli.cjs");

/** The median time of each piece of work, by name. They take turns for `runs` rounds, after one to warm up. */
export async function interleaved(works, runs) {
  const entries = Object.entries(works).map(([name, work]) => ({ name, work, times: [] }));
  for (let run = 0; run <= runs; run++) {
    for (const { work, times } of entries) {
      const began = performance.now();
      await work();
      if (run > 0) times.push(performance.now() - began);
    }
  }
  return Object.fromEntries(entries.map(({ name, times }) => [name, times.sort((a, b) => a - b)[runs >> 1]]));
}

export const median = async (work, runs = 7) => (await interleaved({ work }, runs)).work;

export async function inScratch(work) {
  const folder = mkdtempSync(join(tmpdir(), "behest-bench-"));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Prints rows as a Markdown table. */
export function report(rows) {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const cell = (value) => (typeof value === "number" ? value.toFixed(value < 10 ? 2 : 0) : (value ?? ""));
  const lines = [columns, columns.map(() => "---"), ...rows.map((row) => columns.map((column) => cell(row[column])))];
  console.log(`${lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n")}\n`);
}
