// Two steps that a plan leaves unordered may work on the same file. The preview shows one order, and running them side
// by side could give another. This finds such steps, so that the approved job can make its calls one at a time.

import { dirname } from "node:path";
import type { Step } from "../plan/step.ts";
import { withoutIndexes } from "./step-paths.ts";

/** The items of one `for_each` start in their order, and take turns at a file in that order. So they count as one. */
const withoutOwnIndex = (path: string): string => path.replace(/\[\d+\]$/, "");

function foldersAround(file: string): string[] {
  const folder = dirname(file);
  return folder === file ? [] : [folder, ...foldersAround(folder)];
}

export class FileRaces {
  found = false;
  readonly #definitionOf: (path: string) => Step | undefined;
  /** The latest step to name each file or folder. */
  readonly #latest = new Map<string, string>();
  /** The steps that named something inside each folder. */
  readonly #inside = new Map<string, Set<string>>();
  /** The pairs of steps that are known to be ordered. */
  readonly #ordered = new Set<string>();

  constructor(definitionOf: (path: string) => Step | undefined) {
    this.#definitionOf = definitionOf;
  }

  /** Takes each call in the order of the preview, with the absolute paths that it names. */
  add(path: string, files: string[]): void {
    const step = withoutOwnIndex(path);
    for (const file of files) {
      if (this.found) return;
      const folders = foldersAround(file);
      const earlier = [file, ...folders].flatMap((named) => this.#latest.get(named) ?? []);
      this.found = [...earlier, ...(this.#inside.get(file) ?? [])].some((other) => !this.#follows(step, other));
      this.#latest.set(file, step);
      for (const folder of folders) this.#inside.set(folder, (this.#inside.get(folder) ?? new Set<string>()).add(step));
    }
  }

  /** Whether a step waits for an earlier one, or is that step. */
  #follows(step: string, earlier: string): boolean {
    if (step === earlier || this.#ordered.has(`${step} ${earlier}`)) return true;
    const [parts, earlierParts] = [step.split("/"), earlier.split("/")];
    // They are ordered, or not, by the innermost plan that holds both.
    const depth = parts.findIndex((part, index) => part !== earlierParts[index]);
    const idAt = (path: string[]) => withoutIndexes(path[depth] ?? "");
    const needsOf = (id: string) => this.#definitionOf([...parts.slice(0, depth), id].join("/"))?.needs ?? [];
    const awaited = new Set(needsOf(idAt(parts)));
    // The set grows while it is walked.
    for (const id of awaited) {
      if (id === idAt(earlierParts)) {
        this.#ordered.add(`${step} ${earlier}`);
        return true;
      }
      for (const need of needsOf(id)) awaited.add(need);
    }
    return false;
  }
}
