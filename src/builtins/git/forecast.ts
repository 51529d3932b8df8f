// Tells which files a job's `git.add` and `git.commit` calls would take in, after the calls that come before them.
import { basename, join, relative } from "node:path";
import type { Fields } from "../../core/value.ts";
import type { Session } from "../../drivers/session.ts";
import { expandPath, isInside, realLocation, realPath } from "../../home/paths.ts";
import type { Capability } from "../../plan/capability.ts";
import type { CallForecast, FileChange } from "../../plan/preview.ts";
import { bundledId, makesUnknownChanges, REWRITES } from "../preview/unknown-changes.ts";
import { listPaths, recordsOf, toRecords } from "./repository.ts";
import { callerFor, type GitCaller, tryGit } from "./run.ts";
import {
  type GitSnapshot,
  type Intake,
  pathAndFolders,
  readUncommitted,
  restoredOnDisk,
  snapshotOf,
  type Uncommitted,
} from "./uncommitted.ts";
import type { IndexEntry, Location } from "./undo/change.ts";
import { FETCH_STAYS, PUSH_IS_FINAL, partOf } from "./undo/note.ts";
import { locate, operationInProgress, parseEntry, readIndex } from "./undo/state.ts";

/** Where a file is, and whether it differs between those places. */
interface FileState {
  isInHead: boolean;
  isInIndex: boolean;
  isOnDisk: boolean;
  isStaged: boolean;
  isUnstaged: boolean;
  /** The disk has it as HEAD does, so staging it leaves nothing to commit. */
  isAsInHead?: boolean;
}

/** The repository as it is before the job changes anything. */
interface OpenRepository {
  location: Location;
  uncommitted: Uncommitted;
  index: Map<string, IndexEntry>;
}

/** A path from the root, and what a call takes in of it. */
type Taken = [path: string, change: FileChange["change"]];

const changeBetween = (isBefore: boolean, isAfter: boolean) => (!isBefore ? "added" : isAfter ? "modified" : "deleted");

const unlisted = (reason: string) => ({ uncertain: `Its files cannot be listed, because ${reason}.` });

export class GitForecast {
  readonly #caller: GitCaller;
  readonly #intake: Intake = { paths: [], tracked: false, staged: false };
  /** By path from the root. A file that is clean or ignored is left out until a call changes it. */
  readonly #files = new Map<string, FileState>();
  /** For each path, the keys of `#files` that are at it or under it. */
  readonly #under = new Map<string, string[]>();
  /** The changes of earlier calls that `#files` does not reflect yet. */
  #fileChanges: FileChange[] = [];
  /** Why the files of the calls from here on cannot be told. */
  #whyUnknown: string | undefined;
  #repository: Promise<OpenRepository> | undefined;

  constructor(session: Session) {
    this.#caller = callerFor(session, "git.status");
  }

  /**
   * Call it for every pending call, in the order in which they will run. `changes` are the files that the call itself
   * would change, where they are known. Where it cannot be sure, it lists nothing and says why.
   */
  async forecast(capability: Capability, args: Fields, changes?: FileChange[]): Promise<CallForecast> {
    const id = bundledId(capability);
    if (id === "git.push") return { irreversible: PUSH_IS_FINAL };
    if (id === "git.fetch") return { irreversible: FETCH_STAYS };
    if (REWRITES.includes(id)) return this.#rewrite(id, args);
    // A repository that cannot be read is for the call itself to complain of.
    if (id === "git.add" || id === "git.commit") {
      return this.#takeIn(id, args).catch(() => unlisted("git cannot read the repository now"));
    }

    for (const change of changes ?? []) this.#fileChanges.push(change);
    if (makesUnknownChanges(capability, args)) this.noteUnknownChanges();
    return {};
  }

  noteUnknownChanges(): void {
    this.#whyUnknown ??= "an earlier step may change them first";
  }

