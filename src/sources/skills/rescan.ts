import { createHash } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { deleteSource, type Source, writeSource } from "../../catalog/source-files.ts";
import { messageOf } from "../../core/errors.ts";
import type { Home } from "../../home/home.ts";
import { expandPath } from "../../home/paths.ts";
import { listSources } from "../../store/catalog.ts";
import { cacheMemo, readMemo } from "../../store/memos.ts";
import { toName } from "../source.ts";
import { DOCUMENT, SIDECAR, skillFolders } from "./read/folders.ts";

/** The source of a folder. Most roots are called `skills`, so its name ends with a hash of the whole path. */
export const sourceOf = (folder: string) => ({
  name: `${toName(basename(folder))}-${createHash("sha256").update(folder).digest("hex").slice(0, 6)}`,
  kind: "skills" as const,
  location: folder,
});

/** Brings the sources of skills into line with `skills.roots` and with the folders. Unchanged skills are not read. */
export async function rescanSkills(home: Home): Promise<void> {
  const known = listSources<Source>(home.db, home.file("sources", "skills-")).map(
    ({ capabilities, ...source }) => source,
  );
  const roots = configuredRoots(home);
  for (const source of known) {
    if (source.options.configured && roots && !roots.includes(source.location)) deleteSource(home, source);
    else if (source.enabled) await rescan(home, source, readMemo(home.db, `skills ${source.name}`));
  }
  for (const root of roots ?? []) {
    if (known.some(({ location }) => location === root)) continue;
    await rescan(home, { ...sourceOf(root), options: { configured: true }, enabled: true });
  }
}

/** Gives nothing while `config.yaml` is malformed, so that the commands that repair it still run. */
function configuredRoots(home: Home): string[] | undefined {
  try {
    return (home.config.skills?.roots ?? []).map((root) => expandPath(root, home.path));
  } catch {
    return undefined;
  }
}

async function rescan(home: Home, source: Omit<Source, "imported_at">, before?: string): Promise<void> {
  try {
    const stamp = stampOf(source.location);
    if (stamp === before) return;
    const { manifests, skipped } = (await import("./convert.ts")).fromFolder(source.location);
    // `skills add` has just reported these, if this is the first scan of an added folder.
    const unreported = before !== undefined || source.options.configured ? skipped : [];
    for (const { what, reason } of unreported) home.notify(`the skill ${what} cannot be run: ${reason}`);
    writeSource(home, { ...source, manifests, imported_at: new Date().toISOString() });
    cacheMemo(home.db, `skills ${source.name}`, stamp);
  } catch (error) {
    home.notify(`the skills in ${source.location} cannot be read: ${messageOf(error)}`);
  }
}

/** Changes when a skill with a `.superskills.json` does. Only those become capabilities, so the others need no rescan. */
function stampOf(root: string): string {
  const files = skillFolders(root)
    .filter((folder) => existsSync(join(folder, SIDECAR)))
    .flatMap((folder) => [join(folder, DOCUMENT), join(folder, SIDECAR)]);
  return files
    .map((file) => {
      const { size, ctimeMs } = statSync(file);
      return `${file} ${size} ${ctimeMs}`;
    })
    .join("\n");
}
