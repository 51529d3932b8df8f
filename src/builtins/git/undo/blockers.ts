// Says whether an edit can be made without overwriting later work. Each reason is a clause, to follow "because".
import { existsSync } from "node:fs";
import { join } from "node:path";
import { listPaths } from "../repository.ts";
import { fingerprintAt } from "../rewrite/keep-files.ts";
import * as change from "./change.ts";
import { editsInTheWay, type WillChange } from "./edits-in-the-way.ts";
import { remoteWithTag } from "./pushed-tags.ts";
import { operationInProgress } from "./state.ts";
import type { RepositoryView } from "./view.ts";

const { describeHead, describeRef, isBranch, isSameHead, shortId, shortName } = change;

type Blocker = Promise<string | undefined>;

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
    case "stash":
      return (await view.hasStash(edit.to ?? edit.from ?? "")) === (edit.to !== null);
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
    case "stash":
      return undefined;
    case "switch":
      return switchBlocker(view, edit, willChange);
  }
}

/** The step's own working files must be as it left them, unless an earlier step of the undo will see to that. */
export function writtenBlocker(view: RepositoryView, written: change.WrittenFile[], willChange: WillChange) {
  const { root } = view.location;
  const isForNow = (path: string) => !view.rewritten.has(path) && !willChange(join(root, path));
  const edited = written.filter(([path, left]) => isForNow(path) && fingerprintAt(root, path) !== left);
  return edited.length > 0 ? `${listPaths(edited.map(([path]) => path))} has changed since` : undefined;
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

async function commitBlocker(view: RepositoryView, { branch, from, drops, by }: change.CommitEdit): Blocker {
  const blocker =
    (await headBlocker(view, { branch, commit: from })) ?? (branch && (await worktreeBlocker(view, branch)));
  // The commits of a fast-forward came from the remote, which still has them.
  if (blocker || !drops || !from || by === "fast-forward") return blocker ?? undefined;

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
