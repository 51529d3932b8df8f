import { sourceOf } from "../catalog/sources/skills/rescan.ts";
import { skillFolders } from "../drivers/skills/folders.ts";
import { getSkill, listSkills, searchSkills } from "../drivers/skills/library.ts";
import { BehestError } from "../errors.ts";
import { expandPath, packageFile, readText } from "../home/files.ts";
import type { Context } from "./context.ts";
import * as sources from "./sources.ts";

/** `added` counts the skills with a runner, and `skills` all of them. An empty root can be filled later. */
export async function add(context: Context, path: string) {
  const folder = expandPath(path, context.cwd);
  const report = await sources.add(context, sourceOf(folder));
  return { ...report, skills: skillFolders(folder).length };
}

export function remove(context: Context, path: string): { removed: string } {
  const folder = expandPath(path, context.cwd);
  const all = sources.list(context, "skills");
  const source = all.find(({ name, location }) => location === folder || name === path);
  if (source?.options?.configured) {
    throw new BehestError("invalid_argument", `${source.location} is listed in config.yaml.`, {
      suggestion: "Take it out of `skills.roots` there.",
    });
  }
  if (source) return { removed: sources.remove(context, source.name, "skills").location };
  throw new BehestError("resource_not_found", `${folder} was not added.`, {
    suggestion: `These were: ${all.map(({ location }) => location).join(", ") || "none"}.`,
  });
}

export const list = ({ home }: Context) => listSkills(home);

export const search = ({ home }: Context, words: string, { limit }: { limit?: number } = {}) =>
  searchSkills(home, words, limit);

export const get = ({ home }: Context, name: string, file?: string) => getSkill(home, name, file);

/** A SKILL.md on using behest. */
export const teach = (_: Context) => ({ name: "behest", content: readText(packageFile("prompts", "teach.md")) });
