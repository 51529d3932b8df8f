import { chmodSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { keepingUndo } from "../../../src/builtins/git/undo/record.ts";
import { checkGitChange, takeBackGitChange } from "../../../src/builtins/git/undo.ts";
import { callExec } from "../../../src/drivers/exec/index.ts";
import { prepareArguments } from "../../../src/engine/call.ts";
import { sessionOn } from "../../drivers/support.ts";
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

/** Runs git's steps as one job would, and takes their records back as an undo would: all checked first, latest first. */
export function undoing(box, { folder = "." } = {}) {
  const cwd = join(box.cwd, folder);
  async function start() {
    const { session } = await sessionOn({ box, cwd });
    const [outcomes, notices] = [[], []];
    const log = (stream, text) => stream === "notice" && notices.push(text);
    const call = { session, signal: new AbortController().signal, log, capability: { id: "undo.git" } };
    const finish = () => ({
      notices,
      irreversible: outcomes.flatMap(({ irreversible }) => irreversible ?? []),
      undo: (options) => undo(outcomes.flatMap(({ change }) => change ?? []).reverse(), options),
    });
    return { session, call, finish, keep: (outcome) => outcomes.push(JSON.parse(JSON.stringify(outcome))) };
  }
  async function undo(changes, { checksFirst = true } = {}) {
    const { session } = await start();
    const ahead = { willChange: () => false, rewrites() {} };
    for (const change of checksFirst ? changes : []) {
      const blocker = await checkGitChange(session, change, ahead);
      if (blocker) throw new Error(blocker);
    }
    const { call, keep, finish } = await start();
    for (const change of changes) await takeBackGitChange(call, change, keep);
    return finish();
  }
  /** A step is an id with its arguments, or a function that stands for some other step. */
  async function run(steps, { mayFail = false } = {}) {
    const { session, call, keep, finish } = await start();
    for (const step of steps) {
      if (typeof step === "function") {
        step(box);
        continue;
      }
      const capability = box.behest.context.catalog.get(step[0]);
      const gitCall = { ...call, capability, args: prepareArguments(session, capability, step[1]) };
      const running = keepingUndo(gitCall, () => callExec(capability.exec, gitCall), keep);
      await (mayFail ? running.catch(() => {}) : running);
    }
    return finish();
  }
  return { run };
}
