// Reads a folder of chores as tasks. A chore is right if it did what one of its gold commands does.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { agrees, treeOf } from "./chores-judge.ts";
import { runShell } from "./confined.ts";

const COMMAND_NOT_FOUND = 127;

/** `folder` holds `requests.jsonl`, whose lines have `query`, `gold` and `gold2`, and `tree.tar.gz`, which they run in. */
export function readChores(folder) {
  const plant = (cwd) => execFileSync("tar", ["-xpzf", resolve(folder, "tree.tar.gz"), "-C", cwd]);

  async function judge({ query, gold, gold2 = [] }, run, { cwd, original }) {
    // Some commands, such as diff, answer with an exit code that is not 0.
    if (run.status !== "ran" && !run.output) return { isRight: false };
    const done = { ...run, tree: treeOf(cwd) };
    const expected = [];
    for (const command of [gold, gold2].flat()) {
      // The gold command runs at the same path, since an output may hold it.
      rmSync(cwd, { recursive: true });
      mkdirSync(cwd);
      plant(cwd);
      const golden = { ...(await runShell(`set -o pipefail; ${command}`, cwd)), command, tree: treeOf(cwd) };
      // A gold command whose program is missing prints nothing, which would make silence a right answer.
      if (golden.exitCode === COMMAND_NOT_FOUND) continue;
      const endsAlike = run.status === "ran" || golden.status === "failed";
      if (endsAlike && agrees(done, golden, { query, original })) return { isRight: true };
      expected.push({ did: command, output: golden.output });
    }
    return { isRight: false, expected };
  }

  const lines = readFileSync(join(folder, "requests.jsonl"), "utf8").trim().split("\n");
  return lines.map((line, at) => {
    const chore = JSON.parse(line);
    return { id: `chore-${at + 1}`, group: "chores", request: chore.query, plant, judge: judge.bind(null, chore) };
  });
}
