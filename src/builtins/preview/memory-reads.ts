import { constants } from "node:fs";
import { BehestError } from "../../core/errors.ts";
import { realPath } from "../../home/paths.ts";
import type { Guard } from "../../policy/guard.ts";
import { isCredentialFile, isCredentialPath } from "../../secrets/credential-files.ts";
import type { CallWith } from "../builtin.ts";
import type { FileFacts } from "../files/disk.ts";
import { type FileType, requireFile, requireLoadable } from "../files/inspect.ts";
import type { Bytes } from "./bytes.ts";
import { type FileData, type Place, systemError, type Tree } from "./tree.ts";

const CHUNK_BYTES = 256 * 1024;

/** Why a file's content must not be shown. The paths are the names by which a call knows it. */
export function whyHidden({ hidden, source }: FileData, ...paths: string[]): FileData["hidden"] {
  const holdsCredentials = paths.some(isCredentialPath) || (source !== undefined && isCredentialFile(source));
  return holdsCredentials ? "credentials" : hidden;
}

/** The half of a preview's `Disk` that reads. It serves one call, and sees the changes of those before it. */
export class MemoryReads {
  protected readonly tree: Tree;
  readonly #guard: Guard;
  /** Each file whose content the call has read, by the path that it gave. */
  protected readonly filesRead = new Map<string, FileData>();

  constructor(tree: Tree, guard: Guard) {
    this.tree = tree;
    this.#guard = guard;
  }

  stat(path: string): FileFacts {
    return this.#factsOf(this.existing(path, true));
  }

  lstat(path: string): FileFacts {
    return this.#factsOf(this.existing(path, false));
  }

  realPath(path: string): string {
    return this.#guarded(path, this.tree.find(path, { follows: true, depth: "route" })).path;
  }

  readFolder(path: string): { name: string; type: FileType }[] {
    const entries = this.tree.list(this.existing(path, true).node);
    return entries.map(([name, node]) => ({ name, type: node.type as FileType }));
  }

  async checkFile(path: string): Promise<FileFacts> {
    return this.#factsOf(this.fileAt(path).place);
  }

  canRead(path: string): boolean {
    return this.find(path, true).node.file?.bytes.isKnown ?? true;
  }

  async loadBytes(path: string): Promise<Buffer<ArrayBuffer>> {
    const bytes = this.#open(path);
    requireLoadable(path, bytes.size ?? 0);
    return bytes.read() as Buffer<ArrayBuffer>;
  }

  readRange(path: string, start: number, length: number): Buffer {
    return this.#open(path).read(start, length);
  }

  async *chunksOf(_call: CallWith, path: string): AsyncGenerator<Buffer> {
    const bytes = this.#open(path);
    for (let start = 0; ; start += CHUNK_BYTES) {
      const chunk = bytes.read(start, CHUNK_BYTES);
      if (chunk.length === 0) return;
      yield chunk;
    }
  }

  protected find(path: string, follows: boolean): Place {
    return this.#guarded(path, this.tree.find(path, { follows }));
  }

  protected existing(path: string, follows: boolean): Place {
    const place = this.find(path, follows);
    if (place.failure || place.node.type === "missing") throw systemError(place.failure ?? "ENOENT", path);
    return place;
  }

  protected fileAt(path: string): { place: Place; file: FileData } {
    const place = this.existing(path, true);
    requireFile(path, place.node.type as FileType);
    return { place, file: place.node.file as FileData };
  }

  #factsOf({ node }: Place): FileFacts {
    return { type: node.type as FileType, size: node.file?.bytes.size ?? 0, mode: this.tree.modeOf(node) };
  }

  #open(path: string): Bytes {
    const { place, file } = this.fileAt(path);
    this.tree.checkAccess(place.node, constants.R_OK, path);
    this.filesRead.set(path, file);
    return file.bytes;
  }

  /** The guard has judged a path by the links of today. One that an earlier call moves may lead somewhere else. */
  #guarded(path: string, place: Place): Place {
    const leadsElsewhere = place.followedLink && place.path !== realPath(path);
    if (!leadsElsewhere || this.#guard.allows(place.path)) return place;
    throw new BehestError("denied", `${path} will lead outside the allowed folders, through a link.`);
  }
}
