// Reads a justfile's recipes from its text, without starting just.
import { addVariable, type Definition, logicalLines, type TaskFile, wordsOf } from "./task.ts";

const ALIAS = /^alias\s+([\w-]+)\s*:=\s*([\w-]+)/;
const ASSIGNMENT = /^(?:export\s+)?([\w-]+)\s*:=/;
const IMPORT = /^import\??\s+["'](.+)["']/;
const QUOTED = /"(?:[^"\\]|\\.)*"|'[^']*'|`[^`]*`/g;
/** A name, any parameters, a colon, and then the recipes that it needs. */
const RECIPE = /^@?([A-Za-z_][\w-]*)(?:\s[^:#]*)?:(?!=)([^#]*)/;
const LONG_STRING = /'''|"""|```/g;

/** `(build "release")` is the recipe `build` with an argument. */
const namesIn = (text = "") => wordsOf(text.replace(/\(\s*([\w-]+)[^)]*\)/g, " $1 "));

export function readJustfile(text: string): TaskFile {
  const file: TaskFile = { definitions: [], variables: new Map(), includes: [] };
  let recipe: Definition | undefined;
  /** The comment and the attributes that stand right above the present line. */
  let above: { description: string | null; isPrivate?: boolean } = { description: null };
  /** The variable whose string of several lines is being read. */
  let openVariable: string | undefined;

  for (const line of logicalLines(text)) {
    const variable = openVariable ?? ASSIGNMENT.exec(line)?.[1];
    if (variable) {
      addVariable(file, variable, line);
      const opensOrCloses = (line.match(LONG_STRING)?.length ?? 0) % 2 === 1;
      if (opensOrCloses) openVariable = openVariable ? undefined : variable;
      recipe = undefined;
    } else if (/^\s+\S/.test(line)) {
      recipe?.lines.push(line.replace(/^(\t| {1,4})/, ""));
    } else if (line.startsWith("#")) {
      above.description = line.replace(/^#+/, "").trim() || null;
      continue;
    } else if (line.startsWith("[")) {
      above.description = /\bdoc\(["'](.*?)["']\)/.exec(line)?.[1] ?? above.description;
      above.isPrivate ||= /\bprivate\b/.test(line.replace(QUOTED, ""));
      continue;
    } else if (line.trim()) {
      const header = readHeader(line);
      recipe = header && { ...header, ...above, isPrivate: above.isPrivate || header.name.startsWith("_"), lines: [] };
      if (recipe) file.definitions.push(recipe);
      file.includes.push(...(IMPORT.exec(line)?.slice(1) ?? []));
    }
    above = { description: null };
  }
  return file;
}

function readHeader(line: string): Pick<Definition, "name" | "before" | "after"> | undefined {
  const [, alias, target] = ALIAS.exec(line) ?? [];
  if (alias && target) return { name: alias, before: [target], after: [] };
  const [, name, needs = ""] = RECIPE.exec(line.replace(QUOTED, '""')) ?? [];
  const [before, after] = needs.split("&&");
  return name ? { name, before: namesIn(before), after: namesIn(after) } : undefined;
}
