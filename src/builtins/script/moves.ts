// An overlay shows a rename as one thing gone and another new. This finds the pairs that are the same thing, so that a
// move is shown, applied and undone as a move.

import { hash } from "node:crypto";
import { basename } from "node:path";
import { contentHash, type Entry, linkTargetOf, withDescendants } from "./entries.ts";

/** What a move keeps and is quick to tell. A copy has a new time, and so is not taken for a move. */
function outline(entry: Entry): string {
  const { type, mode, stats, children } = entry;
  if (children) return `folder ${mode} ${[...children.keys()].join("/")}`;
  return type === "link" ? `link ${linkTargetOf(entry)}` : `${type} ${mode} ${stats.size} ${stats.mtimeNs}`;
}

function addTo<Item>(groups: Map<string, Item[]>, key: string, item: Item): void {
  const group = groups.get(key) ?? [];
  group.push(item);
  groups.set(key, group);
}

export class MoveFinder {
  readonly #signal: AbortSignal;
  /** What is gone and has not been compared with anything yet, by its outline. */
  readonly #byOutline = new Map<string, Entry[]>();
  /** The rest, by its fingerprint, and also by that together with its name. */
  readonly #byFingerprint = new Map<string, Entry[]>();
  readonly #fingerprints = new Map<Entry, string>();
  readonly #parents = new Map<Entry, Entry>();
  /** What has been moved, with all inside it, and the folders that are no longer whole for that. */
  readonly #used = new Set<Entry>();

  /** Each of `gone` has been read with all that is under it. */
  constructor(gone: Entry[], signal: AbortSignal) {
    this.#signal = signal;
    for (const entry of gone.flatMap((top) => [...withDescendants(top)])) {
      addTo(this.#byOutline, outline(entry), entry);
      for (const child of entry.children?.values() ?? []) this.#parents.set(child, entry);
    }
  }

  /** What a new entry was before, if it was moved. Nothing is given twice. */
  async sourceOf(added: Entry): Promise<Entry | undefined> {
    const uncompared = this.#byOutline.get(outline(added));
    // Nothing tells one empty folder from another.
    if (!uncompared || added.children?.size === 0) return undefined;
    for (const entry of uncompared.splice(0)) {
      const fingerprint = await this.#fingerprint(entry);
      addTo(this.#byFingerprint, fingerprint, entry);
      addTo(this.#byFingerprint, `${fingerprint}/${basename(entry.path)}`, entry);
    }
    const fingerprint = await this.#fingerprint(added);
    return this.#take(`${fingerprint}/${basename(added.path)}`) ?? this.#take(fingerprint);
  }

  #take(key: string): Entry | undefined {
    const alike = this.#byFingerprint.get(key) ?? [];
    for (let entry = alike.shift(); entry; entry = alike.shift()) {
      if (this.#used.has(entry)) continue;
      for (const inner of withDescendants(entry)) this.#used.add(inner);
      for (let outer = this.#parents.get(entry); outer; outer = this.#parents.get(outer)) this.#used.add(outer);
      return entry;
    }
    return undefined;
  }

  /** The same for two entries only if all that is in them is. */
  async #fingerprint(entry: Entry): Promise<string> {
    const known = this.#fingerprints.get(entry);
    if (known) return known;
    const parts = [outline(entry)];
    if (entry.type === "file") parts.push(await contentHash(entry, this.#signal));
    for (const child of entry.children?.values() ?? []) parts.push(await this.#fingerprint(child));
    const fingerprint = hash("sha256", JSON.stringify(parts));
    this.#fingerprints.set(entry, fingerprint);
    return fingerprint;
  }
}
