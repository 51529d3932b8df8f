// Turns an archive's entries into ones that stay inside the folder that they are unpacked to, or refuses the archive.
import { dirname, join } from "node:path";
import { CallFailure } from "../../../core/call-failure.ts";
import type { CallWith } from "../../builtin.ts";
import { defaultMode, PERMISSION_BITS } from "../../files/modes.ts";
import { type NewEntry, TOP } from "../../files/new-tree.ts";
import { PassedOver } from "../../files/passed-over.ts";
import { checkPaths } from "../../undo/access.ts";
import type { ArchiveEntry } from "./source.ts";

const OWNERS_BITS = 0o700;

const partsOf = (path: string): string[] => path.split("/").filter((part) => part !== "" && part !== ".");

/**
 * A link's own folders are real ones, so each `..` at the start of its target goes up by one. After a name, which may
 * be another link, there is no telling where `..` leads.
 */
function staysInside(link: string, target: string): boolean {
  const parts = partsOf(target);
  const stepsUp = parts.lastIndexOf("..") + 1;
  const onlyGoesUpFirst = parts.slice(0, stepsUp).every((part) => part === "..");
  return !target.startsWith("/") && onlyGoesUpFirst && stepsUp < partsOf(link).length;
}

/** As for tar without `-p`, the user's umask counts, and setuid bits are dropped. A folder stays open to its owner. */
function safeMode({ type, mode }: Pick<ArchiveEntry, "type" | "mode">): number {
  if (mode === undefined) return defaultMode(type === "folder" ? type : "file");
  const allowed = mode & PERMISSION_BITS & defaultMode("folder");
  return type === "folder" ? allowed | OWNERS_BITS : allowed;
}

export class SafeEntries {
  readonly #call: CallWith;
  readonly #archive: string;
  readonly #folder: string;
  readonly #passedOver: PassedOver;
  readonly #types = new Map<string, "file" | "folder" | "link">([[TOP, "folder"]]);

  /** `archive` is its name for messages. */
  constructor(call: CallWith, archive: string, folder: string) {
    this.#call = call;
    this.#archive = archive;
    this.#folder = folder;
    this.#passedOver = new PassedOver(call);
  }

  /** How many files and links have been given so far. */
  get files(): number {
    return [...this.#types.values()].filter((type) => type !== "folder").length;
  }

  async *from(entries: AsyncIterable<ArchiveEntry>): AsyncGenerator<NewEntry> {
    for await (const entry of entries) {
      const inner = this.#innerPath(entry.name);
      const path = join(this.#folder, inner);
      const safe = this.#safeEntry(entry, inner, path);
      if (!safe) continue;
      checkPaths(this.#call.session, [this.#call.session.guard.path(path)]);
      yield* this.#foldersUpTo(dirname(inner));
      const isRepeated = this.#claim(inner, safe.type === "hard link" ? "file" : safe.type);
      if (isRepeated && safe.type !== "folder") this.#passedOver.add("all but the last version of", path);
      if (inner !== TOP) yield safe;
    }
    this.#passedOver.report();
  }

  #safeEntry(entry: ArchiveEntry, inner: string, path: string): NewEntry | undefined {
    const { type, target = "", modified } = entry;
    const common = { inner, mode: safeMode(entry), modified };
    switch (type) {
      case "folder":
        return { ...common, type };
      case "file":
        return { ...common, type, content: entry.content() };
      case "link":
        if (staysInside(inner, target)) return { ...common, type, target };
        return void this.#passedOver.add("links that may lead outside the folder", path);
      case "hard link": {
        const original = this.#innerPath(target);
        if (this.#types.get(original) !== "file") throw this.#refusal(`${entry.name} is a hard link to no file in it`);
        // tar writes this for a file that it was given twice.
        return original === inner ? undefined : { ...common, type, target: original };
      }
      case "other":
        return void this.#passedOver.add("pipes and devices, which hold no data", path);
    }
  }

  #innerPath(name: string): string {
    const parts = partsOf(name);
    if (name.startsWith("/") || parts.includes("..")) throw this.#refusal(`${name} would lead outside the folder`);
    if (name.includes("\0")) throw this.#refusal("a name in it has a zero byte");
    return parts.join("/") || TOP;
  }

  /** An archive need not list the folders that its files are in. */
  *#foldersUpTo(folder: string): Generator<NewEntry> {
    const missing: string[] = [];
    for (let inner = folder; !this.#claim(inner, "folder"); inner = dirname(inner)) missing.push(inner);
    for (const inner of missing.reverse()) yield { inner, type: "folder", mode: safeMode({ type: "folder" }) };
  }

  /** Notes a name's type, and says whether the name has come before. This keeps anything from going under a link. */
  #claim(inner: string, type: "file" | "folder" | "link"): boolean {
    const earlier = this.#types.get(inner);
    if (earlier && earlier !== type) throw this.#refusal(`it has ${inner} both as a ${earlier} and as a ${type}`);
    this.#types.set(inner, type);
    return earlier !== undefined;
  }

  #refusal(reason: string): CallFailure {
    return new CallFailure(`${this.#archive} is not safe to unpack: ${reason}.`, {
      suggestion: "Nothing was unpacked. `fs.list-archive` shows what it holds.",
    });
  }
}
