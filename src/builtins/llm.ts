import { Validator } from "@cfworker/json-schema";
import { CallFailure } from "../core/call-failure.ts";
import type { Schema } from "../core/schema.ts";
import { isFields, toJson, toText, type Value } from "../core/value.ts";
import { packageFile, readText } from "../home/files.ts";
import { chat, type Message } from "../model/chat.ts";
import type { BuiltinCall, CallWith } from "./builtin.ts";

type ModelCall = CallWith<{ input: Value; instructions?: string }>;

function firstMessages({ args, session }: ModelCall, prompt: string, schema?: Schema): Message[] {
  const parts = [
    readText(packageFile("prompts", `llm-${prompt}.md`)).trim(),
    args.instructions,
    schema && toJson(schema),
  ];
  return [
    { role: "system", content: session.secrets.redact(parts.filter(Boolean).join("\n\n")) },
    { role: "user", content: session.secrets.redact(toText(args.input)) },
  ];
}

async function ask(call: ModelCall, messages: Message[], schema?: Schema) {
  const reply = await chat(call.session.home, { messages, schema, signal: call.signal });
  call.log("note", `${reply.usage.prompt_tokens} tokens to the model, ${reply.usage.completion_tokens} from it`);
  return reply;
}

/** Asks for a value that fits the schema. If the reply does not fit, the model is told why and gets one more try. */
async function askForJson(call: ModelCall, prompt: string, wanted: Schema): Promise<Value> {
  const schema: Schema = { type: "object", properties: { answer: wanted }, required: ["answer"] };
  const validator = new Validator(structuredClone(schema) as object);
  const messages = firstMessages(call, prompt, schema);
  for (let isLastTry = false; ; isLastTry = true) {
    const { text, value = null } = await ask(call, messages, schema);
    const fault = validator.validate(JSON.parse(toJson(value))).errors.at(-1);
    if (!fault && isFields(value)) return value.answer ?? null;
    if (isLastTry) {
      throw new CallFailure(`The model's answer does not fit the schema: ${fault?.error}`, {
        suggestion: "Simplify the schema, add `instructions`, or use a stronger model.",
      });
    }
    messages.push(
      { role: "assistant", content: text },
      { role: "user", content: `${fault?.error} Send the JSON again.` },
    );
  }
}

export async function summarize(call: BuiltinCall<"llm.summarize">): Promise<string> {
  const { text } = await ask(call, firstMessages(call, "summarize"));
  if (text.trim()) return text.trim();
  throw new CallFailure("The model's answer was empty.", { suggestion: "Try again.", retryable: true });
}

export const classify = (call: BuiltinCall<"llm.classify">) =>
  askForJson(call, "classify", { type: "string", enum: call.args.labels }) as Promise<string>;

export const extract = (call: BuiltinCall<"llm.extract">) => askForJson(call, "extract", call.args.schema);
