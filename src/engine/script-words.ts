import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import type { Launch } from "./launch.ts";

const LARGEST_SCRIPT_BYTES = 256 * 1024;
const MOST_TRIED = 200;

function textOf(path: string): string {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= LARGEST_SCRIPT_BYTES ? readFileSync(path, "latin1") : "";
  } catch {
    // Most words of a command line are not files.
    return "";
  }
}

/** The words in the small files that a job's command lines name, such as ./migrate.sh. They tell which variables it reads. */
export function wordsInScripts({ capabilities, plan, inputs, cwd }: Launch): Set<string> {
  const commandLines = Object.values(capabilities).map(({ exec }) => exec?.argv);
  const given = plan.steps.filter(({ use = "" }) => capabilities[use]?.exec).map((step) => step.with);
  const written = JSON.stringify([commandLines, given, inputs], (_, part) => (typeof part === "bigint" ? null : part));
  const names = [...new Set(written.match(/[\w./-]*[./][\w-]+/g))].slice(0, MOST_TRIED);
  // A file that gives a variable its value, as .env does, does not read it from the environment.
  return new Set(names.flatMap((name) => textOf(resolve(cwd, name)).match(/\b\w+\b(?!=)/g) ?? []));
}
