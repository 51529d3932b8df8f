// What the readers of each archive format share: the entries that they give, and the limits that they keep.
import { CallFailure } from "../../../core/call-failure.ts";
import { messageOf } from "../../../core/errors.ts";
import { countOf, showSize } from "../../../plan/preview-wording.ts";
import type { CallWith } from "../../builtin.ts";
import { diskOf } from "../../files/disk.ts";
import { displayPath, type FileType } from "../../files/inspect.ts";

/** An entry as the archive gives it. Nothing in it has been checked. */
export interface ArchiveEntry {
  name: string;
  type: FileType | "hard link";
  /** A lone gzip file does not say. */
  size?: number;
  mode?: number;
  modified?: Date;
  /** What a link points to. */
  target?: string;
  /** It can be read once, and only before the next entry is asked for. */
  content(): AsyncIterable<Buffer>;
}

/** Text and logs shrink to a tenth, and seldom to a hundredth. A bomb shrinks to a thousandth. */
const MAX_GROWTH = 200;
const ALWAYS_ALLOWED_BYTES = 256e6;
const MAX_ENTRIES = 500_000;
const CHUNK_BYTES = 256 * 1024;

/** An archive file, which is read through the call's `Disk`, so that a preview can read it too. */
export class ArchiveSource {
  readonly #call: CallWith;
  readonly #path: string;
  readonly #maxBytes: number;
  /** What was read last. A zip is read in many small pieces that follow one another. */
  #window: { start: number; bytes: Buffer } = { start: 0, bytes: Buffer.alloc(0) };
  readonly name: string;

  constructor(
    call: CallWith<{ max_size?: number }>,
    path: string,
    readonly size: number,
  ) {
    this.#call = call;
    this.#path = path;
    this.#maxBytes = call.args.max_size ?? Math.max(ALWAYS_ALLOWED_BYTES, size * MAX_GROWTH);
    this.name = displayPath(call, path);
  }

  read(start: number, length: number): Buffer {
    const offset = start - this.#window.start;
    const { bytes } = this.#window;
    if (offset >= 0 && offset + length <= bytes.length) return bytes.subarray(offset, offset + length);
    this.#window = { start, bytes: diskOf(this.#call).readRange(this.#path, start, Math.max(length, CHUNK_BYTES)) };
    return this.#window.bytes.subarray(0, length);
  }

  *chunks(start = 0, end = this.size): Generator<Buffer> {
    for (let at = start; at < end; at += CHUNK_BYTES) {
      this.#call.signal.throwIfAborted();
      yield this.read(at, Math.min(CHUNK_BYTES, end - at));
    }
  }

  /** Refuses an archive that is now known to hold at least this many bytes. */
  checkSize(bytes: number): void {
    if (bytes <= this.#maxBytes) return;
    const sizes = `${showSize(this.size)} and unpacks to more than ${showSize(this.#maxBytes)}`;
    throw new CallFailure(`${this.name} is ${sizes}, which is past the limit.`, {
      suggestion: "It may be made to fill the disk. If you trust it, set `max_size` to what it may take.",
    });
  }

  checkCount(entries: number): void {
    if (entries <= MAX_ENTRIES) return;
    throw this.unsupported(`has more than ${countOf(MAX_ENTRIES, "entry", "entries")}`);
  }

  /** `problem` follows the archive's name in a sentence. */
  unsupported(problem: string): CallFailure {
    return new CallFailure(`${this.name} ${problem}.`, {
      suggestion: "behest reads zip, tar, tar.gz and gz. For anything else, run `tar`, `unzip` or `7z` in a script.",
    });
  }

  /** Passes on what a library reads, and tells its errors as damage to the archive. */
  async *checked<T>(items: AsyncIterable<T>): AsyncGenerator<T> {
    try {
      yield* items;
    } catch (error) {
      this.#call.signal.throwIfAborted();
      if (error instanceof CallFailure || (error as NodeJS.ErrnoException).syscall) throw error;
      throw new CallFailure(`${this.name} is damaged or cut short (${messageOf(error)}).`, {
        suggestion: "Download or copy it again.",
      });
    }
  }
}
