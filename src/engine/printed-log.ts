import type { LogStream } from "../plan/job.ts";

/** How many characters go into the log as they are printed. */
const HEAD_CHARACTERS = 192 * 1024;
/** How many of each stream's last characters are added when the attempt ends. */
const TAIL_CHARACTERS = 64 * 1024;
const MOST_NOTICES = 100;
const NOTICE_CHARACTERS = 4096;

interface Chunk {
  stream: LogStream;
  text: string;
}

/** Moves a cut back by one if it would split a character that takes two UTF-16 units. */
const betweenCharacters = (text: string, at: number): number =>
  (text.codePointAt(at - 1) ?? 0) > 0xffff ? at - 1 : at;

/** Where to end a text that may keep `room` characters: after a whole line if there is one. */
const endOfHead = (text: string, room: number): number =>
  text.slice(0, room).lastIndexOf("\n") + 1 || betweenCharacters(text, room);

/** Where to start a text that must lose `excess` characters: at a whole line if there is one. */
function startOfTail(text: string, excess: number): number {
  const nextLine = text.indexOf("\n", excess - 1) + 1;
  return nextLine > 0 && nextLine < text.length ? nextLine : betweenCharacters(text, excess);
}

/**
 * Bounds what one attempt adds to the job's log. It keeps the start, which shows what the program set out to do, and
 * the end, which usually says why it failed. Each stream has its own end, so a flood on one cannot push out the other's.
 */
export class PrintedLog {
  readonly #record: (stream: LogStream, text: string) => void;
  readonly #notices = new Set<string>();
  /** What came after the head, in order. */
  readonly #tail = new Set<Chunk>();
  readonly #tailLengths = new Map<LogStream, number>();
  #headRoom = HEAD_CHARACTERS;
  #leftOut = 0;
  #isClosed = false;

  constructor(record: (stream: LogStream, text: string) => void) {
    this.#record = record;
  }

  write(stream: LogStream, text: string): void {
    if (this.#isClosed) return;
    if (stream === "notice") this.#addNotice(text);
    else if (text.length <= this.#headRoom) {
      this.#headRoom -= text.length;
      this.#record(stream, text);
    } else {
      const cut = endOfHead(text, this.#headRoom);
      this.#headRoom = 0;
      if (cut > 0) this.#record(stream, text.slice(0, cut));
      this.#addToTail({ stream, text: text.slice(cut) });
    }
  }

  /** Records the end. A call that was given up on may go on printing, and that is dropped. */
  close(): void {
    this.#isClosed = true;
    if (this.#leftOut > 0) this.#record("note", `${this.#leftOut} characters are left out here. The end follows.\n`);
    for (const { stream, text } of this.#tail) this.#record(stream, text);
  }

  /** Notices are part of the result, so they have a bound of their own and never compete with what is printed. */
  #addNotice(text: string): void {
    if (this.#notices.size > MOST_NOTICES || this.#notices.has(text)) return;
    this.#notices.add(text);
    const cut = betweenCharacters(text, NOTICE_CHARACTERS);
    const shown = text.length > cut ? `${text.slice(0, cut)}…` : text;
    const isOneTooMany = this.#notices.size > MOST_NOTICES;
    this.#record("notice", isOneTooMany ? `The step gave more notices than the ${MOST_NOTICES} that are kept.` : shown);
  }

  #addToTail(added: Chunk): void {
    const { stream } = added;
    const wasWhole = this.#leftOut === 0;
    let length = (this.#tailLengths.get(stream) ?? 0) + added.text.length;
    this.#tail.add(added);
    for (const chunk of this.#tail) {
      const excess = length - TAIL_CHARACTERS;
      if (excess <= 0) break;
      if (chunk.stream !== stream) continue;
      const dropped = excess >= chunk.text.length ? chunk.text.length : startOfTail(chunk.text, excess);
      chunk.text = chunk.text.slice(dropped);
      length -= dropped;
      this.#leftOut += dropped;
      if (chunk.text !== "") break;
      this.#tail.delete(chunk);
    }
    this.#tailLengths.set(stream, length);
    // Someone who is watching the job would otherwise take the silence for a hang.
    if (wasWhole && this.#leftOut > 0) {
      this.#record("note", "The log keeps only the start and the end of what this step prints. Its output is whole.\n");
    }
  }
}
