// When a change is refused. The real disk and a preview's both ask here, so that they agree, also in their words.
import { CallFailure } from "../../core/call-failure.ts";
import type { FileType } from "./inspect.ts";

export const alreadyThere = (path: string) =>
  new CallFailure(`${path} already exists.`, { suggestion: "Choose another name, or set `overwrite` to replace it." });

export const folderInTheWay = (path: string) =>
  new CallFailure(`${path} already exists, and a folder is never merged or replaced.`, {
    suggestion: "Choose another name, or delete it first.",
  });

export const uncopyable = (path: string) =>
  new CallFailure(`${path} is a socket, a pipe or a device, which cannot be copied.`, {
    suggestion: "Remove it first, or copy the other files.",
  });

type MoveEnd = { path: string; type: FileType };

/** Throws unless a move may take a name that is in use. */
export function checkMoveOnto(from: MoveEnd, to: MoveEnd, options: { isSameFile: boolean; overwrite?: boolean }): void {
  // On a disk that ignores letter case, a file whose name only changes case is its own target.
  if (options.isSameFile && from.path.toLowerCase() === to.path.toLowerCase()) return;
  if (from.type === "folder" || to.type === "folder") throw folderInTheWay(to.path);
  if (!options.overwrite) throw alreadyThere(to.path);
  // Between two hard links, a rename succeeds and does nothing.
  if (options.isSameFile) {
    throw new CallFailure(`${from.path} and ${to.path} are the same file.`, { suggestion: "Delete one." });
  }
}

/** Throws unless a link may take a name that is in use. */
export function checkLinkOnto({ path, type }: MoveEnd, options: { isSameFile: boolean; overwrite?: boolean }): void {
  if (type === "folder") throw folderInTheWay(path);
  if (options.isSameFile)
    throw new CallFailure(`${path} is that file already.`, { suggestion: "Choose another name." });
  if (!options.overwrite) throw alreadyThere(path);
}
