import * as z from "zod";
import type { CapabilityDefinition } from "./capability.ts";
import * as shape from "./plan-schema.ts";

const { strict, fields, value, duration, count } = shape;
const text = z.string();
const texts = z.record(text, text);
const parser = z.enum(["text", "verbatim", "json", "jsonl", "lines", "csv", "yaml", "auto", "binary"]);

const exec = strict({
  argv: z
    .array(z.union([text, z.number(), z.boolean(), strict({ flag: text, value })], "expected text or { flag, value }"))
    .min(1),
  parse: parser.optional(),
  stdin: value.optional(),
  env: fields.optional(),
  cwd: text.optional(),
  ok_codes: z.array(z.int()).optional(),
});

const http = strict({
  method: text.optional(),
  url: text,
  slashes: z.boolean().optional(),
  headers: z.union([fields, text]).optional(),
  query: z.union([fields, text]).optional(),
  body: value.optional(),
  encoding: z.enum(["json", "form", "multipart", "text"]).optional(),
  parse: parser.optional(),
  ok_codes: z.union([z.array(z.int()), z.literal("any")]).optional(),
  styles: z
    .record(text, strict({ style: text.optional(), explode: z.boolean().optional(), name: text.optional() }))
    .optional(),
  auth: z
    .union([
      strict({ basic: strict({ user: text, password: text }) }),
      strict({
        client_credentials: strict({ token_url: text, client_id: text, client_secret: text, scope: text.optional() }),
      }),
    ])
    .optional(),
  paginate: strict({ max_pages: count, page_param: text.optional(), items: text.optional() }).optional(),
});

const mcp = strict({
  server: strict({
    command: text.optional(),
    args: z.array(text).optional(),
    env: texts.optional(),
    cwd: text.optional(),
    url: text.optional(),
    headers: texts.optional(),
    transport: z.enum(["http", "sse"]).optional(),
    protocol: text.optional(),
  }),
  tool: text,
});

const conditions = {
  requires: strict({ program: text, install: text.optional() }).optional(),
  limits: strict({
    concurrency: count.optional(),
    rate: strict({ calls: count, per: duration }).optional(),
  }).optional(),
  timeout: duration.optional(),
  runs_on: shape.name.optional(),
};

export const capabilityShape = strict({
  ...conditions,
  description: text.optional(),
  effect: shape.effect.optional(),
  idempotent: z.boolean().optional(),
  examples: shape.examples.optional(),
  inputs: shape.inputs.optional(),
  output: shape.schema.optional(),
  exec: exec.optional(),
  http: http.optional(),
  mcp: mcp.optional(),
  builtin: text.optional(),
  steps: shape.steps.optional(),
  returns: value.optional(),
  select: shape.expression.optional(),
  retry: shape.retry.optional(),
  uses_model: z.boolean().optional(),
  hidden: z.boolean().optional(),
  display: strict({
    columns: z.array(strict({ header: text, field: text, width: count.optional() })).optional(),
    digest: z.array(strict({ label: text, field: text })).optional(),
  }).optional(),
}) satisfies z.ZodType<CapabilityDefinition>;

/** Without its capabilities, which are checked one by one so that a bad one does not sink the rest. */
export const manifestHeadShape = strict({
  $schema: text.optional(),
  namespace: shape.dottedName,
  description: text.optional(),
  ...conditions,
  passthrough: z.array(text).min(1).optional(),
  capabilities: z.record(text, z.unknown()),
});

export const manifestShape = manifestHeadShape.extend({ capabilities: z.record(shape.dottedName, capabilityShape) });
