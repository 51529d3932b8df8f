import type { FileChange } from "../../plan/preview.ts";
import { type ChangeKind, capitalized, countOf, kindOfChange } from "../../plan/preview-wording.ts";

/** Up to this many are given by name. */
const NAMED = 2;

const PHRASES: Record<ChangeKind, (what: string) => string> = {
  added: (what) => `bring back ${what}`,
  modified: (what) => `restore the content of ${what}`,
  mode: (what) => `restore the permissions of ${what}`,
  moved: (what) => `move ${what} back`,
  deleted: (what) => `remove ${what}`,
};

function nameOrCount(changes: FileChange[]): string {
  const names = changes.map(({ path, files }) => (files === undefined ? path : `${path}/`));
  if (names.length <= NAMED) return names.join(" and ");
  const folders = changes.filter(({ files }) => files !== undefined).length;
  const files = changes.length - folders;
  return [files > 0 && countOf(files, "file"), folders > 0 && countOf(folders, "folder")].filter(Boolean).join(" and ");
}

/** A step of a reverse plan in words, such as "Bring back 14 files; remove logs.zip". */
export function describeChanges(changes: FileChange[]): string {
  const phrases = Object.entries(PHRASES).flatMap(([kind, phrase]) => {
    const ofKind = changes.filter((change) => kindOfChange(change) === kind);
    return ofKind.length > 0 ? phrase(nameOrCount(ofKind)) : [];
  });
  return capitalized(phrases.join("; ") || "leave the files, which are already as they were");
}
