// Says whether an edit can be made without overwriting later work. Each reason is a clause, to follow "because".
import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { osPath } from "../../../home/file-names.ts";
import { blockFilters } from "../filters.ts";
import { listPaths, recordsOf } from "../repository.ts";
import { readGit } from "../run.ts";
import * as change from "./change.ts";
import { remoteWithTag } from "./pushed-tags.ts";
import { differences, operationInProgress, parseEntry } from "./state.ts";
import type { RepositoryView } from "./view.ts";

const { describeHead, describeRef, isBranch, isSameHead, shortId, shortName } = change;

type Blocker = Promise<string | undefined>;
/** Whether an earlier step of the same undo changes this working file, so that it cannot be judged yet. */
export type WillChange = (absolutePath: string) => boolean;

/** Whether an edit has already been made, by an undo that was cut short or by hand. */
export async function isMade(view: RepositoryView, edit: change.Edit): Promise<boolean> {
  switch (edit.kind) {
    case "index": {
      const entryOf = await view.entries();
      return edit.entries.every(({ path, to }) => entryOf(path) === to);
    }
    case "commit":
      return isSameHead(await view.head(), { branch: edit.branch, commit: edit.to });
    case "ref":
      return (await view.ref(edit.name)) === edit.to;
    case "switch":
      return isSameHead(await view.head(), edit.to);
  }
}

export async function blockerOf(view: RepositoryView, edit: change.Edit, willChange: WillChange): Blocker {
  const { location } = view;
  const operation = operationInProgress(location);
  if (operation) return `${operation} is in progress`;
  const lock = `${location.indexFile}.lock`;
  if (existsSync(lock)) return `another git is running, or one that crashed has left ${lock} to be deleted`;
  switch (edit.kind) {
    case "index":
      return indexBlocker(view, edit);
    case "commit":
      return commitBlocker(view, edit);
    case "ref":
      return refBlocker(view, edit);
    case "switch":
      return switchBlocker(view, edit, willChange);
  }
}

async function indexBlocker(view: RepositoryView, { base, entries }: change.IndexEdit): Blocker {
  const entryOf = await view.entries();
  const restaged = entries.filter(({ path, from, to }) => ![from, to].includes(entryOf(path))).map(({ path }) => path);
  if (restaged.length > 0) return `what is staged for ${listPaths(restaged)} has changed since`;
  // On top of another commit, the old entries would stage the removal of that commit's work.
  const { commit } = await view.head();
  return commit === base ? undefined : `HEAD has moved on to ${shortId(commit)} since the files were staged`;
}

async function headBlocker(view: RepositoryView, expected: change.Head): Blocker {
  const head = await view.head();
  if (isSameHead(head, expected)) return undefined;
  if (head.branch !== expected.branch)
    return `${describeHead(head)} is checked out now, and not ${describeHead(expected)}`;
  return describeMove(view, head.branch ? describeRef(head.branch) : "HEAD", expected.commit, head.commit);
}

async function describeMove(view: RepositoryView, subject: string, expected: string | null, actual: string | null) {
  if (!actual) return `${subject} has been deleted`;
  const hasGrown = !expected || (await view.isAncestor(expected, actual));
  return hasGrown ? `${subject} has new commits` : `${subject} has moved to ${shortId(actual)}`;
}

/** Another working tree would find its branch moved or gone. */
async function worktreeBlocker(view: RepositoryView, branch: string): Blocker {
  if (view.isBeingRebased(branch)) return `${describeRef(branch)} is being rebased`;
  const holder = (await view.otherWorktrees()).find((worktree) => worktree.branch === branch);
  return holder && `${describeRef(branch)} is checked out in ${holder.folder}`;
}

