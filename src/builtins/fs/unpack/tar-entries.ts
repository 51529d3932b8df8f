// The `tar` library's own reader is not used, because it garbles a name that is not UTF-8 or has a line break.
import { pipeline, type Readable } from "node:stream";
import { extract } from "tar-stream";
import { decodeName } from "../../../home/file-names.ts";
import type { ArchiveEntry, ArchiveSource } from "./source.ts";

const TYPES: Record<string, ArchiveEntry["type"]> = {
  file: "file",
  "contiguous-file": "file",
  directory: "folder",
  symlink: "link",
  link: "hard link",
  fifo: "other",
  "block-device": "other",
  "character-device": "other",
};

/** Its types leave these out. With them it gives a header's own names as one character for each byte. */
const OPTIONS = { filenameEncoding: "latin1", allowUnknownFormat: true };

const fromHeader = (name: string) => decodeName(Buffer.from(name, "latin1"));

export async function* tarEntries(source: ArchiveSource, bytes: Readable): AsyncGenerator<ArchiveEntry> {
  const reader = extract(OPTIONS as Parameters<typeof extract>[0]);
  // The pipeline passes any error on to the reader.
  pipeline(bytes, reader as unknown as NodeJS.WritableStream, () => {});
  const total = { entries: 0, bytes: 0 };
  for await (const stream of reader) {
    const { header } = stream;
    const extended = (header.pax ?? {}) as Record<string, string>;
    const name = extended.path ?? fromHeader(header.name);
    const type = TYPES[header.type];
    if (!type || Object.keys(extended).some((key) => key.startsWith("GNU.sparse"))) {
      throw source.unsupported(`holds ${name} as a sparse file, or in another form that behest does not read`);
    }
    total.bytes += header.size;
    source.checkSize(total.bytes);
    source.checkCount(++total.entries);
    yield {
      name,
      type,
      size: header.size,
      mode: header.mode,
      modified: extended.mtime ? new Date(Number(extended.mtime) * 1000) : header.mtime,
      target: extended.linkpath ?? (header.linkname ? fromHeader(header.linkname) : undefined),
      content: () => source.checked(stream as AsyncIterable<Buffer>),
    };
    stream.resume();
  }
}
