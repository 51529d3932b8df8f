// The last try at a chore on files. A small model that cannot join typed steps can often write a line of bash, but it
// does so only when it is offered nothing else. The script is sandboxed, previewed and undone like any other.

import type { Catalog } from "../../catalog/catalog.ts";
import { isFields, type Value } from "../../core/value.ts";
import { TEXT } from "../../expression/variants.ts";
import type { Message } from "../../model/chat.ts";
import { namespaceOf } from "../../plan/capability.ts";
import { termsOf } from "../../search/terms.ts";
import type { Secrets } from "../../secrets/secrets.ts";
import { usable } from "./candidates.ts";
import { type Prompt, promptText, situation } from "./prompt.ts";
import { choice, record } from "./reply-schema.ts";
import type { DraftTask } from "./task.ts";

const SCRIPTS = ["script.read", "script.change"];
const FILE_NAMESPACES = ["fs", "text", "data"];
const BYTES_FOR_FILES = 1500;
/** What a plan can do and a script cannot. */
const BEYOND_A_SCRIPT = /"(schedule|wait|approve|until|handler)"/;

/** It has room for one script, since a small model that may write several steps rarely stops after the first. */
const SCHEMA = record({
  answer: { anyOf: [record({ script: TEXT, use: choice(SCRIPTS) }), record({ refusal: TEXT })] },
});

/** Whether a sandboxed script could do all that a reply set out to do. It goes by the text, which may be cut off. */
export function couldBeScript(catalog: Catalog, reply: string, task: DraftTask): boolean {
  const isPlainRequest = task.earlier === undefined && Object.keys(task.inputs ?? {}).length === 0;
  const used = (reply.match(/(?<=")[\w.-]+(?=")/g) ?? []).filter((word) => catalog.get(word));
  const onlyWorksOnFiles = used.length > 0 && used.every((id) => FILE_NAMESPACES.includes(namespaceOf(id)));
  if (!isPlainRequest || !onlyWorksOnFiles || BEYOND_A_SCRIPT.test(reply)) return false;
  // With no sandbox, a script's effect is unknown.
  return usable(catalog, SCRIPTS).filter(({ effect }) => effect !== "unknown").length === SCRIPTS.length;
}

function asPlan(reply: Value): Value {
  const answer = isFields(reply) ? reply.answer : undefined;
  if (!isFields(answer) || answer.script === undefined) return reply;
  return { answer: { steps: [{ id: "script", use: answer.use ?? null, with: { script: answer.script } }] } };
}

export function scriptPrompt({ request, cwd, look }: DraftTask, secrets: Secrets): Prompt {
  const files = look?.describe(BYTES_FOR_FILES, new Set(termsOf(request))) ?? [];
  const user = [situation(cwd), ...files, `Request: ${request}`].join("\n\n");
  const messages: Message[] = [
    { role: "system", content: promptText("script") },
    { role: "user", content: secrets.mask(user) as string },
  ];
  return { messages, candidates: SCRIPTS, named: [], schemaFor: () => SCHEMA, asPlan };
}
