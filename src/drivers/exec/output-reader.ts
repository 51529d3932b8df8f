import { StringDecoder } from "node:string_decoder";
import type { Call } from "../driver.ts";

/** How much of each stream's end is kept, for `select` and for errors. */
const TAIL_CHARACTERS = 64 * 1024;
/** As in git, output is binary if there is a NUL this near its start. A stray one later must not end the log. */
const SNIFFED_BYTES = 8000;

/** Passes the text of one of a program's streams to the job's log, and keeps its end. */
export class OutputReader {
  readonly #call: Call;
  readonly #stream: "stdout" | "stderr";
  readonly #decoder = new StringDecoder();
  #isBinary: boolean;
  #bytesRead = 0;
  #charactersRead = 0;
  #tail = "";

  constructor(call: Call, stream: "stdout" | "stderr", isBinary = false) {
    this.#call = call;
    this.#stream = stream;
    this.#isBinary = isBinary;
  }

  read(chunk: Buffer): void {
    const sniffed = chunk.subarray(0, Math.max(0, SNIFFED_BYTES - this.#bytesRead));
    this.#bytesRead += chunk.length;
    this.#isBinary ||= this.#stream === "stdout" && sniffed.includes(0);
    if (this.#isBinary) return;
    const text = this.#decoder.write(chunk);
    this.#tail = text.length >= TAIL_CHARACTERS ? text : (this.#tail + text).slice(-TAIL_CHARACTERS);
    this.#charactersRead += text.length;
    this.#call.log(this.#stream, text);
  }

  get tail(): string {
    if (this.#charactersRead === this.#tail.length) return this.#tail;
    // The line that was cut is dropped too. It may start in the middle of a secret, which could then not be masked.
    return this.#tail.replace(/^.{0,4096}/, "[earlier output left out]");
  }
}
