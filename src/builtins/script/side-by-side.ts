// The items of a `for_each` all run on the same files in a preview. This tells whether their changes fit together.

import { type OverlayRun, pathsOf, withFoldersAround } from "./changes.ts";

export class SideBySideRuns {
  readonly #changed = new Set<string>();
  /** The folders that hold those paths, and those that were made. */
  readonly #folders = new Set<string>();

  get haveChanged(): boolean {
    return this.#folders.size > 0;
  }

  /** Takes in one more run, unless it changes or names something that an earlier one has changed. */
  admit({ changes }: OverlayRun, namedFiles: string[]): boolean {
    // Any number of them may make the same folder.
    const made = changes.filter(({ kind }) => kind === "folder").map(({ path }) => path);
    const changed = changes.filter(({ kind }) => kind !== "folder").flatMap(pathsOf);
    const wasChanged = (path: string) => withFoldersAround(path).some((outer) => this.#changed.has(outer));
    const meetsEarlier = [...made, ...changed, ...namedFiles].some(wasChanged);
    if (meetsEarlier || changed.some((path) => this.#folders.has(path))) return false;
    for (const path of changed) this.#changed.add(path);
    for (const path of [...made, ...changed].flatMap(withFoldersAround)) this.#folders.add(path);
    return true;
  }
}
