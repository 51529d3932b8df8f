import { lstatSync, realpathSync } from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { BehestError } from "../errors.ts";

/** The file that `name` means under `folder`, which exists. Neither `..`, an absolute path nor a link leads out. */
export function inside(folder: string, name: string): string {
  const root = realpathSync(folder);
  const file = resolve(root, name);
  const within = (path: string) => `${path}${sep}`.startsWith(`${root}${sep}`);
  if (within(file) && within(destination(file))) return file;
  throw new BehestError("denied", `${name} is outside ${folder}.`, {
    suggestion: "Give a name within that folder, without `..` or a link that leaves it.",
  });
}

/** Where the part of a path that exists really is. A broken link leads nowhere, which is inside nothing. */
function destination(path: string): string {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) ? realpathSync(path) : destination(dirname(path));
  } catch {
    return "";
  }
}
