import { toBehestError } from "../core/errors.ts";
import type { Schema } from "../core/schema.ts";
import { isFields } from "../core/value.ts";
import type { Home } from "../home/home.ts";
import { chat } from "./chat.ts";
import { rememberDialect } from "./dialect.ts";
import { modelEndpoint } from "./endpoint.ts";

const SCHEMA: Schema = {
  type: "object",
  properties: { ok: { type: "boolean" } },
  required: ["ok"],
  additionalProperties: false,
};

const MODE_DESCRIPTIONS = {
  json_schema: "takes a JSON schema",
  json_object: "has JSON mode",
  prompt: "is asked for JSON in words",
};

/** Tests the model with one small request. What was learned about its dialect is forgotten first. */
export async function probe(home: Home): Promise<{ ok: boolean; detail: string }> {
  const endpoint = modelEndpoint(home);
  if (endpoint) rememberDialect(home, endpoint);
  try {
    const messages = [{ role: "user" as const, content: 'Reply with this JSON and nothing else: {"ok": true}' }];
    const { value, mode = "prompt" } = await chat(home, { messages, schema: SCHEMA, strict: true });
    const model = `${endpoint?.name} at ${endpoint?.base_url}`;
    if (isFields(value)) return { ok: true, detail: `${model} answers, and ${MODE_DESCRIPTIONS[mode]}.` };
    return { ok: false, detail: `${model} answers, but not in JSON. Choose an instruction-tuned model.` };
  } catch (error) {
    const { message, suggestion } = toBehestError(error);
    return { ok: false, detail: `${message} ${suggestion}` };
  }
}
