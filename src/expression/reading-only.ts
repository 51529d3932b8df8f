// Finds the expressions that can be tried out ahead of a run, because they read one name and nothing else.

import type { Value } from "../core/value.ts";
import { asTemplate, mapTexts, parseTemplate, references } from "./template.ts";

/** Each expression in a template that reads `root` and no other name, as a template of its own. */
export function expressionsReadingOnly(template: Value, root: string): string[] {
  const found: string[] = [];
  mapTexts(template, (text) => {
    for (const part of parseTemplate(text)) if (typeof part !== "string") found.push(asTemplate(part.source.trim()));
    return null;
  });
  return found.filter((expression) => {
    const paths = references(expression);
    return paths.length > 0 && paths.every(([name]) => name === root);
  });
}
