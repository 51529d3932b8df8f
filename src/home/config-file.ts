import { existsSync } from "node:fs";
import { parseDocument as parseYaml } from "yaml";
import * as z from "zod";
import { BehestError, faultsError, toBehestError } from "../core/errors.ts";
import { isFields, type Value } from "../core/value.ts";
import { count, duration, effect, name, parseShape, strict } from "../plan/plan-schema.ts";
import type { Config } from "./config.ts";
import { locate, readDocument } from "./documents.ts";
import { readText, writePrivate } from "./files.ts";

/** A rule whose pattern could fit no id would deny nothing, in silence. */
const pattern = z.string().regex(/^[\w.*-]+$/, "a pattern is one id, such as git.push, with * for any text");

const text = z.string();
const texts = z.array(text);
const endpoint = {
  base_url: z.url({ protocol: /^https?$/ }).optional(),
  name: text.optional(),
  api_key_env: text.regex(/^[A-Za-z_]\w*$/, "expected the name of a variable, not the key itself").optional(),
};

export const policyShape = strict({
  rules: z
    .array(strict({ match: pattern.optional(), effect: effect.optional(), action: z.enum(["allow", "ask", "deny"]) }))
    .optional(),
  paths: texts.optional(),
  programs: texts.optional(),
  hosts: texts.optional(),
});

export const configShape = strict({
  model: strict({
    ...endpoint,
    embeddings: z.union([text, strict(endpoint)]).optional(),
    mode: z.enum(["json_schema", "json_object", "prompt"]).optional(),
    context: count.optional(),
    max_tokens: count.optional(),
    temperature: z.number().optional(),
    timeout: duration.optional(),
  }).optional(),
  policy: policyShape.optional(),
  concurrency: count.optional(),
  effects: z.record(pattern, effect).optional(),
  disabled: z.array(pattern).optional(),
  profiles: z.record(name, texts).optional(),
  registry: text.optional(),
  notes: strict({ dir: text }).optional(),
  skills: strict({ roots: texts }).optional(),
  temporal: strict({
    task_queue: text.optional(),
    labels: z.array(name).optional(),
    store: text.optional(),
    wait_for_worker: duration.optional(),
    lost_after: duration.optional(),
  }).optional(),
}) satisfies z.ZodType<Config>;

/** A section whose lines are all commented out reads as null, and means nothing. */
function parseConfig(data: Value) {
  const sections = isFields(data)
    ? Object.fromEntries(Object.entries(data).filter(([, value]) => value !== null))
    : data;
  return parseShape(configShape, sections ?? {});
}

export function readConfig(file: string): Config {
  let data: Value;
  try {
    data = readDocument(file);
  } catch (error) {
    const { message, suggestion } = toBehestError(error);
    throw new BehestError("config_error", message, { suggestion });
  }
  const { data: config, faults } = parseConfig(data);
  if (!config) throw faultsError("The config", locate(file, faults), "config_error");
  return config;
}

/** Changes one setting, or removes it for `undefined`, and keeps the file's comments. */
export function writeSetting(file: string, path: string[], value: unknown): void {
  const document = parseYaml(existsSync(file) ? readText(file) : "");
  // This throws, with the line that is at fault.
  if (document.errors.length > 0) readConfig(file);
  const [section] = path;
  const isEmptySection = document.has(section) && document.get(section) == null;
  if (isEmptySection) document.delete(section);
  if (value !== undefined) document.setIn(path, value);
  else if (document.hasIn(path)) document.deleteIn(path);
  const { faults } = parseConfig(document.toJS());
  if (faults.length > 0) throw faultsError("That config", faults, "config_error");
  writePrivate(file, document.toString({ lineWidth: 0 }));
}
