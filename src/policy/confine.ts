import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { BehestError } from "../core/errors.ts";
import { isInside, realPath } from "../home/paths.ts";

/** The file that `name` means under `folder`, which exists. Neither `..`, an absolute path nor a link leads out. */
export function fileInside(folder: string, name: string): string {
  const root = realpathSync(folder);
  const file = resolve(root, name);
  if (isInside(root, file) && isInside(root, realPath(file))) return file;
  throw new BehestError("denied", `${name} is outside ${folder}.`, {
    suggestion: "Give a name within that folder, without `..` or a link that leaves it.",
  });
}
