// Lists, searches and reads skills as documents. They are read from their folders each time, and nothing of them is run.

import { readFileSync, statSync } from "node:fs";
import MiniSearch from "minisearch";
import { stemmer } from "stemmer";
import { globSync } from "tinyglobby";
import { BehestError, messageOf } from "../../../core/errors.ts";
import { suggest } from "../../../core/suggest.ts";
import { decodeUtf8 } from "../../../home/encoding.ts";
import type { Home } from "../../../home/home.ts";
import { fileInside } from "../../../policy/confine.ts";
import { listSources } from "../../../store/catalog.ts";
import { readSkill, type Skill } from "./document.ts";
import { DOCUMENT, skillFolders } from "./folders.ts";

const MAX_FILES = 500;
const MAX_FILE_BYTES = 10 * 2 ** 20;

/** Every skill, as it is on disk now. Of two with one name, the first root's wins. */
function readSkills(home: Home): Skill[] {
  const skills = new Map<string, Skill>();
  const roots = listSources<{ kind: string; location: string; enabled: boolean }>(home.db)
    .filter(({ kind, enabled }) => kind === "skills" && enabled)
    .map(({ location }) => location);
  for (const folder of roots.flatMap(skillFolders)) {
    try {
      const skill = readSkill(folder);
      if (!skills.has(skill.name)) skills.set(skill.name, skill);
    } catch (error) {
      home.notify(`The skill in ${folder} cannot be read: ${messageOf(error)}`);
    }
  }
  return [...skills.values()];
}

const summary = ({ name, description, folder }: Skill) => ({ name, description, folder });

export const listSkills = (home: Home) => readSkills(home).map(summary);

export function searchSkills(home: Home, words: string, limit = 10) {
  const skills = readSkills(home);
  const index = new MiniSearch({ fields: ["name", "description", "text"], processTerm: (term) => stemmer(term) });
  index.addAll(skills.map((skill, id) => ({ ...skill, id })));
  const hits = index.search(words, { boost: { name: 6, description: 4 }, prefix: (term) => term.length > 3 });
  return hits.slice(0, limit).map(({ id }) => summary(skills[id] as Skill));
}

/** A skill's SKILL.md, or another of its files. Hidden files, such as a `.env`, are not part of it. */
export function getSkill(home: Home, name: string, file = DOCUMENT) {
  const skills = readSkills(home);
  const skill = skills.find((candidate) => candidate.name === name);
  if (!skill) {
    const names = skills.map((candidate) => candidate.name);
    throw new BehestError("resource_not_found", `There is no skill called ${name}; ${suggest(name, names)}`, {
      suggestion: "See `behest skills list`.",
    });
  }
  const options = { cwd: skill.folder, ignore: ["**/node_modules/**"], followSymbolicLinks: false };
  const all = globSync("**", options).sort();
  if (all.length > MAX_FILES)
    home.notify(`${name} has ${all.length} files, and only the first ${MAX_FILES} are listed.`);
  const files = all.slice(0, MAX_FILES);
  return { ...summary(skill), file, content: file === DOCUMENT ? skill.text : readPart(skill, file), files };
}

function readPart({ name, folder }: Skill, file: string): string {
  const path = fileInside(folder, file);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || /(^|\/)\.[^./]/.test(file)) {
    throw new BehestError("resource_not_found", `The skill ${name} has no file ${file}.`, {
      suggestion: "Get the skill without a file to see those that it has.",
    });
  }
  const decoded = stats.size <= MAX_FILE_BYTES && decodeUtf8(readFileSync(path));
  if (decoded) return decoded.text;
  throw new BehestError("validation_error", `${file} is not UTF-8 text of at most 10 MB.`, {
    suggestion: `Use it by its path, ${path}.`,
  });
}
