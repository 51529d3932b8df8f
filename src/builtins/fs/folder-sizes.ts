import { dirname } from "node:path";
import type { CallWith } from "../builtin.ts";
import { lstatIfThere } from "../files/inspect.ts";
import { walk } from "../files/walk.ts";

interface Total {
  bytes: number;
  /** The files with several names that it has counted. */
  inodes: Set<string>;
  parent?: Total;
}

/**
 * Counts what git ignores as well, since that fills a disk all the same. Like du, it counts hard links to one file once.
 * One walk measures a folder and all those in it, so ask for the outer ones first.
 */
export class FolderSizes {
  readonly #call: CallWith;
  readonly #totals = new Map<string, Total>();

  constructor(call: CallWith) {
    this.#call = call;
  }

  async of(folder: string): Promise<number> {
    return (this.#totals.get(folder) ?? (await this.#measure(folder))).bytes;
  }

  async #measure(folder: string): Promise<Total> {
    const whole: Total = { bytes: 0, inodes: new Set() };
    this.#totals.set(folder, whole);
    for await (const { path, type } of walk(this.#call, folder, { include_ignored: true })) {
      const parent = this.#totals.get(dirname(path));
      if (type === "folder") this.#totals.set(path, { bytes: 0, inodes: new Set(), parent });
      const stats = type === "file" && lstatIfThere(path);
      if (!stats) continue;
      const inode = stats.nlink > 1 && `${stats.dev}:${stats.ino}`;
      for (let total = parent; total && !(inode && total.inodes.has(inode)); total = total.parent) {
        total.bytes += stats.size;
        if (inode) total.inodes.add(inode);
      }
    }
    return whole;
  }
}
