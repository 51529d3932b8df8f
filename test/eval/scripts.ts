import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { open } from "../../src/index.ts";
import { compareWithPlain } from "../support/scripts.ts";

/**
 * Whether shell commands do the same as scripts as they do under plain bash. `folder` holds `requests.jsonl`, whose
 * lines have the commands as `gold` and `gold2`, and `tree.tar.gz`, which they run in. They also run with no sandbox,
 * in a temporary folder, so they must be commands that you trust.
 */
export async function evaluateScripts(folder: string): Promise<void> {
  const lines = readFileSync(join(folder, "requests.jsonl"), "utf8").trim().split("\n");
  const commands = lines.map((line) => JSON.parse(line)).flatMap(({ gold, gold2 }) => [gold, gold2 ?? []].flat());
  const root = realpathSync(mkdtempSync(join(tmpdir(), "behest-scripts-")));
  const cwd = join(root, "work");
  function plant() {
    rmSync(cwd, { recursive: true, force: true });
    mkdirSync(cwd);
    execFileSync("tar", ["-xzf", resolve(folder, "tree.tar.gz"), "-C", cwd]);
  }
  plant();
  const behest = await open({ home: join(root, "home"), cwd, env: { PATH: process.env.PATH } });
  const totals = { "script.read": 0, "script.change": 0, failing: 0, different: 0 };
  try {
    if (behest.context.catalog.get("script.read")?.effect !== "read")
      throw new Error("There is no sandbox: see `behest doctor`.");
    for (const command of commands) {
      try {
        const { use, exitCode, changed } = await compareWithPlain({ behest, cwd, plant }, command);
        totals[exitCode === 0 ? use : "failing"]++;
        const left = changed.length > 0 ? ", and only plain bash keeps its changes" : "";
        if (exitCode !== 0) console.log(`exits with ${exitCode} in both${left}: ${command}`);
      } catch (error) {
        totals.different++;
        console.log(`differs: ${command}\n${error.message.replace(/^/gm, "    ")}`);
      }
    }
  } finally {
    await behest.close();
    rmSync(root, { recursive: true, force: true });
  }
  console.log(`\n${commands.length} commands`);
  console.log(`${totals["script.read"]} change nothing, and print the same`);
  console.log(`${totals["script.change"]} print and change the same, with a true preview and a full undo`);
  console.log(`${totals.failing} fail, as they do under bash`);
  console.log(`${totals.different} differ`);
  if (totals.different > 0) process.exitCode = 1;
}
