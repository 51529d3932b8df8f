// Works out what one of git's writing steps did, by reading the repository before and after it.
import type { Fields } from "../../../core/value.ts";
import type { CallWith } from "../../builtin.ts";
import { REWRITES } from "../../preview/unknown-changes.ts";
import { listPaths, recordsOf } from "../repository.ts";
import { readGit } from "../run.ts";
import { type Edit, type IndexEntry, isSameHead, type Location } from "./change.ts";
import {
  differences,
  linesOf,
  operationInProgress,
  readHeadQuickly,
  readIndexQuickly,
  readRef,
  readStashes,
} from "./state.ts";

/** The edits that a step made, or the reason why it is not safe to take them back. */
export type Noted = Edit[] | { irreversible: string };

/** Reads what it needs before a step, and gives the function to call after it. A step that fails may still have changed something. */
type Noter = (call: CallWith<Fields>, location: Location) => Promise<(succeeded: boolean) => Promise<Noted>>;

type Index = Map<string, IndexEntry>;

function indexEdit(base: string | null, before: Index, after: Index, committed: string[] = []): Edit[] {
  const paths = new Set(committed);
  for (const [path, entry] of before) if (after.get(path) !== entry) paths.add(path);
  for (const path of after.keys()) if (!before.has(path)) paths.add(path);
  const entries = [...paths].map((path) => ({ path, from: before.get(path) ?? "", to: after.get(path) ?? "" }));
  return entries.length > 0 ? [{ kind: "index", base, entries }] : [];
}

/** What git keeps about a merge or a rebase cannot be put back, and old entries make no sense once it has gone on. */
export const partOf = (operation: string) => ({ irreversible: `it is a part of ${operation}` });

export const PUSH_IS_FINAL = "a push cannot be taken back";

const HEAD_MOVED = "a hook or another program also moved HEAD while it ran";

const noteAdd: Noter = async (call, location) => {
  const operation = operationInProgress(location);
  const [head, index] = await Promise.all([readHeadQuickly(call, location), readIndexQuickly(call, location)]);
  return async () => {
    const edits = indexEdit(head.commit, index, await readIndexQuickly(call, location));
    return operation && edits.length > 0 ? partOf(operation) : edits;
  };
};

const noteCommit: Noter = async (call, location) => {
  const operation = operationInProgress(location);
  const [head, index] = await Promise.all([readHeadQuickly(call, location), readIndexQuickly(call, location)]);
  return async () => {
    const headAfter = await readHeadQuickly(call, location);
    const isCommitted = !isSameHead(head, headAfter);
    const [indexAfter, committed, parents] = await Promise.all([
      readIndexQuickly(call, location),
      differences(call, location, head.commit, headAfter.commit),
      isCommitted ? readGit(call, ["rev-parse", `${headAfter.commit}^@`], { cwd: location.root }).then(linesOf) : [],
    ]);
    const paths = committed.map(({ path }) => path);
    const edits = indexEdit(head.commit, index, indexAfter, paths);
    if (operation && (isCommitted || edits.length > 0)) return partOf(operation);
    if (!isCommitted) return edits;
    if (headAfter.branch !== head.branch || parents.join() !== (head.commit ?? "")) {
      return { irreversible: HEAD_MOVED };
    }
    return [...edits, { kind: "commit", branch: head.branch, from: head.commit, to: headAfter.commit, drops: false }];
  };
};

/** Neither `git branch` nor `git tag` is forced, so if it succeeds, its ref is new. */
const noteNewRef =
  (prefix: string, input: string): Noter =>
  async (call, location) =>
  async (succeeded) => {
    if (!succeeded) return [];
    const name = `${prefix}/${call.args[input]}`;
    const to = await readRef(call, location, name);
    return to ? [{ kind: "ref", name, from: null, to }] : { irreversible: `git made no ref called ${name}` };
  };

const noteSwitch: Noter = async (call, location) => {
  const name = `refs/heads/${call.args.branch}`;
  const list = async (...command: string[]) => recordsOf(await readGit(call, command, { cwd: location.root }));
  const [from, existing, deleted] = await Promise.all([
    readHeadQuickly(call, location),
    readRef(call, location, name),
    list("ls-files", "-z", "--deleted"),
  ]);
  const staged = from.commit ? await list("diff-index", "--cached", "--name-only", "-z", from.commit, "--") : [];
  return async () => {
    const to = await readHeadQuickly(call, location);
    if (isSameHead(from, to)) return [];
    if (!from.commit && to.commit) return { irreversible: "the branch that it left had no commit to go back to" };

    // git also switches if a changed file is deleted, or is staged just as the other branch has it. That change is then gone.
    const uncommitted = new Set([...staged, ...deleted]);
    const rewritten = uncommitted.size > 0 ? await differences(call, location, from.commit, to.commit) : [];
    const absorbed = rewritten.map(({ path }) => path).filter((path) => uncommitted.has(path));
    if (absorbed.length > 0) {
      return { irreversible: `switching back would not give back the uncommitted changes to ${listPaths(absorbed)}` };
    }
    // Even without `create`, git makes a branch for a remote's branch of that name.
    const isNew = !existing && to.branch === name && to.commit !== null;
    const creation: Edit[] = isNew ? [{ kind: "ref", name, from: null, to: to.commit }] : [];
    return [...creation, { kind: "switch", from, to }];
  };
};

export const FETCH_STAYS = "what a fetch brings stays, and it changes none of your own branches or files";

const noteFetch: Noter = async (call, { root }) => {
  const readRefs = () => readGit(call, ["for-each-ref", "refs/remotes", "refs/tags"], { cwd: root });
  const before = await readRefs();
  return async () => (before.equals(await readRefs()) ? [] : { irreversible: FETCH_STAYS });
};

/** What is left to note of a step that rewrites working files: the index, its branch and the stashes. */
const noteRewrite: Noter = async (call, location) => {
  const read = () =>
    Promise.all([readHeadQuickly(call, location), readIndexQuickly(call, location), readStashes(call, location)]);
  const [head, index, stashes] = await read();
  return async () => {
    const [headAfter, indexAfter, stashesAfter] = await read();
    const edits = indexEdit(head.commit, index, indexAfter);
    const operation = operationInProgress(location);
    if (operation && edits.length > 0) return partOf(operation);
    if (headAfter.branch !== head.branch) return { irreversible: HEAD_MOVED };

    const missingFrom = (others: typeof stashes) => (one: { commit: string }) =>
      others.every(({ commit }) => commit !== one.commit);
    const [made, dropped] = [stashesAfter.find(missingFrom(stashes)), stashes.find(missingFrom(stashesAfter))];
    if (made) edits.push({ kind: "stash", from: null, to: made.commit, message: made.message });
    if (dropped) edits.push({ kind: "stash", from: dropped.commit, to: null, message: dropped.message });
    if (headAfter.commit === head.commit) return edits;
    const ownCommit = call.capability.id === "git.revert" ? "revert" : "merge";
    const by = headAfter.commit === call.args.commit ? "fast-forward" : ownCommit;
    return [
      ...edits,
      { kind: "commit", branch: head.branch, from: head.commit, to: headAfter.commit, drops: false, by },
    ];
  };
};

export const NOTERS: Record<string, Noter> = {
  "git.add": noteAdd,
  "git.commit": noteCommit,
  "git.create-branch": noteNewRef("refs/heads", "branch"),
  "git.tag": noteNewRef("refs/tags", "tag"),
  "git.switch": noteSwitch,
  "git.fetch": noteFetch,
  ...Object.fromEntries(REWRITES.map((id) => [id, noteRewrite])),
};
