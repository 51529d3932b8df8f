import { z } from "zod";
import { flattenSchema, type Schema } from "../../core/schema.ts";
import { type Fields, isFields, mapValues, own, toText, type Value } from "../../core/value.ts";
import type { CapabilityDefinition, McpServer } from "../../plan/capability.ts";
import type { Effect } from "../../plan/effect.ts";
import type { Inputs } from "../../plan/inputs.ts";
import { atPointer, type Skipped, toName } from "../source.ts";
import { tryConvert } from "../try-convert.ts";

/** Enough for any real schema; references that fan out further are left open. */
const MAX_REFERENCES = 2000;

const schemaShape = z.record(z.string(), z.custom<Value>());
const hint = z.boolean().optional().catch(undefined);
const toolShape = z.object({
  name: z.string().min(1),
  title: z.string().nullish(),
  description: z.string().nullish(),
  inputSchema: schemaShape.nullish(),
  outputSchema: schemaShape.nullish(),
  annotations: z.object({ readOnlyHint: hint, destructiveHint: hint, idempotentHint: hint }).nullish(),
  execution: z.object({ taskSupport: z.string().optional() }).nullish(),
});
type ImportedTool = z.infer<typeof toolShape>;

/** Each tool as a capability. A tool that cannot be one is skipped, and the others are still imported. */
export function toCapabilities(tools: unknown[], server: McpServer, trust: boolean) {
  const capabilities = new Map<string, CapabilityDefinition>();
  const skipped: Skipped[] = [];
  for (const [index, listed] of tools.entries()) {
    tryConvert(skipped, isFields(listed) && listed.name ? String(listed.name) : `tool ${index + 1}`, () => {
      const tool = toolShape.parse(listed);
      if (tool.execution?.taskSupport === "required") throw new Error("it runs only as an MCP task");
      const name = tool.name.split(".").map(toName).join(".");
      const earlier = capabilities.get(name)?.mcp?.tool;
      if (earlier === undefined) capabilities.set(name, toCapability(tool, server, trust));
      else if (earlier !== tool.name) throw new Error(`its id would be that of ${earlier}`);
    });
  }
  return { capabilities: Object.fromEntries(capabilities), skipped };
}

function toCapability(tool: ImportedTool, server: McpServer, trust: boolean): CapabilityDefinition {
  const effect = effectOf(tool, trust);
  return {
    description: tool.description?.trim() || tool.title || tool.name,
    effect,
    idempotent: effect === "read" || (trust && tool.annotations?.idempotentHint === true),
    inputs: toInputs(inlined(tool.inputSchema ?? {}), trust),
    ...(tool.outputSchema && { output: inlined(tool.outputSchema) }),
    mcp: { server, tool: tool.name },
  };
}

/** Hints are the server's own claims: they can always raise the effect, and lower it only if the user trusts them. */
function effectOf({ annotations }: ImportedTool, trust: boolean): Effect {
  const { readOnlyHint, destructiveHint } = annotations ?? {};
  // The protocol gives `destructiveHint` no meaning on a read-only tool, and some SDKs fill in its default, true.
  if (readOnlyHint) return trust ? "read" : "unknown";
  if (destructiveHint) return "destructive";
  return trust && destructiveHint === false ? "write" : "unknown";
}

function toInputs(schema: Schema, trust: boolean): Inputs {
  const parts = [schema, ...(schema.allOf ?? [])];
  const required = new Set(parts.flatMap((part) => part.required ?? []));
  const properties: Record<string, Schema> = {};
  for (const [name, property] of flattenSchema(schema).flatMap((part) => Object.entries(part.properties ?? {}))) {
    const earlier = own(properties, name);
    properties[name] = earlier ? { anyOf: [earlier, property] } : property;
  }
  return mapValues(properties, (property, name) => {
    // `raises`, `stream` and `optional` are behest's own keywords, which a server may not set.
    const { raises, stream, optional, default: preset, ...input } = property;
    return {
      ...input,
      // A trusted read runs unasked, so the policy must know when it is being given an address.
      ...(trust && /^ur[il]$/i.test(name) && input.type === "string" && { format: "uri" }),
      ...(preset !== undefined && preset !== null && { default: preset }),
      ...(!required.has(name) && { optional: true }),
    };
  });
}

/** A pattern in another language's dialect, such as Python's `(?P<x>…)`, is left to the server. */
function isPattern(source: string): boolean {
  try {
    return Boolean(new RegExp(source, "u"));
  } catch {
    return false;
  }
}

/** JSON Schema's draft 4 writes `minimum: 0, exclusiveMinimum: true` where later drafts write `exclusiveMinimum: 0`. */
function withNumericBounds(schema: Fields): Fields {
  const converted = { ...schema };
  for (const [exclusive, bound] of Object.entries({ exclusiveMinimum: "minimum", exclusiveMaximum: "maximum" })) {
    if (typeof schema[exclusive] !== "boolean") continue;
    delete converted[exclusive];
    if (schema[exclusive] && typeof schema[bound] === "number") converted[exclusive] = schema[bound];
  }
  return converted;
}

/** Puts each `$ref` in its place, since an input stands apart from the tool's `$defs`. A cycle is cut with `{}`. */
function inlined(root: Record<string, Value>): Schema {
  let references = 0;
  const expand = (node: Value, open: string[]): Value => {
    if (Array.isArray(node)) return node.map((item) => expand(item, open));
    if (!isFields(node)) return node;
    const { $ref, ...rest } = node;
    if (typeof node.pattern === "string" && !isPattern(node.pattern)) {
      const { pattern, ...checkable } = node;
      return expand(checkable, open);
    }
    if (node.format === "date-time" || node.format === "time") {
      // Python takes and gives times with no zone, which these formats forbid, so the format is only a hint.
      const { format, description, ...lenient } = node;
      return expand({ ...lenient, description: `${toText(description)} (${format})`.trim() }, open);
    }
    if (typeof node.exclusiveMinimum === "boolean" || typeof node.exclusiveMaximum === "boolean") {
      return expand(withNumericBounds(node), open);
    }
    if (typeof $ref !== "string") return mapValues(node, (child) => expand(child, open));
    const followed = $ref.startsWith("#") && !open.includes($ref) && references++ < MAX_REFERENCES;
    const target = followed ? atPointer(root, $ref) : undefined;
    return expand({ ...(isFields(target) && target), ...rest }, [...open, $ref]);
  };
  const { $defs, definitions, $schema, ...schema } = root;
  return expand(schema, ["#"]) as Schema;
}
