// A file's name is bytes, which need not be UTF-8. behest keeps such a name as text in the way Python does: each stray
// byte becomes a lone surrogate from U+DC80 to U+DCFF. That survives JSON, and gives the same bytes back.
import { isUtf8 } from "node:buffer";

const ESCAPE_BASE = 0xdc00;
const ESCAPED_BYTE = /([\udc80-\udcff])/u;

/** The text for a name or a path that the system gave as bytes. */
export function decodeName(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  let name = "";
  for (let start = 0; start < bytes.length; ) {
    const length = [1, 2, 3, 4].find((count) => isUtf8(bytes.subarray(start, start + count)));
    name += length
      ? bytes.toString("utf8", start, start + length)
      : String.fromCharCode(ESCAPE_BASE + bytes.readUInt8(start));
    start += length ?? 1;
  }
  return name;
}

/** A path in the form to give to `node:fs`: the text itself, or bytes if it is not UTF-8. */
export function osPath(path: string): string | Buffer {
  if (!ESCAPED_BYTE.test(path)) return path;
  const parts = path.split(ESCAPED_BYTE);
  const toBytes = (part: string) =>
    ESCAPED_BYTE.test(part) ? Buffer.of(part.charCodeAt(0) - ESCAPE_BASE) : Buffer.from(part);
  return Buffer.concat(parts.map(toBytes));
}
