import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { realPath } from "../../../home/paths.ts";
import { type GitCaller, readGit, tryGit } from "../run.ts";
import type { Edit, Head, IndexEntry, Location } from "./change.ts";
import { differences, linesOf, readHead, readIndex, readRef, readStashes } from "./state.ts";

/** A repository as it will stand once some edits have been made. It is read when first asked, and never changed. */
export class RepositoryView {
  readonly call: GitCaller;
  readonly location: Location;
  /** The paths whose working files an earlier switch will have rewritten. */
  rewritten = new Set<string>();
  #editedRefs = new Map<string, string | null>();
  #editedEntries = new Map<string, IndexEntry>();
  /** For each stash that an edit adds or drops, whether it will be there. */
  #editedStashes = new Map<string, boolean>();
  #head: Head | undefined;
  #index: Map<string, IndexEntry> | undefined;

  constructor(call: GitCaller, location: Location) {
    this.call = call;
    this.location = location;
  }

  copy(): RepositoryView {
    const copy = new RepositoryView(this.call, this.location);
    copy.rewritten = new Set(this.rewritten);
    copy.#editedRefs = new Map(this.#editedRefs);
    copy.#editedEntries = new Map(this.#editedEntries);
    copy.#editedStashes = new Map(this.#editedStashes);
    copy.#head = this.#head;
    copy.#index = this.#index;
    return copy;
  }

  async head(): Promise<Head> {
    this.#head ??= await readHead(this.call, this.location);
    return this.#head;
  }

  async ref(name: string): Promise<string | null> {
    const edited = this.#editedRefs.get(name);
    return edited === undefined ? readRef(this.call, this.location, name) : edited;
  }

  async hasStash(wanted: string): Promise<boolean> {
    const edited = this.#editedStashes.get(wanted);
    return edited ?? (await readStashes(this.call, this.location)).some(({ commit }) => commit === wanted);
  }

  /** The index as it is now. */
  async index(): Promise<Map<string, IndexEntry>> {
    this.#index ??= await readIndex(this.call, this.location);
    return this.#index;
  }

  /** Gives a function from a path to the entry that it will have. */
  async entries(): Promise<(path: string) => IndexEntry> {
    const index = await this.index();
    return (path) => this.#editedEntries.get(path) ?? index.get(path) ?? "";
  }

  /** Takes an edit as made. */
  async assume(edit: Edit): Promise<void> {
    switch (edit.kind) {
      case "index":
        for (const { path, to } of edit.entries) this.#editedEntries.set(path, to);
        return;
      case "commit":
        this.#head = { branch: edit.branch, commit: edit.to };
        if (edit.branch) this.#editedRefs.set(edit.branch, edit.to);
        return;
      case "ref":
        this.#editedRefs.set(edit.name, edit.to);
        return;
      case "stash":
        this.#editedStashes.set(edit.to ?? edit.from ?? "", edit.to !== null);
        return;
      case "switch":
        this.#head = edit.to;
        for (const { path, from } of await differences(this.call, this.location, edit.to.commit, edit.from.commit)) {
          this.rewritten.add(path);
          this.#editedEntries.set(path, from && `H ${from} 0`);
        }
    }
  }

  /** The refs that will have this commit in their history. */
  async refsContaining(commit: string): Promise<string[]> {
    const command = ["for-each-ref", "--format=%(refname)", "--contains", commit];
    const present = linesOf(await readGit(this.call, command, { cwd: this.location.root }));
    const names: string[] = [];
    for (const name of present) {
      const edited = this.#editedRefs.get(name);
      if (edited === undefined || (edited && (await this.isAncestor(commit, edited)))) names.push(name);
    }
    return names;
  }

  async isAncestor(commit: string, later: string): Promise<boolean> {
    const command = ["merge-base", "--is-ancestor", commit, later];
    return (await tryGit(this.call, command, { cwd: this.location.root })).succeeded;
  }

  /** The repository's other working trees, each with its HEAD. */
  async otherWorktrees(): Promise<(Head & { folder: string })[]> {
    const { root } = this.location;
    const listing = await readGit(this.call, ["worktree", "list", "--porcelain"], { cwd: root });
    const worktrees = listing.toString().trim().split("\n\n");
    // A submodule's own working tree is listed under the name of its git folder.
    const isOwn = (folder: string) => [root, this.location.gitDir].includes(realPath(folder));
    return worktrees.flatMap((text) => {
      const field = (name: string) => new RegExp(`^${name} (.*)$`, "m").exec(text)?.[1] ?? null;
      const folder = field("worktree") ?? "";
      return isOwn(folder) ? [] : { folder, branch: field("branch"), commit: field("HEAD") };
    });
  }

  /** Whether any working tree is rebasing this branch. Its HEAD is detached meanwhile, and does not tell. */
  isBeingRebased(branch: string): boolean {
    const { commonDir } = this.location;
    const linked = join(commonDir, "worktrees");
    const gitDirs = [commonDir, ...(existsSync(linked) ? readdirSync(linked).map((name) => join(linked, name)) : [])];
    const files = gitDirs.flatMap((gitDir) => ["merge", "apply"].map((way) => join(gitDir, `rebase-${way}/head-name`)));
    return files.some((file) => existsSync(file) && readFileSync(file, "utf8").trim() === branch);
  }
}
