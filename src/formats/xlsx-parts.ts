// A workbook is a zip of XML parts. This reads one part at a time, as it is unpacked, so that no part is in memory whole.

import { SaxesParser } from "saxes";
import { type Entry, fromBufferPromise, type ZipFile } from "yauzl";
import { decodeStream } from "../home/encoding.ts";
import { refusal } from "./csv-rows.ts";

/** A sheet with more XML than this has more cells than a step can hold. */
const MOST_PART_BYTES = 400e6;
/** Real sheets unpack to some ten times their size. */
const MOST_GROWTH = 200;
const SMALL_PART_BYTES = 10e6;
const MOST_PARTS = 20_000;
/** How the old .xls format starts, and also a workbook that has a password. */
const COMPOUND_FILE = "d0cf11e0";

export type Attributes = Record<string, string | undefined>;

/** Names come without their prefixes, which differ from one program to another. */
export interface PartReader {
  open?(name: string, attributes: Attributes): void;
  /** `text` is that of an element with no others inside it. */
  close?(name: string, text: string): void;
  /** The rest of the part is not needed. */
  isDone?(): boolean;
}

const withoutPrefix = (name: string): string => name.slice(name.indexOf(":") + 1);

export const notAWorkbook = () =>
  refusal("It is damaged, or is not an .xlsx workbook", "Save it again as .xlsx, or set `format` to what it holds.");

const mostBytesFrom = (packedBytes: number): number =>
  Math.min(MOST_PART_BYTES, Math.max(SMALL_PART_BYTES, packedBytes * MOST_GROWTH));

const tooLarge = (size: string) =>
  refusal(
    `It unpacks to ${size}, which is too large for a workbook of this size`,
    "If it is a real sheet, save it as CSV, which `data.query` reads at any size.",
  );

export class Parts {
  readonly #zip: ZipFile;
  readonly #entries = new Map<string, Entry>();

  /** Many parts that are each small enough can still be too much together. */
  #bytesLeft: number;

  private constructor(zip: ZipFile) {
    this.#zip = zip;
    this.#bytesLeft = 3 * mostBytesFrom(zip.fileSize);
  }

  static async open(bytes: Buffer): Promise<Parts> {
    if (bytes.toString("hex", 0, 4) === COMPOUND_FILE) {
      throw refusal("It has a password, or is in the old .xls format", "Save it as .xlsx, with no password.");
    }
    try {
      const parts = new Parts(await fromBufferPromise(bytes));
      if (parts.#zip.entryCount > MOST_PARTS) throw notAWorkbook();
      for await (const entry of parts.#zip.eachEntry()) parts.#entries.set(entry.fileName.toLowerCase(), entry);
      return parts;
    } catch {
      throw notAWorkbook();
    }
  }

  async read(path: string, { open, close, isDone }: PartReader): Promise<void> {
    const entry = this.#entries.get(path.toLowerCase());
    if (!entry) throw notAWorkbook();
    // The zip reader stops as soon as a part gives more bytes than it has declared.
    const { compressedSize, uncompressedSize } = entry;
    if (uncompressedSize > mostBytesFrom(compressedSize)) throw tooLarge(`${Math.round(uncompressedSize / 1e6)} MB`);
    const parser = new SaxesParser({ xmlns: false, fileName: path });
    let text = "";
    const addText = (more: string) => {
      text += more;
    };
    parser.on("text", addText);
    parser.on("cdata", addText);
    parser.on("opentag", ({ name, attributes }) => {
      text = "";
      open?.(withoutPrefix(name), attributes);
    });
    parser.on("closetag", ({ name }) => close?.(withoutPrefix(name), text));
    for await (const piece of decodeStream(await this.#zip.openReadStreamPromise(entry), path)) {
      this.#bytesLeft -= piece.length;
      if (this.#bytesLeft < 0) throw tooLarge("many large parts");
      parser.write(piece);
      if (isDone?.()) return;
    }
    parser.close();
  }
}
