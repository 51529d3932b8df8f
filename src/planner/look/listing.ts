// The names in folders. Only so many are read, so a huge folder costs no more than an ordinary one.

import { type Dirent, opendirSync } from "node:fs";
import { join } from "node:path";
import { compileGlob } from "../../builtins/files/glob.ts";
import { isCredentialPath } from "../../secrets/credential-files.ts";
import type { Bounds } from "./bounds.ts";
import type { Listing } from "./sight.ts";

const MOST_IN_FOLDER = 500;
const MOST_IN_SEARCH = 1000;
const MOST_FOLDERS_SEARCHED = 60;
const NOT_SEARCHED = /^(\.|node_modules\/)/;

export const WILDCARD = /[*?[{]/;

function firstEntries(folder: string): Dirent[] {
  const entries: Dirent[] = [];
  try {
    const opened = opendirSync(folder, { bufferSize: 128 });
    try {
      for (let entry = opened.readSync(); entry; entry = opened.readSync()) {
        if (entries.push(entry) === MOST_IN_FOLDER) break;
      }
    } finally {
      opened.closeSync();
    }
  } catch {
    // A folder that cannot be read shows what it gave until then.
  }
  return entries;
}

export function listFolder(bounds: Bounds, path: string): Listing | undefined {
  const place = bounds.find(path);
  if ("obstacle" in place || !place.stats.isDirectory()) return undefined;
  const entries = firstEntries(place.real);
  const isShown = (entry: Dirent) => {
    const full = `${place.real}/${entry.name}`;
    // A plain file in an allowed folder is allowed too, and asking the guard takes time.
    return !isCredentialPath(full) && (entry.isFile() || bounds.guard.allows(full));
  };
  const names = entries.filter(isShown).map((entry) => entry.name + (entry.isDirectory() ? "/" : ""));
  return { names: names.sort(), isWhole: entries.length < MOST_IN_FOLDER };
}

/** The folder that a glob starts from, with its slash, or "" for the working folder. */
export const folderOfGlob = (glob: string): string => glob.slice(0, glob.lastIndexOf("/", glob.search(WILDCARD)) + 1);

/** The files under a folder that match a glob, the nearest first. One with no slash matches at any depth. */
export function searchFolder(bounds: Bounds, root: string, pattern: string): Listing {
  const glob = compileGlob(pattern, false);
  const isOneLevel = /^\.\/[^/]*$/.test(pattern) && !pattern.includes("**");
  const found: Listing = { names: [], isWhole: true };
  const folders = [""];
  let seen = 0;
  for (const [searched, folder] of folders.entries()) {
    if (seen >= MOST_IN_SEARCH || searched === MOST_FOLDERS_SEARCHED) return { ...found, isWhole: false };
    const listing = listFolder(bounds, join(root, folder));
    found.isWhole &&= listing?.isWhole === true;
    for (const name of listing?.names ?? []) {
      seen++;
      const inner = folder + name;
      if (NOT_SEARCHED.test(name)) continue;
      if (!name.endsWith("/")) {
        if (glob.matches(inner)) found.names.push(root + inner);
      } else if (!isOneLevel && glob.reachesInto(inner.slice(0, -1))) folders.push(inner);
    }
  }
  return found;
}

/** As `data.query` takes a glob: `*.csv` stays in its folder. */
export function matchGlob(bounds: Bounds, glob: string): Listing {
  const root = folderOfGlob(glob);
  return searchFolder(bounds, root.replace(/^\.\//, ""), `./${glob.slice(root.length)}`);
}
