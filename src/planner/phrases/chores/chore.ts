// A chore is a selection of files and one thing to do with them. Each phrase of a request gives some of these fields.

import type { Period } from "../time.ts";

export type ReadAction = "list" | "read" | "count" | "size" | "measure" | "checksum" | "search" | "parents";
export type ChangeAction = "delete" | "copy" | "move" | "archive" | "chmod" | "replace";

/** A size in bytes, with a kilobyte as 1,000 and as 1,024. The two are equal if the unit leaves no doubt. */
export interface Size {
  decimal: number;
  binary: number;
}

export interface Filters {
  /** A glob for the whole name. */
  name?: string;
  /** Without its dot, or several in braces. */
  extension?: string;
  /** A whole name to leave out, or with a star before it an ending. */
  except?: string;
  /** With "only", the hidden ones alone. */
  hidden?: "only" | "too" | "not";
  empty?: boolean;
  above?: Size;
  below?: Size;
  changed?: Period;
  owner?: string;
  /** Permissions in octal, or a word for some of them. */
  mode?: string;
  /** Text that the files hold, or with `lacksText` do not. */
  text?: string;
  lacksText?: boolean;
}

export interface Chore extends Filters {
  type?: "file" | "folder" | "link";
  path?: string;
  /** How many levels to go down: 1 for the folder itself, and Infinity for all of its subfolders. */
  depth?: number;
  /** It is about the text that the files hold, or with no such text about their names. */
  ignoresCase?: boolean;
  /** It says whether letter case counts in names. */
  nameCaseCounts?: boolean;
  sort?: "path" | "largest" | "smallest" | "newest" | "oldest";
  limit?: number;

  action?: ReadAction | ChangeAction;
  /** The folder to copy or move to, or the archive to make. */
  target?: string;
  /** The endings that the request's verb allows the archive's name. */
  archiveEndings?: string[];
  newMode?: string;
  replacement?: string;
  algorithm?: string;
  unit?: string;

  /** The request starts with "find" or the like, which looks in subfolders too. */
  isSearch?: boolean;
  /** It says "file" and not "files". */
  isSingular?: boolean;
  /** It says "each" or "every". */
  isEach?: boolean;
  /** It says "total". */
  isTotal?: boolean;
  /** It says "largest", "oldest" or the like. */
  isRanked?: boolean;
  /** A word for a kind of file gave the extension, as in "PDF files". */
  isKind?: boolean;
  /** A pattern such as *.log stands for the files, with no noun. */
  isBarePattern?: boolean;
  /** The verb is "make", and the request has the adjective that goes with it: "make them executable". */
  needsAdjective?: boolean;
  hasAdjective?: boolean;
  /** The text came after the files, as in "search the .ts files for x". */
  hasObject?: boolean;
  /** It asks for the files' names or details. */
  showsFiles?: boolean;
  /** It asks for the lines that a search found. */
  showsLines?: boolean;
  /** It says "and its subfolders", or the like. */
  namesSubfolders?: boolean;
  /** A phrase has a likely meaning and another, as in "files starting with x". That will do only for a read. */
  isLoose?: boolean;
}

const CHANGES = new Set(["delete", "copy", "move", "archive", "chmod", "replace"]);

export const isChange = ({ action = "list" }: Chore): boolean => CHANGES.has(action);

/** Whether something other than a glob or their text picks the files. */
export const hasOtherFilters = (chore: Chore): boolean =>
  [chore.empty, chore.above, chore.below, chore.changed, chore.owner, chore.mode, chore.except].some(
    (it) => it !== undefined,
  );

export const hasFilters = (chore: Chore): boolean =>
  hasOtherFilters(chore) || globOf(chore) !== undefined || chore.text !== undefined;

/** The one glob that the name, the extension and "hidden" come to. */
export function globOf({ name, extension, hidden }: Filters): string | undefined {
  const stem = name ?? (hidden === "only" ? ".*" : undefined);
  return extension === undefined ? stem : `${stem ?? "*"}.${extension}`;
}

/** Whether letter case counts in names, if the request says so. */
export const statedNameCase = ({ nameCaseCounts, ignoresCase, text }: Chore): boolean | undefined =>
  nameCaseCounts ?? (ignoresCase && text === undefined ? false : undefined);

/** Unless the request says, A.JPG is one of "the JPG files", and someone who only looks for .jpg files wants it too. */
export const mindsNameCase = (chore: Chore): boolean =>
  statedNameCase(chore) ?? (chore.name !== undefined || (isChange(chore) && !chore.isKind));
