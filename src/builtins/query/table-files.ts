// The files that a table's path stands for.

import { existsSync } from "node:fs";
import { CallFailure } from "../../core/call-failure.ts";
import { osPath } from "../../home/file-names.ts";
import { isCredentialFile } from "../../secrets/credential-files.ts";
import type { CallWith } from "../builtin.ts";
import { diskOf, typeAt } from "../files/disk.ts";
import { displayPath } from "../files/inspect.ts";
import { PassedOver } from "../files/passed-over.ts";
import { walk } from "../files/walk.ts";

const WILDCARD = /[*?[{]/;

/** A glob matches as in a shell: `*.csv` stays in its folder, and does not match a hidden file. */
async function matchGlob(call: CallWith, glob: string): Promise<string[]> {
  const { guard } = call.session;
  const folderEnd = glob.lastIndexOf("/", glob.search(WILDCARD)) + 1;
  const root = guard.path(glob.slice(0, folderEnd) || ".");
  const pattern = `./${glob.slice(folderEnd)}`;
  const namesHiddenFiles = pattern.includes("/.");
  const passedOver = new PassedOver(call);
  const files: string[] = [];
  for await (const { path, inner } of walk(call, root, { glob: pattern, include_ignored: true })) {
    const isHidden = /(^|\/)\./.test(inner);
    if ((isHidden && !namesHiddenFiles) || typeAt(diskOf(call), path) !== "file") continue;
    if (!guard.allows(path)) passedOver.add("files that the policy closes", path);
    else if (isCredentialFile(path) && !guard.mayReadCredentialFile(path)) passedOver.add("credential files", path);
    else files.push(displayPath(call, path));
  }
  passedOver.report();
  return files;
}

export async function filesOf(call: CallWith, path: string): Promise<string[]> {
  // A file can really be called `report [final].csv`.
  if (!WILDCARD.test(path) || existsSync(osPath(call.session.guard.path(path)))) return [path];
  const files = await matchGlob(call, path);
  if (files.length > 0) return files;
  throw new CallFailure(`No file matches ${path}.`, {
    suggestion: "Check the glob. It is taken from the plan's working folder, and `**/` looks in the folders below.",
  });
}
