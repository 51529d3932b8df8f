import { isScalar, isSeq } from "yaml";
import * as z from "zod/mini";
import { BehestError, faultsError, toBehestError } from "../core/errors.ts";
import { SIZE } from "../core/size.ts";
import { isFields, type Value } from "../core/value.ts";
import { NAME } from "../plan/capability.ts";
import { count, duration, effect, name, parseShape, strict } from "../plan/plan-schema.ts";
import { MESSAGE_EVENTS } from "../store/notifications.ts";
import type { Config } from "./config.ts";
import { loadDocumentText, locate, parseDocument } from "./documents.ts";
import { type EditableDocument, openForEdit } from "./edit-document.ts";
import { writePrivate } from "./files.ts";

/** A pattern that can match no id is refused, because a rule with it would silently deny nothing. */
const pattern = z.string().check(z.regex(/^[\w.*-]+$/, "a pattern is one id, such as git.push, with * for any text"));

const text = z.string();
const texts = z.array(text);
const size = z.union([z.int().check(z.minimum(0)), text.check(z.regex(SIZE, "expected a size such as 500MB or 2GB"))]);
const endpoint = {
  base_url: z.optional(z.url({ protocol: /^https?$/ })),
  name: z.optional(text),
  api_key_env: z.optional(text.check(z.regex(/^[A-Za-z_]\w*$/, "expected the name of a variable, not the key itself"))),
};

const prefixes = { query_prefix: z.optional(text), passage_prefix: z.optional(text) };

const capabilityId = text.check(z.regex(NAME, "expected the id of a capability, such as notify.slack"));
const notifyTarget = z.union([
  capabilityId,
  strict({
    use: capabilityId,
    with: z.optional(z.record(text, z.any())),
    on: z.optional(z.array(z.enum(MESSAGE_EVENTS))),
  }),
]);

export const policyShape = strict({
  rules: z.optional(
    z.array(
      strict({ match: z.optional(pattern), effect: z.optional(effect), action: z.enum(["allow", "ask", "deny"]) }),
    ),
  ),
  paths: z.optional(texts),
  programs: z.optional(texts),
  hosts: z.optional(texts),
});

export const configShape = strict({
  model: z.optional(
    strict({
      ...endpoint,
      embeddings: z.optional(z.union([text, strict({ ...endpoint, ...prefixes })])),
      mode: z.optional(z.enum(["json_schema", "json_object", "prompt"])),
      look: z.optional(z.enum(["shapes", "samples", "off"])),
      context: z.optional(count),
      max_tokens: z.optional(count),
      temperature: z.optional(z.number()),
      timeout: z.optional(duration),
    }),
  ),
  policy: z.optional(policyShape),
  concurrency: z.optional(count),
  effects: z.optional(z.record(pattern, effect)),
  disabled: z.optional(z.array(pattern)),
  profiles: z.optional(z.record(name, texts)),
  registry: z.optional(text),
  undo: z.optional(
    strict({ keep: z.optional(z.boolean()), max_size: z.optional(size), max_age: z.optional(duration) }),
  ),
  notify: z.optional(z.union([notifyTarget, z.array(notifyTarget)])),
  notes: z.optional(strict({ dir: text })),
  skills: z.optional(strict({ roots: texts })),
  temporal: z.optional(
    strict({
      task_queue: z.optional(text),
      labels: z.optional(z.array(name)),
      store: z.optional(text),
      wait_for_worker: z.optional(duration),
      lost_after: z.optional(duration),
    }),
  ),
}) satisfies z.ZodMiniType<Config>;

/** A section whose lines are all commented out reads as null, and means nothing. */
function parseConfig(data: Value) {
  const sections = isFields(data)
    ? Object.fromEntries(Object.entries(data).filter(([, value]) => value !== null))
    : data;
  return parseShape(configShape, sections ?? {});
}

export async function readConfig(file: string): Promise<Config> {
  const text = await loadDocumentText(file);
  const { data: config, faults } = parseConfig(parseDocument(text, file));
  if (!config) throw faultsError("The config", locate(file, faults, text), "config_error");
  return config;
}

function openConfig(file: string): EditableDocument {
  try {
    return openForEdit(file);
  } catch (error) {
    const { message, suggestion } = toBehestError(error);
    throw new BehestError("config_error", message, { suggestion });
  }
}

/** A setting cannot go inside a single value, and to replace that value unasked would lose it. */
function refuseInsideValue(document: EditableDocument["document"], path: string[]): void {
  const depth = path.findIndex((_, at) => at > 0 && isScalar(document.getIn(path.slice(0, at), true)));
  if (depth < 0) return;
  const holder = path.slice(0, depth).join(".");
  throw new BehestError("config_error", `The setting ${holder} is a single value, so it has no \`${path[depth]}\`.`, {
    suggestion: `Remove it with \`behest config unset ${holder}\`, and try again.`,
  });
}

/** Changes one setting, or removes it for `undefined`, and keeps the file's comments. */
export function writeSetting(file: string, path: string[], value: unknown): void {
  const { document, print } = openConfig(file);
  // A section whose lines are all commented out reads as null. What takes its place keeps those lines.
  const [section] = path;
  const empty = document.get(section, true);
  if (isScalar(empty) && empty.value === null && value !== undefined) {
    const filled = document.createNode(path.length > 1 ? {} : value, { flow: false });
    filled.commentBefore = [empty.commentBefore, empty.comment].filter(Boolean).join("\n") || undefined;
    document.set(section, filled);
  }
  if (value !== undefined) refuseInsideValue(document, path);
  const written = document.getIn(path);
  if (isSeq(written) && Array.isArray(value)) {
    // An item that stays keeps its node, and with that its comments.
    const nodes = new Map(written.items.filter(isScalar).map((node) => [node.value, node]));
    written.items = value.map((item) => nodes.get(item) ?? item);
  } else if (value !== undefined) document.setIn(path, value);
  else if (document.hasIn(path)) document.deleteIn(path);
  const changed = print();
  const { faults } = parseConfig(parseDocument(changed, file));
  if (faults.length > 0) throw faultsError("With that change, the config", faults, "config_error");
  writePrivate(file, changed);
}
