import { basename, join } from "node:path";
import { parseDocument } from "yaml";
import { type Fields, isFields, toText, type Value } from "../../../core/value.ts";
import { readUtf8 } from "../../../home/files.ts";
import { DOCUMENT } from "./folders.ts";

export interface Skill {
  name: string;
  description: string;
  folder: string;
  /** The whole SKILL.md, with its folder filled in. */
  text: string;
  /** The `input` of its front matter. */
  input?: Value;
}

export function readSkill(folder: string): Skill {
  const source = readUtf8(join(folder, DOCUMENT)).text.replace(/\r\n?/g, "\n");
  const [, front, body = source] = /^\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)(.*)/s.exec(source) ?? [];
  const fields = readFields(front ?? source);
  const firstSentence = /^[^#\s].*/m.exec(body)?.[0];
  return {
    name: toText(fields.name).trim() || basename(folder),
    description: toText(fields.description ?? firstSentence).trim(),
    folder,
    text: source.replace(/\{(baseDir|skillDir)\}/g, () => folder),
    input: fields.input,
  };
}

/** Reads the front matter one field at a time, because many skills have a plain description with `: ` or ` #` in it, which YAML would misread. */
function readFields(front: string): Fields {
  const fields: Fields = {};
  for (const [block, key = "", rest = ""] of front.matchAll(/^(name|description|input):(.*(?:\n(?:[ \t].*)?$)*)/gm)) {
    const document = key === "input" || /^\s*["'|>]/.test(rest) ? parseDocument(block) : undefined;
    const parsed: unknown = document?.errors.length === 0 && document.toJS();
    fields[key] ??= isFields(parsed) ? (parsed[key] ?? null) : rest.trim().replace(/\s+/g, " ");
  }
  return fields;
}
