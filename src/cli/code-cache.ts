import { constants, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { Script } from "node:vm";
import zlib from "node:zlib";
import { writeAtomically } from "../home/atomic-write.ts";

/** Where each chunk's code is in the file, and its checksum. */
type Index = Record<string, [start: number, length: number, checksum: number]>;

/** The start of the file, as JSON padded with spaces. */
interface Header {
  key: string;
  index: Index;
}

const HEADER_BYTES = 16 * 1024;

/** The file holds code, so it is used only if nobody else could have written it. */
function isPrivate(descriptor: number): boolean {
  const { uid, mode } = fstatSync(descriptor);
  return uid === process.getuid?.() && (mode & 0o077) === 0;
}

/**
 * V8 trusts cached code, and crashes or misbehaves on a single changed byte. The chunk's name is part of the checksum,
 * so that one chunk's code is never taken for another's.
 */
function checksumOf(name: string, code: Buffer): number {
  if (zlib.crc32) return zlib.crc32(code, zlib.crc32(name));
  // Before Node 20.15 the only way to a CRC-32 is the end of a gzip stream.
  const gzipped = zlib.gzipSync(Buffer.concat([Buffer.from(name), code]), { level: 0 });
  return gzipped.readUInt32LE(gzipped.length - 8);
}

/**
 * What V8 compiled in earlier commands, chunk by chunk, in one file. Compiling is a large part of a short command.
 * Whatever is wrong with the file only costs that time.
 */
export class CodeCache {
  readonly #scripts = new Map<string, Script>();
  #index: Index = {};
  #descriptor = -1;
  #isComplete = true;

  /** `key` must change with any chunk, since V8 compares only the length of a source. */
  constructor(
    readonly file: string,
    readonly key: string,
  ) {
    try {
      // Without O_NONBLOCK, a named pipe in the file's place would hang every command.
      this.#descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
      if (!isPrivate(this.#descriptor)) return;
      const header: Header = JSON.parse(this.#read(0, HEADER_BYTES).toString("latin1"));
      if (header.key === key) this.#index = { ...header.index };
    } catch {
      // Missing or damaged: `save` replaces it.
    }
  }

  compile(name: string, filename: string): Script {
    const cachedData = this.#codeOf(name);
    const source = `(function (exports, require, module, __filename, __dirname) {${readFileSync(filename, "utf8")}\n})`;
    const script = new Script(source, { filename, cachedData });
    if (!cachedData || script.cachedDataRejected) this.#isComplete = false;
    this.#scripts.set(name, script);
    return script;
  }

  /** After a command that needed a new chunk, keeps every function that has been compiled so far. */
  save(): void {
    if (this.#isComplete) return;
    try {
      writeAtomically(this.file, this.#contents());
    } catch {
      // There is no home yet, or no room in it.
    }
  }

  #contents(): Buffer {
    const index: Index = {};
    let end = HEADER_BYTES;
    const parts = [...new Set([...Object.keys(this.#index), ...this.#scripts.keys()])].flatMap((name) => {
      const code = this.#scripts.get(name)?.createCachedData() ?? this.#codeOf(name);
      if (!code) return [];
      index[name] = [end, code.length, checksumOf(name, code)];
      end += code.length;
      return code;
    });
    const header = Buffer.alloc(HEADER_BYTES, " ");
    header.write(JSON.stringify({ key: this.key, index } satisfies Header));
    return Buffer.concat([header, ...parts]);
  }

  /** A chunk's cached code, unless it is missing or damaged. */
  #codeOf(name: string): Buffer | undefined {
    const entry = this.#index[name];
    if (!entry) return undefined;
    try {
      const [start, length, checksum] = entry;
      const code = this.#read(start, length);
      return checksumOf(name, code) === checksum ? code : undefined;
    } catch {
      // The entry itself is damaged, or the disk cannot read that part.
      return undefined;
    }
  }

  #read(start: number, length: number): Buffer {
    const buffer = Buffer.allocUnsafe(length);
    return buffer.subarray(0, readSync(this.#descriptor, buffer, 0, length, start));
  }
}
