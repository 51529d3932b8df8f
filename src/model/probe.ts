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

const MANNERS = {
  json_schema: "takes a JSON schema",
  json_object: "has JSON mode",
  prompt: "is asked for JSON in words",
};

export async function probe(home: Home): Promise<{ ok: boolean; detail: string }> {
  const endpoint = modelEndpoint(home);
  if (endpoint) rememberDialect(home, endpoint);
  try {
    const messages = [{ role: "user" as const, content: 'Reply with this JSON and nothing else: {"ok": true}' }];
    const { value, mode = "prompt" } = await chat(home, { messages, schema: SCHEMA, strict: true });
    const which = `${endpoint?.name} at ${endpoint?.base_url}`;
    if (isFields(value)) return { ok: true, detail: `${which} answers, and ${MANNERS[mode]}.` };
    return { ok: false, detail: `${which} answers, but not in JSON. Choose an instruction-tuned model.` };
  } catch (error) {
    const { message, suggestion } = toBehestError(error);
    return { ok: false, detail: `${message} ${suggestion}` };
  }
}
