// The changes of ../files/changes.ts, made to a tree in memory. Each is noted in the form that a preview shows.
import { constants } from "node:fs";
import { dirname, join } from "node:path";
import type { FileChange } from "../../plan/preview.ts";
import type { Guard } from "../../policy/guard.ts";
import type { CallWith } from "../builtin.ts";
import type { Content } from "../files/content.ts";
import type { Disk } from "../files/disk.ts";
import { displayPath, type FileType } from "../files/inspect.ts";
import { PERMISSION_BITS, showMode } from "../files/modes.ts";
import { type NewEntry, planMerge } from "../files/new-tree.ts";
import { pace } from "../files/pace.ts";
import type { Link } from "../files/recorded.ts";
import { alreadyThere, checkLinkOnto, checkMoveOnto, folderInTheWay, uncopyable } from "../files/refusals.ts";
import { Bytes, type MemoryBudget, UnknownContent } from "./bytes.ts";
import { nodesOf } from "./memory-entries.ts";
import { MemoryReads, whyHidden } from "./memory-reads.ts";
import { type FileData, type Node, type Place, systemError, type Tree } from "./tree.ts";

type OverwritingCall = CallWith<{ overwrite?: boolean }>;
export type Edit = (bytes: Buffer) => Promise<Content | undefined>;

/** A change to one file or folder. Its paths are absolute, with their links followed. */
export interface NotedChange extends Omit<FileChange, "diff"> {
  /** NaN if it will be known only when the job runs. */
  bytes?: number;
  /** For a file that gets new content. `edit` or `added` is what made that from the old. */
  content?: { file: FileData; before: Bytes; after: Bytes; edit?: Edit; added?: Buffer };
  /** The size of what is lost unless undo keeps a copy. */
  lostBytes?: number;
}

/** `mode` is for a file that is new. */
type HowMade = { hidden?: FileData["hidden"]; mode?: number; edit?: Edit; added?: Buffer; keepsOld?: boolean };

/** A preview's `Disk` for one call. */
export class MemoryDisk extends MemoryReads implements Disk {
  readonly changes: NotedChange[] = [];
  /** Whether the call changes files that can be told only when the job runs. */
  hasUnknownChanges = false;
  readonly #budget: MemoryBudget;

  constructor(tree: Tree, guard: Guard, budget: MemoryBudget) {
    super(tree, guard);
    this.#budget = budget;
  }

  async writeFile(call: OverwritingCall, path: string, content: () => Content) {
    const place = this.#placeToWrite(call, path);
    const bytes = await this.#budget.collect(content());
    // What is made from a credential file is one too.
    const hidden = [...this.filesRead].map(([name, file]) => whyHidden(file, name)).find(Boolean);
    this.#setContent(place, path, bytes, { hidden });
    return { path: displayPath(call, path), size: bytes.size ?? 0 };
  }

  async produceFile(call: OverwritingCall, path: string) {
    this.#setContent(this.#placeToWrite(call, path), path, Bytes.unknown());
    return { path: displayPath(call, path), size: 0 };
  }

  async editFile(_call: CallWith, path: string, edit: Edit): Promise<void> {
    const { place, file } = this.fileAt(path);
    if (!file.bytes.isKnown) return this.#setContent(place, path, Bytes.unknown());
    const content = await edit(await this.loadBytes(path));
    if (!content) return;
    this.tree.checkWritable(place);
    this.#setContent(place, path, await this.#budget.collect(content), { edit });
  }

  async appendToFile(_call: CallWith, path: string, addition: (size: number) => Promise<Buffer>): Promise<number> {
    const place = this.#isTaken(path) ? this.fileAt(path).place : this.#freePlace(path);
    const before = place.node.file?.bytes ?? Bytes.EMPTY;
    this.tree.checkAccess(place.node, constants.W_OK, path);
    const added = before.isKnown ? await addition(before.size as number) : undefined;
    const isUnchanged = place.node.file && added?.length === 0;
    const after = added ? this.#budget.extend(before, added) : Bytes.unknown();
    if (!isUnchanged) this.#setContent(place, path, after, { added, keepsOld: true });
    return after.size ?? 0;
  }

