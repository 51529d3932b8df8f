import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { Script } from "node:vm";
import { writeAtomically } from "../home/atomic-write.ts";

/** Where each chunk's entry is in the file, and the length of its code. An entry is the name, and the code twice. */
type Index = Record<string, [start: number, length: number]>;

/** The start of the file, as JSON padded with spaces. */
interface Header {
  key: string;
  index: Index;
}

const HEADER_BYTES = 16 * 1024;
const WRAPPER_START = "(function (exports, require, module, __filename, __dirname) {";
const WRAPPER_END = "\n})";

let sharedBuffer = Buffer.allocUnsafe(1024 * 1024);

/** A buffer that is good until the next call. Touching new memory would cost more than the reading that fills it. */
function borrowBuffer(length: number): Buffer {
  if (length > sharedBuffer.length) sharedBuffer = Buffer.allocUnsafe(length);
  return sharedBuffer.subarray(0, length);
}

/** A chunk's source as a function. It is wrapped while it is bytes, as V8 would copy a joined string once more. */
function readSource(filename: string): string {
  const descriptor = openSync(filename, "r");
  const { size } = fstatSync(descriptor);
  const source = borrowBuffer(WRAPPER_START.length + size + WRAPPER_END.length);
  source.write(WRAPPER_START);
  readSync(descriptor, source, WRAPPER_START.length, size, 0);
  source.write(WRAPPER_END, WRAPPER_START.length + size);
  closeSync(descriptor);
  return source.toString();
}

/** The file holds code, so it is used only if nobody else could have written it. */
function isPrivate(descriptor: number): boolean {
  const { uid, mode } = fstatSync(descriptor);
  return uid === process.getuid?.() && (mode & 0o077) === 0;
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
      const header: Header = JSON.parse(this.#read(0, HEADER_BYTES).toString());
      if (header.key === key) this.#index = { ...header.index };
    } catch {
      // Missing or damaged: `save` replaces it.
    }
  }

  compile(name: string, filename: string): Script {
    const source = readSource(filename);
    const cachedData = this.#codeOf(name);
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
    const entries = [...new Set([...Object.keys(this.#index), ...this.#scripts.keys()])].flatMap((name) => {
      const code = this.#scripts.get(name)?.createCachedData() ?? this.#codeOf(name);
      if (!code) return [];
      const entry = Buffer.concat([Buffer.from(name), code, code]);
      index[name] = [end, code.length];
      end += entry.length;
      return entry;
    });
    const header = Buffer.alloc(HEADER_BYTES, " ");
    header.write(JSON.stringify({ key: this.key, index } satisfies Header));
    return Buffer.concat([header, ...entries]);
  }

  /**
   * A chunk's cached code, unless it is missing or damaged. V8 trusts cached code, and crashes or misbehaves on a single
   * changed byte. Comparing two copies finds that in less time than Node takes to load a module for checksums.
   */
  #codeOf(name: string): Buffer | undefined {
    const place = this.#index[name];
    if (!place) return undefined;
    try {
      const [start, length] = place;
      const entry = this.#read(start, name.length + 2 * length);
      const code = entry.subarray(name.length, name.length + length);
      const copy = entry.subarray(name.length + length);
      const isIntact = entry.toString("utf8", 0, name.length) === name && code.equals(copy);
      return isIntact ? code : undefined;
    } catch {
      // The index is damaged, or the disk cannot read that part.
      return undefined;
    }
  }

  #read(start: number, length: number): Buffer {
    const buffer = borrowBuffer(length);
    return buffer.subarray(0, readSync(this.#descriptor, buffer, 0, length, start));
  }
}
