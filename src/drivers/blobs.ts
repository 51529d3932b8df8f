import { isUtf8 } from "node:buffer";
import { hash } from "node:crypto";
import { closeSync, existsSync, openSync, promises, readFileSync, readSync, statSync } from "node:fs";
import { Readable } from "node:stream";
import { type BlobRef, isBlob } from "../core/blob.ts";
import { BehestError } from "../core/errors.ts";
import { type Fields, mapParts, own, toJson, type Value } from "../core/value.ts";
import type { Home } from "../home/home.ts";
import type { Parser } from "../plan/capability.ts";
import { holdsMark } from "../secrets/marks.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { BlobFile } from "./blob-file.ts";
import {
  holdsRows,
  inChunks,
  jsonOfRows,
  PACKED,
  PACKED_LOAD_BYTES,
  pack,
  unpack,
  unpackRows,
} from "./packed-value.ts";
import { loadParser, PARSERS, parseAs } from "./parse-output.ts";

/** Anything larger goes to a file. */
export const INLINE_BYTES = 1024 * 1024;
/** Anything larger can be streamed to a step, but not read by an expression. */
export const LOAD_BYTES = 64 * 1024 * 1024;

/** Takes an output as it comes. Writing is synchronous, so a fast writer cannot fill the memory. */
export interface Spool {
  write(chunk: Uint8Array): void;
  finish(parser: Parser): Promise<Value>;
  discard(): void;
}

export interface KeepOptions {
  /** A value whose text is longer than this becomes a blob. */
  inlineCharacters?: number;
  /** Whether to wait until the blob is on the disk. */
  flush?: boolean;
}

const decode = (bytes: Uint8Array, parser: string): string =>
  new TextDecoder("utf-8", { ignoreBOM: parser === "verbatim" }).decode(bytes);

/** Large and binary outputs: files in the home, with secrets masked, named by their SHA-256. */
export class Blobs {
  readonly #home: Home;
  readonly #secrets: Secrets;

  constructor(home: Home, secrets: Secrets) {
    this.#home = home;
    this.#secrets = secrets;
  }

