import type { CallWith } from "../builtin.ts";
import { displayPath } from "./inspect.ts";

const NAMES_SHOWN = 5;

/** Gathers the paths that a step leaves out, and gives one notice for each reason. */
export class PassedOver {
  readonly #call: CallWith;
  readonly #paths = new Map<string, string[]>();

  constructor(call: CallWith) {
    this.#call = call;
  }

  /** The reason completes "Passed over …", as in "binary files". */
  add(reason: string, path: string): void {
    const paths = this.#paths.get(reason) ?? [];
    paths.push(path);
    this.#paths.set(reason, paths);
  }

  report(): void {
    for (const [reason, paths] of this.#paths) {
      const shown = paths.slice(0, NAMES_SHOWN).map((path) => displayPath(this.#call, path));
      const more = paths.length > shown.length ? ` and ${paths.length - shown.length} more` : "";
      this.#call.log("notice", `Passed over ${reason}: ${shown.join(", ")}${more}.`);
    }
  }
}
