import type { FileType } from "../files/inspect.ts";

/** A file, link or folder that goes into an archive. */
export interface PackedEntry {
  /** Absolute. */
  path: string;
  /** Its name in the archive. */
  inner: string;
  type: FileType;
}