  async makeFolder(_call: CallWith, path: string): Promise<void> {
    const place = this.find(path, true);
    if (place.failure) throw systemError(place.failure, path);
    if (place.node.type === "folder") return;
    if (place.node.type !== "missing") throw systemError("EEXIST", path);
    // It keeps its origin, so that whatever appears there before the approval is noticed.
    this.tree.put(place, { ...place.node, type: "folder" });
    this.changes.push({ path: place.path, change: "added", files: 0, bytes: 0 });
  }

  async copyPath(call: OverwritingCall, from: string, to: string): Promise<void> {
    const source = this.existing(from, true);
    if (source.node.type !== "folder") {
      const { file } = this.fileAt(from);
      const place = this.#placeToWrite(call, to);
      this.tree.checkAccess(source.node, constants.R_OK, from);
      const mode = this.#modeOfCopy(source.node);
      return this.#setContent(place, to, file.bytes, { hidden: whyHidden(file, from, source.path), mode });
    }
    if (this.#isTaken(to)) throw folderInTheWay(to);
    const place = this.#freePlace(to);
    const copy = await this.#copyOf(source.node, source.path, call.signal);
    this.tree.put(place, copy);
    this.changes.push({ path: place.path, change: "added", ...(await this.#sizeOf(copy, call)) });
  }

  async movePath(call: OverwritingCall, from: string, to: string): Promise<void> {
    const source = this.existing(from, false);
    const target = this.#isTaken(to) ? this.find(to, false) : this.#freePlace(to);
    const [moved, old] = [source.node, target.node];
    const isSameFile = this.tree.isSameFile(moved, old);
    if (old.type !== "missing") {
      const options = { isSameFile, overwrite: call.args.overwrite };
      checkMoveOnto({ path: from, type: moved.type as FileType }, { path: to, type: old.type }, options);
    }
    const size = await this.#sizeOf(moved, call);
    this.tree.checkWritable(target);
    this.tree.put(source, { type: "missing" });
    this.tree.put(target, moved);
    this.changes.push({ path: source.path, change: "moved", to: target.path, ...size });
    if (old.type === "missing" || isSameFile) return;

    const replacement = replacementOf(target, moved, to, from, source.path);
    this.changes.push({ path: target.path, change: "modified", ...size, ...replacement });
  }

  async deletePath(call: CallWith, path: string, recursive: boolean): Promise<void> {
    const place = this.existing(path, false);
    const mustBeEmpty = place.node.type === "folder" && !recursive;
    if (mustBeEmpty && this.tree.list(place.node).length > 0) throw systemError("ENOTEMPTY", path);
    const size = await this.#sizeOf(place.node, call);
    if (size.files) this.tree.checkAccess(place.node, constants.W_OK, path);
    this.tree.put(place, { type: "missing" });
    this.changes.push({ path: place.path, change: "deleted", ...size, lostBytes: size.bytes });
  }

  async setMode(_call: CallWith, path: string, mode: number): Promise<boolean> {
    const { node, path: realPath } = this.existing(path, true);
    const before = this.tree.modeOf(node);
    if (before === mode) return false;
    this.tree.setMode(node, mode, path);
    const modes = { from: showMode(before), to: showMode(mode) };
    this.changes.push({ path: realPath, change: "modified", mode: modes, ...(node.type === "folder" && { files: 0 }) });
    return true;
  }

  async makeLink(call: OverwritingCall, path: string, { target, hard }: Link): Promise<void> {
    const source = hard ? this.fileAt(target) : undefined;
    const place = this.#isTaken(path) ? this.find(path, false) : this.#freePlace(path);
    const old = place.node;
    if (old.type !== "missing") {
      const isSameFile = source !== undefined && source.file === old.file;
      checkLinkOnto({ path, type: old.type }, { isSameFile, overwrite: call.args.overwrite });
    }
    if (source) source.file.hidden = whyHidden(source.file, target, source.place.path);
    this.tree.put(place, source ? { ...source.place.node } : { type: "link", linkTarget: target });
    this.changes.push({
      path: place.path,
      change: old.type === "missing" ? "added" : "modified",
      link: source ? displayPath(call, source.place.path) : target,
      bytes: sizeOfFile(source?.file),
      lostBytes: sizeOfFile(old.file),
    });
  }

  async addTree(call: OverwritingCall, folder: string, entries: AsyncIterable<NewEntry>): Promise<void> {
    if (!this.#isTaken(folder)) this.#freePlace(folder);
    const nodes = await nodesOf(entries, this.#budget).catch((error) => {
      if (!(error instanceof UnknownContent)) throw error;
      this.hasUnknownChanges = true;
      return new Map<string, Node>();
    });
    const isFolderByName = new Map([...nodes].map(([inner, { type }]) => [inner, type === "folder"]));
    const typeAt = (path: string) => (this.#isTaken(path) ? this.lstat(path).type : undefined);
    for (const { inner, replaces } of planMerge({ folder, isFolderByName, typeAt, overwrite: call.args.overwrite })) {
      const place = this.find(join(folder, inner), false);
      const node = nodes.get(inner) as Node;
      this.tree.put(place, node);
      this.changes.push({
        path: place.path,
        change: replaces ? "modified" : "added",
        link: node.linkTarget,
        ...(await this.#sizeOf(node, call)),
        ...replacementOf(place, node),
      });
    }
  }

  #isTaken(path: string): boolean {
    const { node, failure } = this.find(path, false);
    return !failure && node.type !== "missing";
  }

  /** The place for something new. It throws as the making of its folders would. */
  #freePlace(path: string): Place {
    const place = this.find(path, false);
    if (place.failure) {
      const folder = this.find(dirname(path), true);
      throw systemError(folder.failure ?? "EEXIST", dirname(path));
    }
    this.tree.checkWritable(place);
    return place;
  }

  #placeToWrite(call: OverwritingCall, path: string): Place {
    if (!this.#isTaken(path)) return this.#freePlace(path);
    if (!call.args.overwrite) throw alreadyThere(path);
    const { place } = this.fileAt(path);
    this.tree.checkWritable(place);
    return place;
  }

  /** Gives a file, and so all its hard links, new content. `path` is the name by which the call knows it. */
  #setContent(place: Place, path: string, after: Bytes, { hidden, edit, added, keepsOld, mode }: HowMade = {}): void {
    const isNew = !place.node.file;
    const file = place.node.file ?? { bytes: Bytes.EMPTY, mode };
    const before = file.bytes;
    if (isNew) this.tree.put(place, { type: "file", file });
    const lostBytes = keepsOld ? 0 : sizeOfFile(file);
    file.hidden = whyHidden(file, path, place.path) ?? hidden;
    file.bytes = after;
    const content = { file, before, after, edit, added };
    this.changes.push({
      path: place.path,
      change: isNew ? "added" : "modified",
      bytes: sizeOfFile(file),
      content,
      lostBytes,
    });
  }

  async #copyOf(folder: Node, path: string, signal: AbortSignal): Promise<Node> {
    await pace(signal);
    const children = new Map<string, Node>();
    for (const [name, node] of this.tree.list(folder)) {
      const { type, linkTarget, file } = node;
      if (type === "other") throw uncopyable(join(path, name));
      if (file) this.tree.checkAccess(node, constants.R_OK, join(path, name));
      const isFolder = type === "folder";
      children.set(
        name,
        isFolder
          ? await this.#copyOf(node, join(path, name), signal)
          : { type, linkTarget, file: file && { ...file, mode: this.#modeOfCopy(node) } },
      );
    }
    return { type: "folder", children, mode: this.#modeOfCopy(folder) };
  }

  #modeOfCopy(node: Node): number {
    return this.tree.modeOf(node) & PERMISSION_BITS;
  }

  async #sizeOf(node: Node, { signal }: CallWith): Promise<Pick<NotedChange, "bytes" | "files">> {
    return node.type === "folder" ? this.tree.measure(node, signal) : { bytes: sizeOfFile(node.file) };
  }
}

/** What is lost when a node takes the place of another, and what a diff compares. `names` are further paths of either. */
function replacementOf(place: Place, { file }: Node, ...names: string[]): Pick<NotedChange, "lostBytes" | "content"> {
  const old = place.node.file;
  if (!old || !file) return { lostBytes: sizeOfFile(old) };
  const hidden = whyHidden(old, place.path, ...names) ?? whyHidden(file);
  const content = { file: { bytes: file.bytes, hidden }, before: old.bytes, after: file.bytes };
  return { lostBytes: sizeOfFile(old), content };
}

const sizeOfFile = (file: FileData | undefined): number => (file ? (file.bytes.size ?? Number.NaN) : 0);
