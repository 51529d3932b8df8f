import * as z from "zod/mini";
import type { CapabilityDefinition } from "./capability.ts";
import * as shape from "./plan-schema.ts";

const { strict, fields, value, duration, count } = shape;
const text = z.string();
const wholeInput = text.check(z.regex(/^\$\{\{\s*inputs\.\w+\s*\}\}$/, "expected ${{ inputs.NAME }}"));
const texts = z.record(text, text);
const parser = z.enum(["text", "verbatim", "json", "jsonl", "lines", "csv", "yaml", "auto", "binary"]);

const exec = strict({
  argv: z
    .array(z.union([text, z.number(), z.boolean(), strict({ flag: text, value })], "expected text or { flag, value }"))
    .check(z.minLength(1)),
  parse: z.optional(parser),
  stdin: z.optional(value),
  env: z.optional(fields),
  env_from: z.optional(wholeInput),
  cwd: z.optional(text),
  ok_codes: z.optional(z.union([z.array(z.int()), wholeInput], "expected a list of exit codes, or an input")),
});

const http = strict({
  method: z.optional(text),
  url: text,
  slashes: z.optional(z.boolean()),
  headers: z.optional(z.union([fields, text])),
  query: z.optional(z.union([fields, text])),
  body: z.optional(value),
  encoding: z.optional(z.enum(["json", "form", "multipart", "text"])),
  parse: z.optional(parser),
  ok_codes: z.optional(z.union([z.array(z.int()), z.literal("any")])),
  styles: z.optional(
    z.record(text, strict({ style: z.optional(text), explode: z.optional(z.boolean()), name: z.optional(text) })),
  ),
  auth: z.optional(
    z.union([
      strict({ basic: strict({ user: text, password: text }) }),
      strict({
        client_credentials: strict({ token_url: text, client_id: text, client_secret: text, scope: z.optional(text) }),
      }),
    ]),
  ),
  paginate: z.optional(strict({ max_pages: count, page_param: z.optional(text), items: z.optional(text) })),
});

export const mcpServerKeys = {
  command: z.optional(text),
  args: z.optional(z.array(text)),
  env: z.optional(texts),
  cwd: z.optional(text),
  url: z.optional(text),
  headers: z.optional(texts),
  transport: z.optional(z.enum(["http", "sse"])),
  protocol: z.optional(text),
};

const mcp = strict({ server: strict(mcpServerKeys), tool: text });

const conditions = {
  requires: z.optional(strict({ program: text, install: z.optional(text), version: z.optional(text) })),
  limits: z.optional(
    strict({
      concurrency: z.optional(count),
      rate: z.optional(strict({ calls: count, per: duration })),
    }),
  ),
  timeout: z.optional(duration),
  runs_on: z.optional(shape.name),
};

export const capabilityShape = strict({
  ...conditions,
  description: z.optional(text),
  summary: z.optional(text),
  effect: z.optional(shape.effect),
  idempotent: z.optional(z.boolean()),
  examples: z.optional(shape.examples),
  inputs: z.optional(shape.inputs),
  output: z.optional(shape.schema),
  exec: z.optional(exec),
  http: z.optional(http),
  mcp: z.optional(mcp),
  builtin: z.optional(text),
  steps: z.optional(shape.steps),
  returns: z.optional(value),
  select: z.optional(shape.expression),
  expect: z.optional(strict({ condition: shape.expression, message: text })),
  retry: z.optional(shape.retry),
  uses_model: z.optional(z.boolean()),
  hidden: z.optional(z.boolean()),
  display: z.optional(
    strict({
      columns: z.optional(z.array(strict({ header: text, field: text, width: z.optional(count) }))),
      digest: z.optional(z.array(strict({ label: text, field: text }))),
    }),
  ),
}) satisfies z.ZodMiniType<CapabilityDefinition>;

/** A manifest apart from its capabilities. Those are checked one by one, so that the rest load if one is faulty. */
export const manifestHeadShape = strict({
  $schema: z.optional(text),
  namespace: shape.dottedName,
  description: z.optional(text),
  ...conditions,
  passthrough: z.optional(z.array(text).check(z.minLength(1))),
  capabilities: z.record(text, z.unknown()),
});

export const manifestShape = z.extend(manifestHeadShape, { capabilities: z.record(shape.dottedName, capabilityShape) });
