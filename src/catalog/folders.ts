import { readdirSync, type Stats, statSync } from "node:fs";
import { sep } from "node:path";
import { version } from "../../package.json" with { type: "json" };
import { packageFile } from "../home/files.ts";
import type { Home } from "../home/home.ts";
import type { Layer } from "../plan/capability.ts";

export interface Folder {
  /** Stays the same wherever the package is installed. */
  name: string;
  path: string;
  holds: "manifests" | "plans" | "sources";
  layer: Layer;
}

export const foldersOf = (home: Home): Folder[] => [
  { name: "bundled capabilities", path: packageFile("capabilities"), holds: "manifests", layer: "bundled" },
  { name: "bundled plans", path: packageFile("plans"), holds: "plans", layer: "bundled" },
  { name: "sources", path: home.file("sources"), holds: "sources", layer: "plugin" },
  { name: "capabilities", path: home.file("capabilities"), holds: "manifests", layer: "user" },
  { name: "plans", path: home.file("plans"), holds: "plans", layer: "user" },
];

export const statOf = (path: string): Stats | undefined => statSync(path, { throwIfNoEntry: false });

/** Raised when the same file compiles to something else, also between two builds of one version. */
const COMPILER = 2;

/** Changes when the file does, and when a new behest may compile it differently. */
export const stampOf = (stats: Stats): string => `${version} ${COMPILER} ${stats.ino} ${stats.size} ${stats.ctimeMs}`;

/** The stamp of each YAML and JSON file in a folder or below it, by path. */
export function scan(folder: string, stamps = new Map<string, string>()): Map<string, string> {
  if (!statOf(folder)?.isDirectory()) return stamps;
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.name.startsWith(".")) continue;
    const path = folder + sep + entry.name;
    if (entry.isDirectory()) scan(path, stamps);
    const stats = /\.(ya?ml|json)$/i.test(entry.name) ? statOf(path) : undefined;
    if (stats?.isFile()) stamps.set(path, stampOf(stats));
  }
  return stamps;
}

/** The stamp of a file, or as `scan` those of a folder. */
export function stampsAt(path: string): Map<string, string> {
  const stats = statOf(path);
  return stats?.isFile() ? new Map([[path, stampOf(stats)]]) : scan(path);
}

export const isUnchanged = (stamps: Map<string, string>, known: Map<string, string>): boolean =>
  stamps.size === known.size && [...stamps].every(([path, stamp]) => known.get(path) === stamp);
