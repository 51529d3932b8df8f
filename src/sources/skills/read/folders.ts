import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";

export const DOCUMENT = "SKILL.md";
export const SIDECAR = ".superskills.json";

const isSkill = (folder: string): boolean => existsSync(join(folder, DOCUMENT));

/** The folder itself if it is a skill, or else those of its children that are. */
export function skillFolders(root: string): string[] {
  if (isSkill(root)) return [root];
  if (!statSync(root, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(root)
    .filter((name) => !name.startsWith("."))
    .sort()
    .map((name) => join(root, name))
    .filter(isSkill);
}
