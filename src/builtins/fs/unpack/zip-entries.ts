import { isUtf8 } from "node:buffer";
import { constants } from "node:fs";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { inflateRawSync } from "node:zlib";
import { buf as crc32 } from "crc-32";
import {
  type Entry,
  fromRandomAccessReaderPromise,
  getFileNameLowLevel,
  RandomAccessReader,
  type ZipFile,
} from "yauzl";
import { decodeName } from "../../../home/file-names.ts";
import { MODE_BITS } from "../../files/modes.ts";
import type { ArchiveEntry, ArchiveSource } from "./source.ts";

/** The systems whose zips keep a Unix mode, and on which a backslash is a part of a name. */
const UNIX_SYSTEMS = [3, 19];
const MAX_LINK_BYTES = 4096;
const SMALL_ENTRY_BYTES = 1e6;

class SourceReader extends RandomAccessReader {
  constructor(readonly source: ArchiveSource) {
    super();
  }

  override _readStreamForRange(start: number, end: number): Readable {
    return Readable.from(this.source.chunks(start, end), { objectMode: false });
  }

  override read(into: Buffer, offset: number, length: number, position: number, done: (error: Error | null) => void) {
    const read = async () => {
      const copied = this.source.read(position, length).copy(into, offset);
      if (copied < length) throw new Error("it ends too soon");
    };
    read().then(() => done(null), done);
  }
}

const isFromUnix = (entry: Entry) => UNIX_SYSTEMS.includes(entry.versionMadeBy >> 8);

/** Many programs write UTF-8 and do not say so. Other bytes are in the old character set of DOS. */
function nameOf(entry: Entry): string {
  const { generalPurposeBitFlag, fileNameRaw, extraFields } = entry;
  if (isFromUnix(entry)) return decodeName(fileNameRaw);
  if (isUtf8(fileNameRaw)) return fileNameRaw.toString().replaceAll("\\", "/");
  return getFileNameLowLevel(generalPurposeBitFlag, fileNameRaw, extraFields, false);
}

/** Never more bytes than the entry says. Setting up the library's streams takes far longer than reading a small entry. */
async function chunksOf(source: ArchiveSource, zip: ZipFile, entry: Entry): Promise<AsyncIterable<Buffer> | Buffer[]> {
  const { compressedSize, uncompressedSize, compressionMethod } = entry;
  const isSmall = Math.max(compressedSize, uncompressedSize) <= SMALL_ENTRY_BYTES;
  if (!isSmall) return zip.openReadStreamPromise(entry);
  const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
  const stored = source.read(fileDataStart, compressedSize);
  return [
    compressionMethod === 0 || compressedSize === 0
      ? stored
      : inflateRawSync(stored, { maxOutputLength: uncompressedSize || 1 }),
  ];
}

async function* contentOf(source: ArchiveSource, zip: ZipFile, entry: Entry): AsyncGenerator<Buffer> {
  if (entry.isEncrypted()) throw source.unsupported("is locked with a password");
  if (!entry.canDecodeFileData()) throw source.unsupported("is compressed by another method than deflate");
  let checksum = 0;
  for await (const chunk of await chunksOf(source, zip, entry)) {
    checksum = crc32(chunk, checksum);
    yield chunk;
  }
  if (checksum >>> 0 !== entry.crc32) throw new Error(`${nameOf(entry)} has the wrong checksum`);
}

export async function* zipEntries(source: ArchiveSource): AsyncGenerator<ArchiveEntry> {
  const options = { decodeStrings: false, autoClose: false };
  const zip = await fromRandomAccessReaderPromise(new SourceReader(source), source.size, options);
  source.checkCount(zip.entryCount);
  const entries: Entry[] = [];
  for await (const entry of zip.eachEntry()) entries.push(entry);
  const totalBytes = entries.reduce((sum, { uncompressedSize }) => sum + uncompressedSize, 0);

  for (const entry of entries) {
    const name = nameOf(entry);
    const attributes = isFromUnix(entry) ? entry.externalFileAttributes >>> 16 : 0;
    const isLink = (attributes & constants.S_IFMT) === constants.S_IFLNK;
    const type = name.endsWith("/") ? "folder" : isLink ? "link" : "file";
    const read = () => source.checked(contentOf(source, zip, entry));
    // A zip keeps a link's target as the entry's content.
    if (type === "link" && entry.uncompressedSize > MAX_LINK_BYTES) throw new Error(`the link ${name} is too long`);
    yield {
      name,
      type,
      size: type === "file" ? entry.uncompressedSize : 0,
      mode: attributes & MODE_BITS || undefined,
      modified: entry.getLastModDate(),
      target: type === "link" ? decodeName(await buffer(read())) : undefined,
      content() {
        // A zip that is too large to unpack can still be listed.
        source.checkSize(totalBytes);
        return read();
      },
    };
  }
}
