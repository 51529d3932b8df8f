import { execFileSync } from "node:child_process";
import { closeSync, existsSync, lstatSync, openSync, readdirSync, readSync, realpathSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { expandPath } from "../home/paths.ts";
import { findProgram } from "../platform/programs.ts";
import { cached, lazy } from "./cached.ts";

export const SAMPLE_BYTES = 65_536;
const MOST_ENTRIES = 50_000;

export interface FolderEntry {
  path: string;
  type: "file" | "folder" | "link";
  /** 1 for what is directly in the folder. */
  depth: number;
}

function orUndefined<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

/** What the planner can see of the working folder. It looks no further, because the requester may be confined to it. */
export class WorkingFolder {
  constructor(
    readonly cwd: string,
    private readonly env: NodeJS.ProcessEnv,
    private readonly allows: (path: string) => boolean = () => true,
  ) {}

  /** Whether its repository has a branch or tag of that name, here or on a remote. */
  hasRevision(name: string): boolean {
    return this.#refs().some((ref) => ref.replace(/^refs\/(heads|tags|remotes\/[^/]+)\//, "") === name);
  }

  /** Whether one of its repository's authors has this, as whole words, in their name or before the @ of their email. */
  readonly hasAuthor = cached((name) => {
    const escaped = name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    const pattern = `^([^@]*[^[:alnum:]@])?${escaped}[^[:alnum:]]`;
    return this.#git("rev-list", "--all", "--max-count=1", "-i", "-E", `--author=${pattern}`) !== "";
  });

  /** Its repository's authors, each as `name <email>`, who have this text anywhere in that, in any letter case. */
  authorsContaining(text: string): string[] {
    const lines = this.#git("rev-list", "--all", "--format=%an <%ae>", "-i", "-F", `--author=${text}`).split("\n");
    // Git puts a line with the commit's id before each.
    return [...new Set(lines.filter((line) => line.endsWith(">")))];
  }

  kindOf(path: string): "file" | "folder" | undefined {
    const real = this.#inside(path);
    if (real === undefined) return undefined;
    return statSync(real).isDirectory() ? "folder" : "file";
  }

  isWorkingFolder(path: string): boolean {
    return this.#inside(path) === join(this.cwd, ".");
  }

  sizeOf(path: string): number {
    return orUndefined(() => lstatSync(expandPath(path, this.cwd)).size) ?? 0;
  }

  isEmpty({ path, type }: FolderEntry): boolean {
    if (type !== "folder") return this.sizeOf(path) === 0;
    return !orUndefined(() => readdirSync(expandPath(path, this.cwd)).length);
  }

  /** What is under a folder, each folder followed by its contents. Nothing, if there is too much or some is closed. */
  entriesUnder(root: string, mostDepth = Infinity): FolderEntry[] | undefined {
    const entries: FolderEntry[] = [];
    const enter = (folder: string, depth: number): boolean => {
      const real = this.#inside(folder);
      const found = real === undefined ? undefined : orUndefined(() => readdirSync(real, { withFileTypes: true }));
      if (!found || entries.length + found.length > MOST_ENTRIES) return false;
      return found.every((entry) => {
        const path = join(folder, entry.name);
        const type = entry.isDirectory() ? "folder" : entry.isSymbolicLink() ? "link" : "file";
        if (this.allows(expandPath(path, this.cwd))) entries.push({ path, type, depth });
        return type !== "folder" || depth === mostDepth || entry.name === ".git" || enter(path, depth + 1);
      });
    };
    return enter(root, 1) ? entries : undefined;
  }

  /** The path that a bare word stands for: `src` is src, and "the readme" is README.md. */
  resolve(word: string): string | undefined {
    const names = this.#names();
    if (names.includes(word)) return word;
    const isDocument = (name: string) => /^[A-Z]{4,}(\.|$)/.test(name);
    const near = names.filter(
      (name) => (isDocument(name) ? name.split(".")[0] : name)?.toLowerCase() === word.toLowerCase(),
    );
    return near.length === 1 ? near[0] : undefined;
  }

  /** The path with its names as they are stored. An accented letter can be one character or two, which look alike. */
  withStoredAccents(path: string): string {
    if (path.normalize("NFD") === path.normalize("NFC")) return path;
    const stored: string[] = [];
    for (const name of path.split("/")) {
      const spellings = [name, name.normalize("NFD"), name.normalize("NFC")];
      stored.push(spellings.find((spelling) => this.#inside([...stored, spelling].join("/"))) ?? name);
    }
    return stored.join("/");
  }

  /** The start of a file, to see which fields or keys it has. Hidden files are not read, as they may hold credentials. */
  sample(path: string): string | undefined {
    const real = this.#inside(path);
    if (real === undefined) return undefined;
    const isHidden = /[\\/]\./.test(real.slice(this.cwd.length));
    if (isHidden || !statSync(real).isFile()) return undefined;
    return orUndefined(() => {
      const [file, buffer] = [openSync(real, "r"), Buffer.alloc(SAMPLE_BYTES)];
      const length = readSync(file, buffer);
      closeSync(file);
      return buffer.toString("utf8", 0, length);
    });
  }

  readonly #names = lazy(
    () => orUndefined(() => readdirSync(this.cwd).filter((name) => this.allows(join(this.cwd, name)))) ?? [],
  );

  readonly #refs = lazy(() => this.#git("for-each-ref", "--format=%(refname)").split("\n"));

  readonly #seesRepository = lazy(() => {
    const top = this.allows(this.cwd) && this.#run(["rev-parse", "--show-toplevel"]).trim();
    return Boolean(top && this.allows(top));
  });

  #git(...args: string[]): string {
    return this.#seesRepository() ? this.#run(args) : "";
  }

  #run(args: string[]): string {
    const git = findProgram("git", this.env);
    const options = { cwd: this.cwd, env: this.env, stdio: "pipe", maxBuffer: Number.POSITIVE_INFINITY } as const;
    return String((git && orUndefined(() => execFileSync(git, args, options))) ?? "");
  }

  /** The path with its links resolved, if it exists inside the working folder and may be seen. */
  readonly #inside = cached((path): string | undefined => {
    const full = expandPath(path, this.cwd);
    if (!this.allows(full) || !existsSync(full)) return undefined;
    const inner = relative(realpathSync.native(this.cwd), realpathSync.native(full));
    return /^\.\.([\\/]|$)/.test(inner) ? undefined : join(this.cwd, inner);
  });
}
