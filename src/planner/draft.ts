import type { Catalog } from "../catalog/catalog.ts";
import { type ChatReply, chat, type Message, noUsage, type Usage } from "../drivers/model/chat.ts";
import type { Mode } from "../drivers/model/dialect.ts";
import { ModelFailure } from "../drivers/model/failures.ts";
import { Secrets } from "../drivers/secrets.ts";
import { BehestError, describeFault, type Fault, invalid, messageOf, toBehestError } from "../errors.ts";
import { type Fields, toJson, type Value } from "../expression/value.ts";
import type { Inputs } from "../plan/capability.ts";
import type { Doubt, PlanDefinition } from "../plan/plan.ts";
import { type Answer, readAnswer } from "./answer.ts";
import { type Examined, examine } from "./examine.ts";
import { type Brief, buildPrompt, fitsBody, type Prompt, promptText } from "./prompt.ts";
import { clip } from "./signature.ts";

export interface Task extends Brief {
  /** Inputs whose values are at hand, such as piped data. The plan gets those that it reads. */
  inputs?: Inputs;
  values?: Fields;
  /** For a follow-up: the earlier request and plan, and all else that a value may rightly come from. */
  earlier?: string;
  /** More that can be wrong with a plan for this task. */
  check?: (definition: PlanDefinition) => Fault[];
  /** The steps that ran side by side in the plan to revise. */
  stages?: string[][];
  signal?: AbortSignal;
}

export interface Attempt {
  reply: string;
  faults: Fault[];
  usage: Usage;
  duration_ms: number;
}

/** How a draft came about. It is filled in as the work goes, so that a failure can be explained too. */
export interface Explanation {
  candidates: string[];
  messages: Message[];
  mode?: Mode;
  attempts: Attempt[];
  usage: Usage;
}

/** A plan that passes its check, and what is still doubtful about it. */
export interface Draft {
  definition: PlanDefinition;
  doubts: Doubt[];
}

const REPAIRS = 2;
const FAULTS_SHOWN = 8;
const REPLY_SHOWN = 4000;
const SMALLEST_SHARE = 0.25;

/** A reply that is nested too deep to read, or that garbles a secret's mark, is one more bad draft. */
function understand(reply: Value | undefined, secrets: Secrets, catalog: Catalog, { stages }: Task): Answer {
  try {
    return readAnswer(secrets.unmask(reply ?? null), catalog.get, stages);
  } catch (error) {
    return { place: "", message: `the reply cannot be read: ${messageOf(error)}` };
  }
}

/** The plans that pass their check, as the model repairs its drafts. It throws when the model gives up, or the repairs are used up. */
async function* drafts(catalog: Catalog, given: Task, explanation: Explanation): AsyncGenerator<Draft> {
  const { home } = catalog;
  const secrets = new Secrets(home);
  let task = given;
  let share = 1;
  let prompt: Prompt | undefined;
  let repair: Message[] = [];
  const failed: string[] = [];

  while (true) {
    prompt ??= await buildPrompt(catalog, task, share, repair);
    const messages = [...prompt.messages, ...repair];
    Object.assign(explanation, { candidates: prompt.candidates, messages: prompt.messages });
    const started = performance.now();
    const usage = noUsage();
    let reply: ChatReply;
    try {
      reply = await chat(home, {
        messages,
        schema: prompt.schemaFor(repair),
        strict: true,
        signal: task.signal,
        usage,
      });
    } catch (error) {
      if (!(error instanceof ModelFailure && error.kind === "overflow") || share <= SMALLEST_SHARE) throw error;
      share /= 2;
      prompt = undefined;
      continue;
    } finally {
      for (const count of Object.keys(usage) as (keyof Usage)[]) explanation.usage[count] += usage[count];
    }
    const { text, value, mode } = reply;
    const attempt: Attempt = { reply: text, faults: [], usage, duration_ms: Math.round(performance.now() - started) };
    explanation.attempts.push(attempt);
    explanation.mode = mode;

    const answer = understand(value, secrets, catalog, task);
    if ("question" in answer) {
      const question = secrets.redact(answer.question);
      const suggestion = "Ask again, with the answer in the request.";
      throw new BehestError("validation_error", `The model asks: ${question}`, { suggestion, data: { question } });
    }
    if ("refusal" in answer || ("search" in answer && task.search)) {
      const refusal = secrets.redact("refusal" in answer ? answer.refusal : `nothing was found for "${answer.search}"`);
      throw new BehestError("resource_not_found", `The model cannot plan this: ${refusal}`, {
        suggestion: "See `behest search WORDS`, or add a tool with `behest openapi add`, `mcp add` or `discover cli`.",
        data: { refusal },
      });
    }
    if ("search" in answer) {
      task = { ...task, search: answer.search.slice(0, 500) };
      [prompt, repair] = [undefined, []];
      continue;
    }

    const examined: Examined =
      "plan" in answer ? await examine(catalog, answer, task, prompt.candidates, secrets) : { faults: [answer] };
    const redacted = <T extends Fault>(all: T[] = []) =>
      all.map((fault) => ({ ...fault, message: secrets.redact(fault.message) }));
    const { definition, faults } = examined;
    const doubts = redacted(examined.doubts);
    attempt.faults = [...redacted(faults), ...doubts];
    if (definition && faults.length === 0) yield { definition, doubts };
    const drafted = "plan" in answer ? toJson(value) : text;
    // A model that repeats itself will not do better. Only a blank reply may be chance.
    if (failed.length === REPAIRS || (drafted && failed.includes(drafted))) {
      const { message, data } = invalid("The model's plan, after repair, still", attempt.faults);
      const suggestion = "Reword the request, or use a stronger model. --explain shows each draft.";
      throw new BehestError("validation_error", message, { suggestion, data });
    }
    failed.push(drafted);
    const listed = attempt.faults.slice(0, FAULTS_SHOWN).map((fault) => `- ${clip(describeFault(fault), 300)}`);
    const content = promptText("repair", {
      faults: listed.join("\n"),
      request: clip(secrets.mask(task.request) as string, 600),
    });
    repair = [
      { role: "assistant", content: drafted.slice(0, REPLY_SHOWN) || "(nothing)" },
      { role: "user", content },
    ];
    if (fitsBody(prompt, repair)) continue;
    // Other candidates make way for the repair, but not those that the draft uses.
    const used: string[] = prompt.candidates.filter((id) => drafted.includes(`"${id}"`));
    task = { ...task, pinned: [...(task.pinned ?? []), ...used] };
    prompt = undefined;
  }
}

const isRisky = ({ doubts }: Draft): boolean => doubts.some(({ risky }) => risky);
const isSurer = (a: Draft, b: Draft): boolean =>
  isRisky(a) === isRisky(b) ? a.doubts.length < b.doubts.length : isRisky(b);

/** One call for a plan that is right, one more for a search, and a bounded number for repairs. */
export async function draft(catalog: Catalog, task: Task, explanation: Explanation): Promise<Draft> {
  let doubtful: Draft | undefined;
  try {
    for await (const next of drafts(catalog, task, explanation)) {
      if (doubtful) return isSurer(next, doubtful) ? next : doubtful;
      if (next.doubts.length === 0) return next;
      doubtful = next;
    }
  } catch (error) {
    // A doubt may be unfounded, so a second look that fails does not cost the plan. One that confirms it does.
    const { type, data } = toBehestError(error);
    const { question, refusal } = (data ?? {}) as Fields;
    if (!doubtful || question || (refusal && isRisky(doubtful))) throw error;
    if (type === "cancelled" || type === "internal_error") throw error;
  }
  return doubtful as Draft;
}
