import {
  chmodSync,
  existsSync,
  linkSync,
  lstatSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  utimesSync,
} from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { readFolder } from "../../../src/builtins/files/inspect.ts";
import { osPath } from "../../../src/home/file-names.ts";
import { sandbox } from "../../support/sandbox.ts";
import { isLinux } from "../../support/trees.ts";

/** Where the home is, seen from the working folder. */
export const DISKS = isLinux && existsSync("/dev/shm") ? ["the same disk", "another disk"] : ["the same disk"];

/** All that an undo gives back of a folder's entries. */
export function treeOf(folder, prefix = "") {
  const entries = readFolder(folder).flatMap(({ name, type }) => {
    const path = osPath(join(folder, name));
    const { mode, uid, mtimeNs } = lstatSync(path, { bigint: true });
    const key = prefix + name;
    if (type === "link") return [[key, `-> ${readlinkSync(path)}`]];
    if (type === "file")
      return [[key, `${mode.toString(8)} ${uid} ${mtimeNs / 1000n} ${readFileSync(path, "latin1")}`]];
    return [[key, mode.toString(8)], ...Object.entries(treeOf(join(folder, name), `${key}/`))];
  });
  return Object.fromEntries(entries);
}

/** Steps that run one after another, each given as `[use, with, more]`. */
export const inOrder = (...calls) =>
  calls.map(([use, args, more], index) => ({
    id: `s${index}`,
    use,
    with: args,
    ...(index > 0 && { after: [`s${index - 1}`] }),
    ...more,
  }));

/** A working folder with old files of several kinds, and the library on it. */
export async function project({ disk = DISKS[0], config, variables } = {}) {
  const box = sandbox(variables);
  if (disk === "another disk") {
    const home = mkdtempSync("/dev/shm/behest-");
    onTestFinished(() => rmSync(home, { recursive: true }));
    symlinkSync(home, box.home);
  }
  if (config) box.writeHome("config.yaml", config);
  const files = {
    "a.txt": "one\n",
    "b.txt": "two\n",
    "run.sh": "echo one\n",
    "logs/x.log": "x\n",
    "logs/old/y.log": "y\n",
  };
  for (const [path, content] of Object.entries({ ...files, "linked.txt": "one link\n" })) {
    utimesSync(box.write(path, content), 1e9, 1e9 + 0.123456);
  }
  chmodSync(join(box.cwd, "run.sh"), 0o750);
  linkSync(join(box.cwd, "linked.txt"), join(box.cwd, "twin.txt"));
  symlinkSync("a.txt", join(box.cwd, "alias"));
  symlinkSync("nowhere", join(box.cwd, "logs/dangling"));

  const behest = await box.open();
  const run = async (...calls) => (await behest.execute({ steps: inOrder(...calls) }, { yes: true })).job;
  async function undo(id, options) {
    const { plan } = await behest.undo.plan(id, options);
    const { job } = await behest.execute(plan.id, { yes: true });
    expect(job.error).toBeUndefined();
    return job;
  }
  /** The names of the copies that the home has for a job. */
  const copiesOf = ({ id }) => {
    const folder = join(box.home, "undo", id);
    return existsSync(folder) ? readdirSync(folder).filter((name) => !["journal", "lock", "open"].includes(name)) : [];
  };
  return { ...box, behest, run, undo, copiesOf, tree: () => treeOf(box.cwd) };
}
