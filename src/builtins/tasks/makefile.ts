// Reads a Makefile's rules from its text. make itself is never asked, because even `make -n` runs `$(shell …)`.
import { addVariable, type Definition, logicalLines, type TaskFile, wordsOf } from "./task.ts";

const ASSIGNMENT = /^\s*(?:(?:export|override)\s+)*([^\s:#=?+!]+)\s*(?::{0,3}|[?+!])=/;
const DEFINE = /^\s*(?:(?:export|override)\s+)*define\s+([^\s:=?+]+)/;
const INCLUDE = /^\s*[-s]?include\s+([^#]*)/;
const CONDITIONAL = /^\s*(ifn?eq|ifn?def|else|endif)\b/;
/** Targets, prerequisites, and then a recipe after a semicolon or a comment. */
const RULE = /^([^:#]+?)&?::?([^;#]*)(?:;(.*)|#+(.*))?$/s;
/** A reference to a variable or a call of a function. Only make knows what it stands for. */
const REFERENCE = /\$\((?:[^()]|\([^()]*\))*\)|\$\{[^{}]*\}/g;

/** Special targets such as .PHONY, patterns and computed names are no tasks. */
const isPlainName = (name: string) => !/^\.|[%$]/.test(name);
const namesIn = (text = "") => wordsOf(text).filter(isPlainName);

export function readMakefile(text: string): TaskFile {
  const file: TaskFile = { definitions: [], variables: new Map(), includes: [] };
  /** The targets of the rule whose recipe is being read. */
  let targets: Definition[] = [];
  let comment: string | null = null;
  let openDefine: string | undefined;

  for (const line of logicalLines(text)) {
    const commentAbove: string | null = comment;
    comment = line.startsWith("#") ? line.replace(/^#+/, "").trim() || null : null;
    const isRecipe = line.startsWith("\t");
    openDefine ??= isRecipe ? undefined : DEFINE.exec(line)?.[1];
    const variable = isRecipe && targets.length > 0 ? undefined : ASSIGNMENT.exec(line)?.[1];
    const included = INCLUDE.exec(line)?.[1];

    if (openDefine) {
      addVariable(file, openDefine, line);
      if (/^\s*endef\b/.test(line)) openDefine = undefined;
    } else if (variable) {
      addVariable(file, variable, line);
      targets = [];
    } else if (isRecipe) {
      for (const target of targets) target.lines.push(line.slice(1));
    } else if (included) {
      file.includes.push(...wordsOf(included.replace(REFERENCE, (reference) => reference.replaceAll(" ", ""))));
    } else if (line.startsWith(".PHONY")) {
      comment = commentAbove;
    } else if (!CONDITIONAL.test(line) && !/^\s*(#|$)/.test(line)) {
      targets = readRule(line, commentAbove);
      file.definitions.push(...targets);
    }
  }
  return file;
}

function readRule(line: string, commentAbove: string | null): Definition[] {
  // Each reference is blanked out at its own length, so that a colon or a space in it divides nothing.
  const blanked = line.replace(REFERENCE, (reference) => "$".repeat(reference.length));
  const [, names, prerequisites = "", recipe, comment] = RULE.exec(blanked) ?? [];
  // `test: CFLAGS = -g` only sets a variable for that target.
  if (prerequisites.includes("=")) return [];
  return namesIn(names).map((name) => ({
    name,
    description: comment?.trim() || commentAbove,
    lines: recipe?.trim() ? [line.slice(-recipe.length).trim()] : [],
    before: namesIn(prerequisites.replace("|", " ")),
    after: [],
  }));
}