async function commitBlocker(view: RepositoryView, { branch, from, drops }: change.CommitEdit): Blocker {
  const blocker =
    (await headBlocker(view, { branch, commit: from })) ?? (branch && (await worktreeBlocker(view, branch)));
  if (blocker || !drops || !from) return blocker ?? undefined;

  const subject = `the commit ${shortId(from)}`;
  const others = (await view.refsContaining(from)).filter((name) => name !== branch);
  const remote = others.findLast((name) => name.startsWith("refs/remotes/"));
  if (remote) return `${subject} has been pushed to ${shortName(remote)}`;
  if (others.length > 0) return `${subject} is now also a part of ${listPaths(others.map(shortName))}`;
  for (const { folder, commit } of await view.otherWorktrees()) {
    if (commit && (await view.isAncestor(from, commit))) return `${subject} is checked out or built upon in ${folder}`;
  }
  return undefined;
}

async function refBlocker(view: RepositoryView, { name, from }: change.RefEdit): Blocker {
  const subject = describeRef(name);
  const actual = await view.ref(name);
  if (!from) return actual ? `${subject} has been created again` : undefined;
  if (!isBranch(name)) {
    if (actual !== from) return `${subject} has moved`;
    const remote = await remoteWithTag(view.call, view.location, name, from);
    return remote && `${subject} has been pushed to ${remote}`;
  }
  if (actual !== from) return describeMove(view, subject, from, actual);
  if ((await view.head()).branch === name) return `${subject} is checked out`;
  return worktreeBlocker(view, name);
}

async function switchBlocker(view: RepositoryView, edit: change.SwitchEdit, willChange: WillChange): Blocker {
  const { branch, commit } = edit.to;
  const left = await headBlocker(view, edit.from);
  if (left) return left;
  if (branch) {
    const actual = await view.ref(branch);
    if (actual !== commit) return describeMove(view, describeRef(branch), commit, actual);
    const held = await worktreeBlocker(view, branch);
    if (held) return held;
  }
  const edited = await editsInTheWay(view, edit, willChange);
  return edited.length > 0 ? `switching back would lose the changes to ${listPaths(edited)}` : undefined;
}

/** The files that a switch must rewrite, and that will have uncommitted changes. */
async function editsInTheWay(view: RepositoryView, { from, to }: change.SwitchEdit, willChange: WillChange) {
  const { call, location } = view;
  const rewritten = (await differences(call, location, from.commit, to.commit)).filter((row) => !row.isSubmodule);
  if (rewritten.length === 0) return [];
  const [index, entryOf, unstaged] = await Promise.all([view.index(), view.entries(), unstagedPaths(view)]);
  const contentOf = (entry = "") =>
    parseEntry(entry)
      .map(({ mode, object }) => `${mode} ${object}`)
      .join();
  // On a disk that ignores letter case, a tracked file also answers to the name that it has on the other branch.
  const trackedNames = new Set(rewritten.filter((row) => row.from).map(({ path }) => path.toLowerCase()));

  const inTheWay = rewritten.filter(({ path, from: committed }) => {
    const file = join(location.root, path);
    if (contentOf(entryOf(path)) !== committed) return true;
    if (view.rewritten.has(path) || willChange(file)) return false;
    const differsFromIndex = index.has(path)
      ? unstaged.has(path)
      : isFile(file) && !trackedNames.has(path.toLowerCase());
    // If an earlier edit replaces the entry, a file that matches it now will differ then. Of any other, only git can tell.
    const keepsEntry = contentOf(index.get(path)) === committed;
    return keepsEntry ? differsFromIndex : !differsFromIndex && (index.has(path) || !isFile(file));
  });
  return inTheWay.map(({ path }) => path);
}

function isFile(path: string): boolean {
  try {
    return !lstatSync(osPath(path)).isDirectory();
  } catch {
    return false;
  }
}

/** The tracked files that differ from the index, apart from those that only a filter could judge. */
async function unstagedPaths({ call, location }: RepositoryView): Promise<Set<string>> {
  const filters = await blockFilters(call, location);
  const command = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=all"];
  const records = recordsOf(await readGit(call, [...filters.settings, ...command], { cwd: location.root }));
  const paths = records.filter((record) => record.charAt(1) !== " ").map((record) => record.slice(3));
  const doubtful = new Set(await filters.doubtful(paths));
  return new Set(paths.filter((path) => !doubtful.has(path)));
}
