// The capabilities called `fs.…`. The file access that they share with other built-ins is in ../files/.
export { append } from "./append.ts";
export { archive, archiveFiles } from "./archive.ts";
export { copy, mkdir, move, remove, write } from "./change.ts";
export { checksum } from "./checksum.ts";
export { chmod } from "./chmod.ts";
export { link } from "./link.ts";
export { find, info, list, sizes } from "./list.ts";
export { head, read, tail } from "./read.ts";
export { listArchive, unpack } from "./unpack/index.ts";
