// The one way to turn a user's bytes into text, and text back into the same kind of bytes.
// Plain UTF-8 is decoded here. Anything else goes to the libraries, which are loaded only then.
import { isAscii, isUtf8 } from "node:buffer";
import { BehestError } from "../core/errors.ts";

export interface Encoding {
  name: "utf-8" | "utf-16le" | "utf-16be" | "windows-1252";
  /** Whether the bytes start with a byte-order mark. The decoded text never holds the mark. */
  hasMark: boolean;
}

export interface DecodedText {
  text: string;
  encoding: Encoding;
}

/** The bytes are not text in an encoding that behest reads, or the text does not fit the encoding. */
export class EncodingError extends BehestError {
  constructor(message: string, suggestion = "Save it as UTF-8.") {
    super("validation_error", message, { suggestion });
  }
}

export const UTF_8: Encoding = { name: "utf-8", hasMark: false };

const MARK = "\ufeff";
const SAMPLE_BYTES = 64 * 1024;
/** Like git, behest takes a zero byte this near the start to mean that the bytes are not plain text. */
const BINARY_PROBE_BYTES = 8000;

const loadLibraries = () => import("./encoding-libraries.ts");

const asBuffer = (bytes: Uint8Array) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
const looksBinary = (bytes: Uint8Array) => bytes.subarray(0, BINARY_PROBE_BYTES).includes(0);

function utf8EncodingOf(bytes: Uint8Array): Encoding {
  return { name: "utf-8", hasMark: asBuffer(bytes).toString("utf8", 0, 3) === MARK };
}

/** The text if the bytes are plain UTF-8, and otherwise undefined. */
export function decodeUtf8(bytes: Uint8Array): DecodedText | undefined {
  if (!isUtf8(bytes) || looksBinary(bytes)) return undefined;
  return { text: new TextDecoder().decode(bytes), encoding: utf8EncodingOf(bytes) };
}

/**
 * Reads UTF-8, UTF-16 with a byte-order mark, and Windows-1252. Throws an `EncodingError` that names `source` for
 * binary data, UTF-16 with no mark, damaged text, and text that is recognizably in another encoding.
 */
export async function decodeText(bytes: Uint8Array, source: string): Promise<DecodedText> {
  const plain = decodeUtf8(bytes);
  if (plain) return plain;
  const encoding = await detectEncoding(asBuffer(bytes), source);
  const decode = await decoderFor(encoding, source);
  return { text: decode(asBuffer(bytes)) + decode(), encoding };
}

/**
 * The inverse of `decodeText`, mark included. To append to a file, pass `{ ...encoding, hasMark: false }`.
 * Throws an `EncodingError` if the encoding has no place for one of the characters.
 */
export async function encodeText(text: string, encoding: Encoding, target: string): Promise<Buffer> {
  const marked = encoding.hasMark ? MARK + text : text;
  if (encoding.name === "utf-8") return Buffer.from(marked);
  const { encode, decode } = await loadLibraries();
  const { name } = encoding;
  const fits = (part: string) => decode(encode(part, name), name) === part;
  if (fits(marked)) return encode(marked, name);
  const character = [...new Set(text)].find((candidate) => !fits(candidate));
  throw new EncodingError(`${target} is ${name} text, which cannot hold "${character}".`, "Save it as UTF-8 first.");
}

export interface StreamOptions {
  /** Damaged bytes become U+FFFD and are no error. This suits searching and counting, but never an edit. */
  allowsDamage?: boolean;
  /** Called once, when the encoding is known. For plain ASCII that is at the end. */
  onEncoding?: (encoding: Encoding) => void;
}

/**
 * As `decodeText`, a piece at a time. ASCII reads the same in UTF-8 and Windows-1252, so the encoding is settled by
 * the first block that holds anything else. The error can therefore come after some text has been yielded.
 */
export async function* decodeStream(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  source: string,
  { allowsDamage = false, onEncoding }: StreamOptions = {},
): AsyncGenerator<string> {
  let decoder: Decoder | undefined;
  let isStart = true;
  for await (const block of inBlocks(chunks)) {
    const isBinary = isStart && looksBinary(block);
    if (!decoder && (isBinary || !isAscii(block))) {
      const isPlain = !isBinary && isUtf8(withoutCutCharacter(block));
      const encoding = isPlain ? utf8EncodingOf(block) : await detectEncoding(block, source);
      if (encoding.hasMark && !isStart && encoding.name !== "utf-8") throw damaged(source, UTF_8);
      encoding.hasMark &&= isStart;
      onEncoding?.(encoding);
      decoder = await decoderFor(encoding, source, allowsDamage);
    }
    yield decoder ? decoder(block) : block.toString("latin1");
    isStart = false;
  }
  if (!decoder) onEncoding?.(UTF_8);
  const rest = decoder?.();
  if (rest) yield rest;
}

/** The encoding of a stream, which is read only as far as it takes to know. */
export async function encodingOf(chunks: AsyncIterable<Uint8Array>, source: string): Promise<Encoding> {
  let found: Encoding | undefined;
  const onEncoding = (encoding: Encoding) => {
    found = encoding;
  };
  for await (const _text of decodeStream(chunks, source, { allowsDamage: true, onEncoding })) if (found) break;
  return found ?? UTF_8;
}

