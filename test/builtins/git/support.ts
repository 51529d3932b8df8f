import { chmodSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { library } from "../../support/library.ts";

export const PATHS = ["a.txt", "b.txt", 'we ird\t"é"\n.txt', ":colon", "src/c.txt", "src/deep/d.txt", "src/*", "empty"];

/** A sandbox with a repository, and with a first commit of these files if there are any. */
export async function repository(files = {}, ...initOptions) {
  const box = await library();
  box.git("init", "-q", "-b", "main", ...initOptions);
  box.git("config", "--global", "user.name", "Ann");
  box.git("config", "--global", "user.email", "ann@example.com");
  const commit = (contents) => {
    for (const [path, content] of Object.entries(contents)) box.write(path, content);
    box.git("--literal-pathspecs", "add", "--", ...Object.keys(contents));
    box.git("commit", "-qm", Object.keys(contents).join());
  };
  if (Object.keys(files).length > 0) commit(files);
  /** All that an undo must give back. */
  const state = () => ({
    status: box.git("status", "--porcelain=v2", "--branch", "--untracked-files=all"),
    refs: box.git("for-each-ref"),
    index: box.git("ls-files", "--stage", "-v"),
    settings: box.git("config", "--local", "--list"),
  });
  return { ...box, commit, state };
}

/** Leaves some files edited, deleted, staged, partly staged or intended, as a person's work in progress is. */
export function disturb({ git, write, cwd }, random, count) {
  const remove = (path) => rmSync(join(cwd, path), { force: true });
  const edit = (path) => {
    remove(path);
    write(path, path === "empty" ? "" : `${random.below(1e9)}\n`);
  };
  const add = (path, ...options) => git("--literal-pathspecs", "add", ...options, "--", path);
  const ways = [
    [edit],
    [remove],
    [edit, add],
    [edit, add, edit],
    [edit, add, remove],
    [edit, (path) => add(path, "--intent-to-add")],
    [edit, (path) => chmodSync(join(cwd, path), 0o755), (path) => add(path, "--intent-to-add")],
    [edit, remove, (path) => symlinkSync(String(random.below(1e9)), join(cwd, path))],
    [(path) => git("--literal-pathspecs", "rm", "-qf", "--cached", "--ignore-unmatch", "--", path)],
  ];
  for (let done = 0; done < count; done++) {
    const path = random.pick(PATHS);
    for (const act of random.pick(ways)) act(path);
  }
}

/** Runs steps one after another as a job. Each is an id with its arguments. `undo` throws if it is blocked or fails. */
export async function runJob(box, steps, { folder = ".", mayFail = false, actor } = {}) {
  const behest = box.behest.as({ cwd: join(box.cwd, folder), ...(actor && { actor }) });
  async function execute(plan) {
    const { job } = await behest.execute(plan.id, { yes: true });
    if (job.status !== "succeeded") throw new Error(job.error.message);
    const planUndo = (options) => behest.undo.plan(job.id, options);
    return { ...job, planUndo, undo: async (options) => execute((await planUndo(options)).plan), execute };
  }
  const definitions = steps.map(([use, args], index) => ({
    id: `step${index}`,
    use,
    with: args,
    after: index > 0 ? [`step${index - 1}`] : [],
    ...(mayFail && { on_error: "continue" }),
  }));
  return execute((await behest.plan({ steps: definitions })).plan);
}
