import { BehestError } from "../../core/errors.ts";
import { packageFile, readText } from "../../home/files.ts";
import { expandPath } from "../../home/paths.ts";
import { skillFolders } from "../../sources/skills/read/folders.ts";
import { getSkill, listSkills, searchSkills } from "../../sources/skills/read/library.ts";
import { sourceOf } from "../../sources/skills/rescan.ts";
import type { Context } from "../context.ts";
import type { SkillsInputs } from "../table/skills.ts";
import * as sources from "./sources.ts";

/** `added` counts the skills with a runner, and `skills` all of them. An empty root can be filled later. */
export async function add(context: Context, { dir: path }: SkillsInputs["add"]) {
  const folder = expandPath(path, context.cwd);
  const report = await sources.add(context, { source: sourceOf(folder) });
  return { ...report, skills: skillFolders(folder).length };
}

export async function remove(context: Context, { dir: path }: SkillsInputs["remove"]): Promise<{ removed: string }> {
  const folder = expandPath(path, context.cwd);
  const all = sources.storedSources(context, "skills");
  const source = all.find(({ name, location }) => location === folder || name === path);
  if (source?.options?.configured) {
    throw new BehestError("invalid_argument", `${source.location} is listed in config.yaml.`, {
      suggestion: "Take it out of `skills.roots` there.",
    });
  }
  if (source) return { removed: (await sources.remove(context, { name: source.name, kind: "skills" })).location };
  throw new BehestError("resource_not_found", `${folder} was not added.`, {
    suggestion: `These were: ${all.map(({ location }) => location).join(", ") || "none"}.`,
  });
}

export const list = ({ home }: Context) => listSkills(home);

export const search = ({ home }: Context, { words, limit }: SkillsInputs["search"]) => searchSkills(home, words, limit);

export const get = ({ home }: Context, { name, file }: SkillsInputs["get"]) => getSkill(home, name, file);

/** A SKILL.md on using behest. */
export const teach = (_: Context) => ({ name: "behest", content: readText(packageFile("prompts", "teach.md")) });
