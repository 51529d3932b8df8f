// The last try at a chore on files. A small model that cannot join typed steps can often write a line of bash, but it
// does so only when it is offered nothing else. The script is sandboxed, previewed and undone like any other.

import type { Catalog } from "../../catalog/catalog.ts";
import { isFields, toText } from "../../core/value.ts";
import type { Message } from "../../model/chat.ts";
import { namespaceOf } from "../../plan/capability.ts";
import { termsOf } from "../../search/terms.ts";
import type { Secrets } from "../../secrets/secrets.ts";
import { usable } from "./candidates.ts";
import type { Drafted } from "./parse-reply.ts";
import { type Prompt, promptText, situation } from "./prompt.ts";
import { replySchema } from "./reply-schema.ts";
import { shownInputs } from "./signature.ts";
import type { DraftTask } from "./task.ts";

const SCRIPTS = ["script.read", "script.change"];
const FILE_NAMESPACES = ["fs", "text", "data"];
const BYTES_FOR_FILES = 1500;
const BYTES_FOR_SCHEMA = 4000;

/** Whether a sandboxed script could do all that this draft set out to do. */
export function couldBeScript(catalog: Catalog, { plan, schedule }: Drafted, task: DraftTask): boolean {
  const isPlainRequest = task.earlier === undefined && Object.keys(task.inputs ?? {}).length === 0 && !schedule;
  const steps = Array.isArray(plan.steps) ? plan.steps.filter(isFields) : [];
  const onlyWorksOnFiles =
    steps.length > 0 && steps.every(({ use }) => FILE_NAMESPACES.includes(namespaceOf(toText(use))));
  if (!isPlainRequest || !onlyWorksOnFiles) return false;
  // With no sandbox, a script's effect is unknown.
  return usable(catalog, SCRIPTS).filter(({ effect }) => effect !== "unknown").length === SCRIPTS.length;
}

export function scriptPrompt(catalog: Catalog, { request, cwd, look }: DraftTask, secrets: Secrets): Prompt {
  const terms = new Set(termsOf(request));
  const user = [situation(cwd), ...(look?.describe(BYTES_FOR_FILES, terms) ?? []), `Request: ${request}`].join("\n\n");
  const messages: Message[] = [
    { role: "system", content: promptText("script") },
    { role: "user", content: secrets.mask(user) as string },
  ];
  const offers = usable(catalog, SCRIPTS).map((capability) => ({
    capability,
    inputs: shownInputs(capability, terms, 0),
  }));
  return { messages, candidates: SCRIPTS, named: [], schemaFor: () => replySchema(offers, false, BYTES_FOR_SCHEMA) };
}