  /** A file with the content, and marks in place of secrets. To pass the content on, use `read`. */
  path(blob: BlobRef): string {
    if (blob.parse !== PACKED) return this.#file(blob);
    // Only behest reads a packed table. All others are given its JSON.
    const rows = this.#packedRows(blob);
    const json = rows ? inChunks(jsonOfRows(rows)) : [toJson(unpack(this.#bytes(blob)))];
    return this.#file(this.store(json, "json"));
  }

  /** The rows of a packed table of any size, or nothing for another blob. Going through them again reads them again. */
  rows(blob: BlobRef): Iterable<Fields> | undefined {
    return blob.parse === PACKED ? this.#packedRows(blob) : undefined;
  }

  #packedRows(blob: BlobRef): Iterable<Fields> | undefined {
    const [start] = this.#chunks(blob);
    return start && holdsRows(start) ? { [Symbol.iterator]: () => unpackRows(this.#chunks(blob)) } : undefined;
  }

  #file(blob: BlobRef): string {
    const file = this.#home.file("blobs", blob.$blob);
    if (existsSync(file)) return file;
    throw new BehestError("resource_not_found", `The stored output ${blob.$blob.slice(0, 12)} is gone.`, {
      suggestion: "It may have been pruned. Run the plan again from the start.",
    });
  }

  /** The exact bytes. */
  read(blob: BlobRef): Readable {
    const chunks = this.#restored(this.path(blob));
    async function* bytes() {
      for await (const chunk of chunks) yield Buffer.from(chunk, "latin1");
    }
    return Readable.from(bytes(), { objectMode: false });
  }

  /** Reads it through once, so that a secret that cannot be restored fails before anything is sent. */
  async measure(blob: BlobRef): Promise<number> {
    let bytes = 0;
    for await (const chunk of this.#restored(this.path(blob))) bytes += chunk.length;
    return bytes;
  }

  load(blob: BlobRef): Value {
    if (blob.parse === PACKED && blob.bytes <= PACKED_LOAD_BYTES) return unpack(this.#bytes(blob));
    const parse = own(PARSERS, blob.parse);
    const bytes = parse && statSync(this.#file(blob)).size <= LOAD_BYTES ? this.#bytes(blob) : undefined;
    if (parse && bytes && isUtf8(bytes)) return this.#parse(bytes, blob.parse, parse);
    const why = bytes || blob.parse === "binary" ? "binary" : `over the ${LOAD_BYTES / 2 ** 20} MiB that can be loaded`;
    throw new BehestError("validation_error", `An output of ${blob.bytes} bytes is ${why}, so it cannot be a value.`, {
      suggestion:
        "Pass it whole to a step that streams it, such as data.write, fs.write, a program's stdin or a request's body.",
    });
  }

  /** A value with every blob in it loaded. */
  loadAll(value: Value): Value {
    return isBlob(value) ? this.load(value) : mapParts(value, (part) => this.loadAll(part));
  }

  /** The value itself, or a blob of it if it is large. */
  keep(value: Value, { inlineCharacters = INLINE_BYTES, flush = true }: KeepOptions = {}): Value {
    if (typeof value === "string")
      return value.length > inlineCharacters ? this.store([value], "verbatim", flush) : value;
    const large = typeof value === "object" && pack(value, inlineCharacters);
    return large ? this.store(large.chunks, large.parse, flush) : value;
  }

  /** Writes text that comes in chunks into a new blob. */
  store(chunks: Iterable<string>, parse: string, flush = true): BlobRef {
    const file = this.#create();
    try {
      for (const chunk of chunks) file.write(Buffer.from(chunk));
      return file.close(parse, flush);
    } finally {
      file.discard();
    }
  }

  /** As `store`, for text that takes time to come. */
  async storeStream(chunks: AsyncIterable<string>, parse: string): Promise<BlobRef> {
    const file = this.#create();
    try {
      for await (const chunk of chunks) file.write(Buffer.from(chunk));
      return file.close(parse);
    } finally {
      file.discard();
    }
  }

  /** Reads a stream to its end, and gives the parsed value or a blob. */
  async collect(stream: AsyncIterable<Uint8Array | string>, parser: Parser = "text"): Promise<Value> {
    const spool = this.spool();
    try {
      for await (const chunk of stream) spool.write(typeof chunk === "string" ? Buffer.from(chunk) : chunk);
      return await spool.finish(parser);
    } finally {
      spool.discard();
    }
  }

  spool(): Spool {
    const chunks: Uint8Array[] = [];
    let size = 0;
    let file: BlobFile | undefined;
    const spill = () => {
      file ??= this.#create();
      for (const chunk of chunks.splice(0)) file.write(chunk);
      return file;
    };
    return {
      write(chunk) {
        chunks.push(chunk);
        size += chunk.length;
        if (size > INLINE_BYTES) spill();
      },
      finish: async (parser) => {
        if (parser === "binary") return spill().close(parser);
        const parse = await loadParser(parser);
        if (file) {
          const blob = file.close(parser);
          // `load` is synchronous, so what needs a parser that loads on demand is kept as JSON.
          if (parser in PARSERS || size > LOAD_BYTES) return blob;
          return this.keep(this.#parse(this.#bytes(blob), parser, parse));
        }
        const bytes = Buffer.concat(chunks);
        return isUtf8(bytes) ? this.#parse(bytes, parser, parse) : spill().close("binary");
      },
      discard: () => file?.discard(),
    };
  }

  #parse(bytes: Uint8Array, parser: string, parse: (output: string) => Value): Value {
    return parseAs(parser, parse, decode(bytes, parser), (text) => this.#secrets.redact(text));
  }

  /** As Latin-1, through one buffer: with one for each chunk, tens of megabytes would wait for the collector. */
  async *#restored(path: string): AsyncGenerator<string> {
    const unmask = this.#secrets.unmaskBytes();
    const buffer = Buffer.allocUnsafe(64 * 1024);
    const file = await promises.open(path);
    try {
      for (let read = await file.read(buffer); read.bytesRead > 0; read = await file.read(buffer)) {
        yield unmask(buffer.toString("latin1", 0, read.bytesRead));
      }
      yield unmask();
    } finally {
      await file.close();
    }
  }

  /** As `#bytes`, a part at a time. */
  *#chunks(blob: BlobRef): Generator<Buffer> {
    if (blob.bytes <= INLINE_BYTES) return yield this.#bytes(blob);
    const unmask = this.#secrets.unmaskBytes();
    const buffer = Buffer.allocUnsafe(64 * 1024);
    const file = openSync(this.#file(blob), "r");
    try {
      for (let length = readSync(file, buffer); length > 0; length = readSync(file, buffer)) {
        yield Buffer.from(unmask(buffer.toString("latin1", 0, length)), "latin1");
      }
      yield Buffer.from(unmask(), "latin1");
    } finally {
      closeSync(file);
    }
  }

  #bytes(blob: BlobRef): Buffer {
    const stored = readFileSync(this.#file(blob));
    // A small blob may not have been flushed, so its content is checked against its name.
    if (stored.length <= INLINE_BYTES && hash("sha256", stored) !== blob.$blob) {
      throw new BehestError("resource_not_found", `The stored output ${blob.$blob.slice(0, 12)} is damaged.`, {
        suggestion: "A power cut can do that. Run the plan again from the start.",
      });
    }
    if (!holdsMark(stored)) return stored;
    const unmask = this.#secrets.unmaskBytes();
    return Buffer.from(unmask(stored.toString("latin1")) + unmask(), "latin1");
  }

  #create(): BlobFile {
    return new BlobFile(this.#home.file("blobs"), this.#secrets.maskBytes());
  }
}
