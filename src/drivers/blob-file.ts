import { createHash } from "node:crypto";
import { closeSync, fstatSync, fsyncSync, mkdirSync, openSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { BlobRef } from "../core/blob.ts";
import { CallFailure, StorageFailure } from "../core/call-failure.ts";
import { messageOf } from "../core/errors.ts";
import { FileDraft } from "../home/atomic-write.ts";
import type { ChunkFilter } from "../secrets/replacer.ts";

/** So that output with no end does not fill the disk. */
const MAX_BYTES = 16 * 2 ** 30;

/** A blob being written. It gets its name only when it is whole. */
export class BlobFile {
  readonly #folder: string;
  readonly #draft: FileDraft;
  readonly #mask: ChunkFilter;
  readonly #hash = createHash("sha256");
  #descriptor: number | undefined;
  #bytes = 0;

  constructor(folder: string, mask: ChunkFilter) {
    this.#folder = folder;
    this.#draft = new FileDraft(join(folder, "blob"));
    this.#mask = mask;
    this.#attempt(() => {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      this.#descriptor = openSync(this.#draft.path, "wx", 0o600);
    });
  }

  write(chunk: Uint8Array): void {
    this.#bytes += chunk.length;
    if (this.#bytes > MAX_BYTES) {
      throw new CallFailure(`The output is over ${MAX_BYTES / 2 ** 30} GiB, which is more than behest stores.`, {
        suggestion: "Have the program write it to a file of its own.",
        outcomeUnknown: true,
      });
    }
    this.#append(this.#mask(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length).toString("latin1")));
  }

  /** Without `flush` it is much faster, but a power cut can leave the file damaged. */
  close(parse: string, flush = true): BlobRef {
    this.#append(this.#mask());
    const name = this.#hash.digest("hex");
    this.#attempt(() => {
      const descriptor = this.#descriptor as number;
      const target = join(this.#folder, name);
      if (flush) fsyncSync(descriptor);
      // The same content may be safely on the disk already. A new date keeps a prune from taking it.
      const isStored = !flush && statSync(target, { throwIfNoEntry: false })?.size === fstatSync(descriptor).size;
      if (isStored) utimesSync(target, new Date(), new Date());
      else this.#draft.commit(target);
    });
    this.discard();
    return { $blob: name, bytes: this.#bytes, parse };
  }

  discard(): void {
    if (this.#descriptor === undefined) return;
    closeSync(this.#descriptor);
    this.#descriptor = undefined;
    this.#draft.discard();
  }

  #append(bytes: string): void {
    this.#hash.update(bytes, "latin1");
    this.#attempt(() => writeFileSync(this.#descriptor as number, bytes, "latin1"));
  }

  #attempt(write: () => void): void {
    try {
      write();
    } catch (error) {
      this.discard();
      const isFull = ["ENOSPC", "EDQUOT"].includes((error as NodeJS.ErrnoException).code ?? "");
      throw new StorageFailure(
        `Cannot store the output in ${this.#folder}: ${isFull ? "the disk is full" : messageOf(error)}.`,
        {
          suggestion: "Make room, for example with `behest jobs prune`, and resume the job.",
          outcomeUnknown: true,
        },
      );
    }
  }
}
