import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** The library as it is built and shipped. */
export const built = () => createRequire(import.meta.url)("../../dist/index.cjs");

/** The median time of `runs` runs, after one to warm up. */
export async function median(work, runs = 7) {
  const times = [];
  for (let run = 0; run <= runs; run++) {
    const began = performance.now();
    await work();
    times.push(performance.now() - began);
  }
  return times.slice(1).sort((a, b) => a - b)[Math.floor(runs / 2)];
}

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
