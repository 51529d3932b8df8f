// A repository with an index and a store of objects of its own, in a temporary folder. git can work out a merge there,
// and the real repository gains nothing. Like any read, it starts no program that the repository names.
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { CallFailure } from "../../../core/call-failure.ts";
import { realPath } from "../../../home/paths.ts";
import { protectTilde } from "../../files/inspect.ts";
import { blockFilters } from "../filters.ts";
import { checkRevision, pathOfEntry, recordsOf, toRecords } from "../repository.ts";
import { type GitCaller, type GitOptions, readGit, tryGit } from "../run.ts";
import type { Location } from "../undo/change.ts";
import { linesOf } from "../undo/state.ts";
import { copyIndex } from "../undo/write-index.ts";

/** For each path from the root, the `MODE OBJECT` that it will have. It is empty for a file that will be removed. */
export type Targets = Map<string, string>;

const SUBMODULE_MODE = "160000";
const REFRESH = ["update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"];
const AUTHOR = {
  GIT_AUTHOR_NAME: "behest",
  GIT_AUTHOR_EMAIL: "",
  GIT_COMMITTER_NAME: "behest",
  GIT_COMMITTER_EMAIL: "",
};

export class Scratch {
  readonly call: GitCaller;
  readonly root: string;
  readonly #folder = fs.mkdtempSync(join(tmpdir(), "behest-git-"));
  readonly #settings: string[];
  #refreshed: Promise<unknown> | undefined;

  private constructor(call: GitCaller, root: string, settings: string[]) {
    this.call = call;
    this.root = root;
    this.#settings = settings;
  }

  /** The merge drivers of the repository run only once the call has been approved. */
  static async open(call: GitCaller, location: Location, { isPreview }: { isPreview: boolean }): Promise<Scratch> {
    const { settings, withoutMergeDrivers } = await blockFilters(call, location);
    const scratch = new Scratch(call, location.root, [...settings, ...(isPreview ? withoutMergeDrivers() : [])]);
    try {
      fs.mkdirSync(scratch.#path("objects/info"), { recursive: true });
      fs.writeFileSync(scratch.#path("objects/info/alternates"), join(location.commonDir, "objects"));
      copyIndex(location.indexFile, scratch.#path("index"));
      return scratch;
    } catch (error) {
      scratch.remove();
      throw error;
    }
  }

  remove(): void {
    fs.rmSync(this.#folder, { recursive: true, force: true });
  }

  git(args: string[], options: GitOptions = {}): Promise<Buffer> {
    return readGit(this.call, [...this.#settings, ...args], this.#options(options));
  }

  try(args: string[]) {
    return tryGit(this.call, [...this.#settings, ...args], this.#options({}));
  }

  async list(...args: string[]): Promise<string[]> {
    return recordsOf(await this.git(args));
  }

  /** The commit that a revision stands for, if there is one. */
  async find(revision: string): Promise<string | undefined> {
    const { stdout } = await this.try(["rev-parse", "--quiet", "--verify", `${checkRevision(revision)}^{commit}`]);
    return linesOf(stdout)[0];
  }

  async commitOf(revision: string): Promise<string> {
    const commit = await this.find(revision);
    if (commit) return commit;
    const message = revision === "HEAD" ? "This branch has no commit yet." : `There is no commit ${revision}.`;
    throw new CallFailure(message, { suggestion: "`behest git log` lists the commits." });
  }

  async unresolvedPaths(): Promise<string[]> {
    const entries = await this.list("ls-files", "-z", "--unmerged");
    return [...new Set(entries.map(pathOfEntry))];
  }

  /** Makes comparisons find edits to the files that git was told to assume unchanged, and gives those files. */
  async stopAssumingUnchanged(): Promise<Set<string>> {
    const records = await this.list("ls-files", "-z", "-v", "--stage");
    const entries = records.filter((record) => record.startsWith("h ")).map((record) => record.slice(2));
    if (entries.length > 0) {
      // An entry that is written afresh has neither the mark nor a file's size and time, so the content is compared.
      await this.git(["update-index", "-z", "--index-info"], { input: toRecords(entries) });
      this.#refreshed = undefined;
    }
    return new Set(entries.map(pathOfEntry));
  }

  async emptyTree(): Promise<string> {
    return (await this.git(["hash-object", "-t", "tree", "--stdin"])).toString().trim();
  }

  /** What one of git's comparisons finds to differ, each file as the first side has it. Submodules are left out. */
  async compare(command: "diff-files" | "diff-index" | "diff-tree", ...args: string[]): Promise<Targets> {
    const readsWorkingFiles = command !== "diff-tree" && !args.includes("--cached");
    // Without a refresh, a file that was only touched would count as changed.
    if (readsWorkingFiles) {
      this.#refreshed ??= this.git(REFRESH);
      await this.#refreshed;
    }
    const records = await this.list("--literal-pathspecs", command, "-r", "-z", "--no-renames", ...args);
    const targets: Targets = new Map();
    for (let index = 0; index < records.length; index += 2) {
      const [summary = "", path = ""] = records.slice(index, index + 2);
      const [mode, otherMode, object, , status] = summary.slice(1).split(" ");
      if (![mode, otherMode].includes(SUBMODULE_MODE)) targets.set(path, status === "A" ? "" : `${mode} ${object}`);
    }
    return targets;
  }

  /** A commit of this tree, which exists only here. */
  async commit(tree: string, ...parents: string[]): Promise<string> {
    const options = ["--no-gpg-sign", "-m", "scratch", ...parents.flatMap((parent) => ["-p", parent])];
    return (await this.git(["commit-tree", ...options, `${tree}^{tree}`], { env: AUTHOR })).toString().trim();
  }

  /** Writes the files as a checkout would, line ends included, and gives the folder that they are in. */
  async checkOut(targets: Targets): Promise<string> {
    const entries = [...targets].flatMap(([path, entry]) => (entry ? `${entry}\t${path}` : []));
    // Git LFS would download its files.
    const env = { GIT_INDEX_FILE: this.#path("targets"), GIT_LFS_SKIP_SMUDGE: "1" };
    await this.git(["update-index", "-z", "--index-info"], { env, input: toRecords(entries) });
    await this.git(["checkout-index", "--all", `--prefix=${this.#path("files")}/`], { env });
    return this.#path("files");
  }

  /** A path from the root, as a step gives it. */
  outputPath(path: string): string {
    return protectTilde(relative(realPath(this.call.session.cwd), join(this.root, path)));
  }

  #path(name: string): string {
    return join(this.#folder, name);
  }

  #options(options: GitOptions): GitOptions {
    const env = { GIT_INDEX_FILE: this.#path("index"), GIT_OBJECT_DIRECTORY: this.#path("objects"), ...options.env };
    return { ...options, cwd: this.root, env };
  }
}
