import type { Content } from "../files/content.ts";
import { readRange } from "../files/read-text.ts";

/** Bytes in memory, or the whole of a file on the real disk. */
type Piece = Buffer | { path: string; length: number };

/** Small additions are joined, so that thousands of them do not make thousands of pieces. */
const JOINED_BYTES = 16 * 1024;
const MAX_HELD_BYTES = 256e6;

/** Thrown for a read of content that the preview does not have. */
export class UnknownContent extends Error {}

/** A file's content in a preview. It never changes, and what is on the real disk is read only when it is asked for. */
export class Bytes {
  static readonly EMPTY = new Bytes(0, []);

  /** Undefined if even that will be known only when the job runs. */
  readonly size: number | undefined;
  readonly #pieces: Piece[] | undefined;

  private constructor(size: number | undefined, pieces?: Piece[]) {
    this.size = size;
    this.#pieces = pieces;
  }

  static of = (buffer: Buffer) => new Bytes(buffer.length, [buffer]);
  static onDisk = (path: string, size: number) => new Bytes(size, [{ path, length: size }]);
  static unknown = (size?: number) => new Bytes(size);

  get isKnown(): boolean {
    return this.#pieces !== undefined;
  }

  followedBy(added: Buffer): Bytes {
    if (!this.#pieces) throw new UnknownContent();
    const size = (this.size as number) + added.length;
    const last = this.#pieces.at(-1);
    const canJoin = Buffer.isBuffer(last) && last.length < JOINED_BYTES;
    return new Bytes(size, canJoin ? this.#pieces.with(-1, Buffer.concat([last, added])) : [...this.#pieces, added]);
  }

  /** Fewer than `length` bytes if it ends sooner. */
  read(start = 0, length = Number.POSITIVE_INFINITY): Buffer {
    if (!this.#pieces) throw new UnknownContent();
    const parts: Buffer[] = [];
    let offset = 0;
    for (const piece of this.#pieces) {
      const from = Math.max(0, start - offset);
      const to = Math.min(piece.length, start + length - offset);
      offset += piece.length;
      if (from >= to) continue;
      parts.push(Buffer.isBuffer(piece) ? piece.subarray(from, to) : readRange(piece.path, from, to - from));
    }
    return parts.length === 1 ? (parts[0] as Buffer) : Buffer.concat(parts);
  }
}

/** Bounds the content that one preview holds in memory. Past the bound, it keeps only each file's size. */
export class MemoryBudget {
  #room = MAX_HELD_BYTES;

  async collect(content: Content): Promise<Bytes> {
    const chunks: Uint8Array[] = [];
    let size = 0;
    try {
      for await (const piece of content) {
        const chunk = typeof piece === "string" ? Buffer.from(piece) : piece;
        size += chunk.length;
        if (size <= this.#room) chunks.push(chunk);
      }
    } catch (error) {
      if (error instanceof UnknownContent) return Bytes.unknown();
      throw error;
    }
    return this.#take(size) ? Bytes.of(Buffer.concat(chunks)) : Bytes.unknown(size);
  }

  extend(bytes: Bytes, added: Buffer): Bytes {
    return this.#take(added.length) ? bytes.followedBy(added) : Bytes.unknown((bytes.size as number) + added.length);
  }

  #take(size: number): boolean {
    if (size > this.#room) return false;
    this.#room -= size;
    return true;
  }
}
