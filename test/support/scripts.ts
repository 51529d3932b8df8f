// Holds a script to what its plain interpreter does, in its output, its preview, its changes and its undo.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { osPath } from "../../src/home/file-names.ts";
import { readTree } from "./changes.ts";

/** Whether a bubblewrap on the PATH can mount an overlay. It is asked directly, so that a broken proof skips no test. */
export const hasBubblewrap = (process.env.PATH ?? "").split(":").some((folder) => {
  const overlay = ["--ro-bind", "/", "/", "--overlay-src", "/usr/share", "--tmp-overlay", "/usr/share", "true"];
  return spawnSync(join(folder, "bwrap"), overlay).status === 0;
});

const PLAIN = { bash: ["bash", "-c"], python: ["/usr/bin/python3", "-c"], node: [process.execPath, "-e"] };

/** A tree with each file's number of names. Times from after `since` differ from run to run, so they read as "new". */
function treeOf(cwd, since) {
  const entries = [...readTree(cwd)].map(([path, entry]) => {
    if (entry.type !== "file") return [path, { ...entry, mtime: undefined }];
    const names = lstatSync(osPath(join(cwd, path))).nlink;
    return [path, { ...entry, names, mtime: entry.mtime > since ? "new" : entry.mtime }];
  });
  return Object.fromEntries(entries);
}

function differingPaths(before, after) {
  const factsOf = (entry) => JSON.stringify({ ...entry, names: undefined });
  return Object.keys({ ...before, ...after }).filter((path) => factsOf(before[path]) !== factsOf(after[path]));
}

/**
 * Runs a script plainly, and then as a step: `script.read` if it changed nothing, and otherwise `script.change`, by way
 * of a preview, and with an undo. `plant` makes the folder afresh. It throws at the first difference.
 */
export async function compareWithPlain({ behest, cwd, plant }, script, language = "bash") {
  const since = Date.now() - 1000;
  plant();
  const original = treeOf(cwd, since);
  const [program, flag] = PLAIN[language];
  const env = { PATH: "/usr/local/bin:/usr/bin:/bin" };
  const plain = spawnSync(program, [flag, script], { cwd, env, encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] });
  const expected = treeOf(cwd, since);
  const changed = differingPaths(original, expected);
  const use = changed.length > 0 ? "script.change" : "script.read";
  if (changed.length > 0) plant();

  let { job } = await behest.run(use, { script, language }, { preview: true });
  const [pending] = job.pending ?? [];
  assert.deepEqual(treeOf(cwd, since), original, "the preview changed files");
  if (pending) job = (await behest.jobs.approve(job.id)).job;
  if (plain.status !== 0) {
    assert.match(job.error?.message ?? "", new RegExp(`exited with code ${plain.status}\\b`));
    assert.deepEqual(treeOf(cwd, since), original, "a script that failed changed files");
    return { use, exitCode: plain.status, changed };
  }
  assert.equal(job.error?.message, undefined);
  assert.equal(job.output, plain.stdout.replace(/\n$/, ""));
  assert.deepEqual(treeOf(cwd, since), expected);
  if (!pending) return { use, exitCode: 0, changed };

  const shown = pending.changes.flatMap(({ path, to }) => (to === undefined ? [path] : [path, to]));
  const isWithin = (folder, path) => `${path}/`.startsWith(`${folder}/`);
  const unshown = changed.filter((path) => !shown.some((folder) => isWithin(folder, path)));
  assert.deepEqual(unshown, [], "changed, and not in the preview");
  const unmade = shown.filter((folder) => !changed.some((path) => isWithin(folder, path)));
  assert.deepEqual(unmade, [], "in the preview, and not changed");
  await behest.execute((await behest.undo.plan(job.id)).plan.id, { yes: true });
  // A hard link that was undone is kept for a redo, so its file still counts that name.
  assert.deepEqual(differingPaths(original, treeOf(cwd, since)), [], "left different by the undo");
  return { use, exitCode: 0, changed, pending };
}