  /** What the calls so far would take in, as it stood when they were forecast. */
  async snapshot(): Promise<GitSnapshot | undefined> {
    const repository = await this.#repository?.catch(() => undefined);
    return repository && snapshotOf(repository.location, repository.uncommitted, this.#intake);
  }

  async #open(): Promise<OpenRepository> {
    const location = await locate(this.#caller, this.#caller.session.cwd);
    const [uncommitted, index] = await Promise.all([
      readUncommitted(this.#caller, location),
      readIndex(this.#caller, location),
    ]);
    const restored = await restoredOnDisk(this.#caller, location, uncommitted);
    for (const { path, code } of uncommitted.rows) {
      const known = this.#files.get(path);
      // A file whose removal is staged has a second row if it is still on the disk.
      if (known) {
        Object.assign(known, { isOnDisk: true, isUnstaged: true });
        continue;
      }
      const isNew = code === "??" || parseEntry(index.get(path) ?? "").some(({ isIntent }) => isIntent);
      this.#track(path, {
        isInHead: code.startsWith("D") || !(isNew || code.startsWith("A")),
        isInIndex: !isNew && !code.startsWith("D"),
        isOnDisk: code !== "D." && !code.endsWith("D"),
        isStaged: code !== "??" && !code.startsWith("."),
        isUnstaged: !code.endsWith("."),
        isAsInHead: restored.has(path),
      });
    }
    return { location, uncommitted, index };
  }

  #track(path: string, state: FileState): FileState {
    this.#files.set(path, state);
    for (const holder of pathAndFolders(path)) {
      const paths = this.#under.get(holder) ?? [];
      paths.push(path);
      this.#under.set(holder, paths);
    }
    return state;
  }

  async #takeIn(id: "git.add" | "git.commit", args: Fields): Promise<CallForecast> {
    this.#repository ??= this.#open();
    const { location, index } = await this.#repository;
    await this.#applyFileChanges(location, index);
    let taken: Taken[];
    if (id === "git.add") {
      const paths = (args.paths as string[]).map((path) => this.#fromRoot(location, path));
      for (const path of paths) this.#intake.paths.push(path);
      taken = this.#stage(paths.flatMap((path) => this.#under.get(path) ?? []));
    } else {
      this.#intake.staged = true;
      this.#intake.tracked ||= Boolean(args.all);
      if (args.all)
        this.#stage([...this.#files].flatMap(([path, file]) => (file.isInIndex || index.has(path) ? path : [])));
      taken = this.#commit();
    }

    const operation = operationInProgress(location);
    if (operation) return { ...partOf(operation), ...unlisted(`${operation} is in progress`) };
    if (this.#whyUnknown) return unlisted(this.#whyUnknown);
    const cwd = realPath(this.#caller.session.cwd);
    const includes = taken
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([path, change]) => ({ path: relative(cwd, join(location.root, path)), change }));
    return id === "git.commit" && includes.length === 0
      ? { includes, problem: "There is nothing to commit." }
      : { includes };
  }

  /** Its own code has found its files. An edit to a further one before the approval must not be swept away unseen. */
  async #rewrite(id: string, args: Fields): Promise<CallForecast> {
    this.#whyUnknown ??= "an earlier git step changes them first";
    if (id !== "git.stash" && id !== "git.restore") return {};
    this.#repository ??= this.#open();
    const { location } = await this.#repository;
    const named = id === "git.stash" ? ["."] : (args.paths as string[]).map((path) => this.#fromRoot(location, path));
    this.#intake.staged ||= id === "git.stash" || Boolean(args.staged);
    if (args.include_untracked) this.#intake.paths.push(".");
    else this.#intake.trackedUnder = [...(this.#intake.trackedUnder ?? []), ...named];
    if (!args.staged) return {};
    const under = new Set(named.flatMap((path) => this.#under.get(path) ?? []));
    const staged = [...under].filter((path) => this.#files.get(path)?.isStaged);
    return args.source || args.worktree
      ? {}
      : { summary: `Unstage ${listPaths(staged) || "nothing"}, and keep the changes` };
  }

  #fromRoot({ root }: Location, path: string): string {
    const cwd = realPath(this.#caller.session.cwd);
    return relative(root, realLocation(expandPath(path, cwd))) || ".";
  }

  #stage(paths: string[]): Taken[] {
    return paths.flatMap((path) => {
      const file = this.#files.get(path);
      if (!file?.isUnstaged) return [];
      const { isInHead, isInIndex, isOnDisk } = file;
      Object.assign(file, {
        isInIndex: isOnDisk,
        isUnstaged: false,
        isStaged: (isInHead || isOnDisk) && !file.isAsInHead,
      });
      return isInIndex || isOnDisk ? [[path, changeBetween(isInIndex, isOnDisk)]] : [];
    });
  }

  #commit(): Taken[] {
    return [...this.#files].flatMap(([path, file]) => {
      if (!file.isStaged) return [];
      const change = changeBetween(file.isInHead, file.isInIndex);
      Object.assign(file, { isInHead: file.isInIndex, isStaged: false, isAsInHead: false });
      return [[path, change]];
    });
  }

  async #applyFileChanges(location: Location, index: Map<string, IndexEntry>): Promise<void> {
    const isOnDisk = new Map<string, boolean>();
    for (const { path, change, to, files } of this.#fileChanges) {
      const paths = [path, ...(to ? [to] : [])].map((each) => this.#fromRoot(location, each));
      for (const [position, fromRoot] of paths.entries()) {
        if (!isInside(location.root, join(location.root, fromRoot))) continue;
        // git can only be asked about the rules that it has now, and a folder's change does not name its files.
        if (basename(fromRoot) === ".gitignore") this.#whyUnknown ??= "an earlier step changes what git ignores";
        if (files) this.#whyUnknown ??= "an earlier step changes a whole folder";
        const isRemoved = change === "deleted" || (change === "moved" && position === 0);
        if (files === undefined) isOnDisk.set(fromRoot, !isRemoved);
      }
    }
    this.#fileChanges = [];
    if (isOnDisk.size === 0) return;

    // Each path starts with ./ so that git reads no colon in it as the start of a pattern.
    const input = toRecords([...isOnDisk.keys()].map((path) => `./${path}`));
    const { stdout } = await tryGit(this.#caller, ["check-ignore", "-z", "--stdin"], { cwd: location.root, input });
    const ignored = new Set(recordsOf(stdout));
    for (const [path, exists] of isOnDisk) {
      if (ignored.has(`./${path}`)) continue;
      const isTracked = index.has(path);
      const clean = {
        isInHead: isTracked,
        isInIndex: isTracked,
        isOnDisk: isTracked,
        isStaged: false,
        isUnstaged: false,
      };
      Object.assign(this.#files.get(path) ?? this.#track(path, clean), {
        isOnDisk: exists,
        isUnstaged: true,
        isAsInHead: false,
      });
    }
  }
}