/** Takes the next bytes, or none at the end, and gives the text that is complete so far. */
export type Decoder = (bytes?: Buffer) => string;

export async function decoderFor(encoding: Encoding, source: string, allowsDamage = false): Promise<Decoder> {
  if (encoding.name === "windows-1252") {
    const { decode } = await loadLibraries();
    return (bytes) => {
      const text = bytes ? decode(bytes, encoding.name) : "";
      if (allowsDamage || !bytes) return text;
      if (holdsUtf8Line(bytes)) throw new EncodingError(`${source} has lines in UTF-8 and lines in another encoding.`);
      if (text.includes("\ufffd")) throw damaged(source, encoding);
      return text;
    };
  }
  const decoder = new TextDecoder(encoding.name, { fatal: !allowsDamage, ignoreBOM: !encoding.hasMark });
  return (bytes) => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch (error) {
      const isInvalid = (error as NodeJS.ErrnoException).code === "ERR_ENCODING_INVALID_ENCODED_DATA";
      throw isInvalid ? damaged(source, encoding) : error;
    }
  };
}

/** A capital with an accent before a curly quote, as in CAFÉ’S, is also valid UTF-8 by chance, and does not count. */
function holdsUtf8Line(bytes: Buffer): boolean {
  const text = bytes.toString("latin1");
  const likelyUtf8 = /[\xc2\xc3][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2}|(?:[\xc4-\xdf][\x80-\xbf]){2}/g;
  for (let match = likelyUtf8.exec(text); match; match = likelyUtf8.exec(text)) {
    const lineEnd = text.indexOf("\n", match.index) + 1 || text.length;
    if (isUtf8(bytes.subarray(text.lastIndexOf("\n", match.index) + 1, lineEnd))) return true;
    likelyUtf8.lastIndex = lineEnd;
  }
  return false;
}

/** A decoder for a charset that a server or a page names. Node 20's own reads Windows-1252 as Latin-1, which has no €. */
export async function decoderForCharset(charset: string, source: string): Promise<Decoder> {
  const decoder = new TextDecoder(charset);
  if (decoder.encoding === "windows-1252") return decoderFor({ name: "windows-1252", hasMark: false }, source, true);
  return (bytes) => decoder.decode(bytes, { stream: bytes !== undefined });
}

/** What a step says of a file whose encoding was a guess. Unlike UTF-8 and UTF-16, Windows-1252 has no sign of its own. */
export const noticeOfGuess = ({ name }: Encoding, source: string): string | undefined =>
  name === "windows-1252" ? `${source} is not UTF-8, so it was taken to be Windows-1252.` : undefined;

const damaged = (source: string, { name }: Encoding): EncodingError =>
  new EncodingError(`${source} is ${name.toUpperCase()} text with some bytes that are damaged or in another encoding.`);

async function detectEncoding(bytes: Buffer, source: string): Promise<Encoding> {
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) {
    throw new EncodingError(`${source} is not text: it is compressed with gzip.`, "Unpack it first.");
  }
  const { encoding, mimeType, rivals = [] } = (await loadLibraries()).detect(bytes);
  if (rivals.length > 0) {
    throw new EncodingError(
      `${source} is not UTF-8. It could be Windows-1252 or ${rivals.join(" or ")}, whose letters differ.`,
    );
  }
  switch (encoding) {
    case "utf-8":
    case "utf-8-sig":
      return utf8EncodingOf(bytes);
    case "utf-16":
      return { name: bytes[0] === 0xff ? "utf-16le" : "utf-16be", hasMark: true };
    case "cp1252":
      return { name: "windows-1252", hasMark: false };
    case "utf-16-le":
    case "utf-16-be":
      throw new EncodingError(`${source} is UTF-16 with no byte-order mark.`);
    case null:
      if (mimeType && mimeType !== "application/octet-stream") {
        throw new EncodingError(`${source} is not text: it looks like ${mimeType}.`, "Unpack or convert it first.");
      }
      throw new EncodingError(`${source} is not text, or is UTF-16 with no byte-order mark.`);
    default:
      throw new EncodingError(`${source} is not UTF-8, UTF-16 or Windows-1252 text. It may be ${encoding}.`);
  }
}

/** A full block can end in the middle of a UTF-8 character, whose bytes after the first all start with the bits 10. */
function withoutCutCharacter(block: Buffer): Buffer {
  if (block.length < SAMPLE_BYTES) return block;
  let lastStart = block.length - 1;
  while (lastStart > block.length - 4 && (block.readUInt8(lastStart) & 0xc0) === 0x80) lastStart--;
  return block.subarray(0, lastStart);
}

/**
 * Joins small chunks, as a pipe gives them, into blocks that are large enough to tell an encoding by. A block ends
 * after an ASCII byte where it can, so that the first other character is judged whole and with what follows it.
 */
async function* inBlocks(chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): AsyncGenerator<Buffer> {
  let pending: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    pending.push(asBuffer(chunk));
    size += chunk.length;
    if (size < SAMPLE_BYTES) continue;
    const block = pending.length === 1 ? asBuffer(chunk) : Buffer.concat(pending);
    const end = block.findLastIndex((byte) => byte < 0x80) + 1 || block.length;
    yield block.subarray(0, end);
    pending = end < block.length ? [block.subarray(end)] : [];
    size = block.length - end;
  }
  if (size > 0) yield Buffer.concat(pending);
}
