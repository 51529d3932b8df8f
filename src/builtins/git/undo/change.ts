// What a git step did to a repository, as a list of small edits. Each edit says how its part stood before and after,
// so the change that takes a step back is the same list, reversed and with `from` and `to` swapped.
import { listPaths } from "../repository.ts";

/** Where a repository's parts are. The paths are absolute. */
export interface Location {
  /** The top of the working tree. In a bare repository it is the step's folder. */
  root: string;
  /** It holds this working tree's HEAD. */
  gitDir: string;
  /** It holds what all the working trees share. */
  commonDir: string;
  indexFile: string;
}

export interface Head {
  /** A full name such as refs/heads/main, or null if HEAD is detached. */
  branch: string | null;
  /** Null on a branch that has no commit yet. */
  commit: string | null;
}

/**
 * What the index holds for one path: a line `TAG MODE OBJECT STAGE` for each stage, as `git ls-files -v --stage` prints
 * it, and with ` intent` after it for `git add --intent-to-add`. It is empty if the path is not in the index.
 */
export type IndexEntry = string;

export interface IndexEdit {
  kind: "index";
  /** The commit that the entries were staged on. */
  base: string | null;
  /** Paths are from the root. An entry whose two sides are equal is only required to be unchanged. */
  entries: { path: string; from: IndexEntry; to: IndexEntry }[];
}

/** Moves the current branch, or a detached HEAD, by one commit or by what a pull brought. */
export interface CommitEdit {
  kind: "commit";
  branch: string | null;
  from: string | null;
  to: string | null;
  /** Whether `from` is the later commit, which this edit takes off the branch. */
  drops: boolean;
  /** Set if the step also rewrote the working files, which are recorded like any others. */
  by?: "revert" | "merge" | "fast-forward";
}

/** Creates or deletes a branch or a tag. */
export interface RefEdit {
  kind: "ref";
  name: string;
  from: string | null;
  to: string | null;
  /** A branch's own settings, such as its upstream, as they were when it was deleted. */
  settings?: [key: string, value: string][];
}

export interface SwitchEdit {
  kind: "switch";
  from: Head;
  to: Head;
}

/** Adds a stash, or drops one. */
export interface StashEdit {
  kind: "stash";
  from: string | null;
  to: string | null;
  message: string;
}

export type Edit = IndexEdit | CommitEdit | RefEdit | SwitchEdit | StashEdit;

/** A working file that a step changed, and the fingerprint that it left there. That is empty if it removed the file. */
export type WrittenFile = [pathFromRoot: string, fingerprint: string];

export interface GitChange {
  location: Location;
  edits: Edit[];
  /** The edits are taken back only if these can be too. Otherwise a stash would be dropped without its work coming back. */
  written?: WrittenFile[];
  /** The objects that taking it back needs and that git may prune by then, as a pack in base64. */
  pack?: string;
}

const swap = <Sides extends { from: unknown; to: unknown }>(sides: Sides): Sides => ({
  ...sides,
  from: sides.to,
  to: sides.from,
});

function reverseEdit(edit: Edit): Edit {
  if (edit.kind === "index") return { ...edit, entries: edit.entries.map(swap) };
  return edit.kind === "commit" ? { ...swap(edit), drops: !edit.drops } : swap(edit);
}

export const reverseOf = ({ location, edits }: GitChange): GitChange => ({
  location,
  edits: edits.map(reverseEdit).reverse(),
});

export const isSameHead = (a: Head, b: Head): boolean => a.branch === b.branch && a.commit === b.commit;

export const isBranch = (ref: string): boolean => ref.startsWith("refs/heads/");

/** `main` for refs/heads/main, and `origin/main` for refs/remotes/origin/main. */
export const shortName = (ref: string): string => ref.replace(/^refs\/(heads|tags|remotes)\//, "");

export const shortId = (object: string | null): string => object?.slice(0, 7) ?? "no commit";

export const describeRef = (ref: string): string => `the ${isBranch(ref) ? "branch" : "tag"} ${shortName(ref)}`;

export const describeHead = ({ branch, commit }: Head): string =>
  branch ? describeRef(branch) : `the commit ${shortId(commit)}`;

function describeEdit(edit: Edit): string | undefined {
  switch (edit.kind) {
    case "index": {
      const paths = edit.entries.filter(({ from, to }) => from !== to).map(({ path }) => path);
      return paths.length > 0 ? `put back what was staged for ${listPaths(paths)}` : undefined;
    }
    case "commit": {
      const place = edit.branch ? describeRef(edit.branch) : "the detached HEAD";
      if (edit.by) return `move ${place} ${edit.drops ? "back" : "on again"} to ${shortId(edit.to)}`;
      if (edit.drops) return `take the commit ${shortId(edit.from)} off ${place}, keeping its changes`;
      return `put the commit ${shortId(edit.to)} back on ${place}`;
    }
    case "ref":
      return edit.to ? `create ${describeRef(edit.name)} again` : `delete ${describeRef(edit.name)}`;
    case "stash":
      return edit.to ? `put the stash "${edit.message}" back` : `drop the stash "${edit.message}"`;
    case "switch":
      return `switch back to ${describeHead(edit.to)}`;
  }
}

/** What making these edits will do, as one sentence for a review. */
export function describeChange({ edits }: GitChange): string {
  const sentence = edits.flatMap((edit) => describeEdit(edit) ?? []).join(", and ");
  return sentence.charAt(0).toUpperCase() + sentence.slice(1);
}
