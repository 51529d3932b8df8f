import { dirname } from "node:path";

function* foldersAbove(path: string): Generator<string> {
  for (let folder = dirname(path); folder !== "/"; folder = dirname(folder)) yield folder;
}

/** Absolute paths, each standing for all that is under it. */
export class PathSet {
  readonly #paths = new Set<string>();
  readonly #folders = new Set<string>();

  add(paths: string[]): void {
    for (const path of paths) {
      this.#paths.add(path);
      for (const folder of foldersAbove(path)) this.#folders.add(folder);
    }
  }

  /** Whether the path is one of them, or lies under one. */
  covers(path: string): boolean {
    return this.#paths.size > 0 && [path, ...foldersAbove(path)].some((one) => this.#paths.has(one));
  }

  /** Whether any of these paths is covered, or holds one of the set's. */
  overlaps(paths: string[]): boolean {
    return paths.some((path) => this.#folders.has(path) || this.covers(path));
  }
}
