import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { BehestError } from "../core/errors.ts";
import { isInside, realPath } from "../home/paths.ts";
import { isCredentialFile } from "../secrets/credential-files.ts";

/**
 * The document that `name` means under `folder`, such as a note or a skill's file. The folder must exist.
 * It throws if `..`, an absolute path or a link leads out of the folder, or if the file holds credentials.
 */
export function fileInside(folder: string, name: string): string {
  const root = realpathSync(folder);
  const file = resolve(root, name);
  if (!isInside(root, file) || !isInside(root, realPath(file))) {
    throw new BehestError("denied", `${name} is outside ${folder}.`, {
      suggestion: "Give a name within that folder, without `..` or a link that leaves it.",
    });
  }
  if (!isCredentialFile(file)) return file;
  throw new BehestError("denied", `${name} holds credentials, so it is not given out as a document.`, {
    suggestion: "Open it yourself.",
  });
}
