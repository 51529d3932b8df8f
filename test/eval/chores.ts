// Gives each chore to a system, in a fresh copy of the chores' folder, and judges it by what it did.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { agrees, treeOf } from "./chores-judge.ts";
import { runShell, SYSTEMS } from "./chores-systems.ts";

const OPTIONS = {
  system: { type: "string", default: "phrases" },
  skip: { type: "string", default: "0" },
  sample: { type: "string", default: "Infinity" },
  verbose: { type: "boolean" },
} as const;

const excerpt = (text = "") => text.replace(/\s+/g, " ").slice(0, 300);

/** `folder` holds `requests.jsonl`, whose lines have `query`, `gold` and `gold2`, and `tree.tar.gz`, which they run in. */
export async function evaluateChores(folder: string, args: string[]): Promise<void> {
  const { values: options } = parseArgs({ args, options: OPTIONS });
  const system = SYSTEMS[options.system];
  if (!system) throw new Error(`--system is one of ${Object.keys(SYSTEMS).join(", ")}.`);
  const lines = readFileSync(join(folder, "requests.jsonl"), "utf8").trim().split("\n");
  const chores = lines.slice(Number(options.skip)).slice(0, Number(options.sample));

  const root = realpathSync(mkdtempSync(join(tmpdir(), "behest-chores-")));
  const [home, cwd] = [join(root, "home"), join(root, "work")];
  function plant() {
    rmSync(cwd, { recursive: true, force: true });
    mkdirSync(cwd);
    execFileSync("tar", ["-xpzf", resolve(folder, "tree.tar.gz"), "-C", cwd]);
  }
  function runGold(command) {
    plant();
    return { ...runShell(command, cwd), command, tree: treeOf(cwd) };
  }

  const totals = { right: 0, declined: 0, failed: 0, wrong: 0 };
  try {
    mkdirSync(home);
    plant();
    const original = treeOf(cwd);
    for (const { query, gold, gold2 } of chores.map((line) => JSON.parse(line))) {
      plant();
      const run = { ...(await system(query, { cwd, home })), tree: treeOf(cwd) };
      const golds = run.status === "ran" ? [gold, gold2 ?? []].flat().map(runGold) : [];
      const isRight = golds.some((expected) => agrees(run, expected, { query, original }));
      const outcome = run.status !== "ran" ? run.status : isRight ? "right" : "wrong";
      totals[outcome]++;
      console.log(`${outcome}: ${query}`);
      if (!options.verbose && (outcome === "right" || outcome === "declined")) continue;
      console.log(`    ${run.did ?? "no plan"}\n      ${excerpt(run.output)}`);
      if (!isRight) for (const { command, output } of golds) console.log(`    ${command}\n      ${excerpt(output)}`);
    }
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
  const { right, declined, failed, wrong } = totals;
  console.log(`\n${options.system}, ${chores.length} chores: ${right} right, ${declined} declined,`);
  console.log(`${failed} failed with an error, ${wrong} ran and differ from every gold command`);
}
