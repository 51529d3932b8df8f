import type { Catalog } from "../catalog/catalog.ts";
import { type ChatReply, chat, type Message, noUsage, type Usage } from "../drivers/model/chat.ts";
import type { Mode } from "../drivers/model/dialect.ts";
import { ModelFailure } from "../drivers/model/failures.ts";
import { Secrets } from "../drivers/secrets.ts";
import { BehestError, describeFault, type Fault, invalid, messageOf } from "../errors.ts";
import { type Fields, isFields, own, toJson, type Value } from "../expression/value.ts";
import type { Inputs } from "../plan/capability.ts";
import { checkPlan } from "../plan/check.ts";
import type { PlanDefinition } from "../plan/plan.ts";
import { type Answer, readAnswer } from "./answer.ts";
import { placeholders } from "./grounding.ts";
import { literalsOf } from "./literals.ts";
import { type Brief, buildPrompt, fitsBody, type Prompt, promptText } from "./prompt.ts";
import { clip } from "./signature.ts";

export interface Task extends Brief {
  /** Inputs whose values are at hand, such as piped data. The plan gets those that it reads. */
  inputs?: Inputs;
  values?: Fields;
  /** All that the user has said, where that is more than the request. */
  said?: string;
  /** More that can be wrong with a plan for this task. */
  check?: (definition: PlanDefinition) => Fault[];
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

const REPAIRS = 2;
const FAULTS_SHOWN = 8;
const REPLY_SHOWN = 4000;
const SMALLEST_SHARE = 0.25;

const PLAIN_BRACKETS = 50;

/** Most drafts are a few calls and nothing else. Loading zod to confirm that would be a tenth of `ask`'s own time. */
function isPlain(plan: Fields): plan is Fields & PlanDefinition {
  const { steps, output, description = "", ...rest } = plan;
  const isCall = (step: Value) => {
    const { id, use, with: args = {}, ...more } = isFields(step) ? step : ({} as Fields);
    const named = typeof id === "string" && /^\w+$/.test(id) && typeof use === "string";
    return named && isFields(args) && Object.keys(more).length === 0;
  };
  const small = toJson(plan).split(/[{[]/).length < PLAIN_BRACKETS;
  const bare = typeof description === "string" && Object.keys(rest).length === 0;
  return small && bare && Array.isArray(steps) && steps.length > 0 && steps.every(isCall);
}

interface Examined {
  definition?: PlanDefinition;
  faults: Fault[];
}

/** The plan with the inputs at hand, and all that is wrong with it. */
async function examine(catalog: Catalog, plan: Fields, task: Task): Promise<Examined> {
  const parsed = isPlain(plan) ? { definition: plan, faults: [] } : (await import("../plan/shapes.ts")).parsePlan(plan);
  if (!parsed.definition) return { faults: parsed.faults.map(({ path, ...fault }) => fault) };
  const inputs = { ...parsed.definition.inputs, ...task.inputs };
  const definition = { ...parsed.definition, inputs };
  const values = Object.fromEntries(Object.entries(task.values ?? {}).filter(([name]) => own(inputs, name)));
  // The values count as unknown, so that no fault quotes them to the model.
  const { faults } = checkPlan(definition, {
    lookup: catalog.get,
    ids: catalog.ids,
    values,
    piped: Object.keys(values),
  });
  for (const { id, use } of definition.steps.flatMap((step) => [step, { ...step, use: step.undo?.use }])) {
    const capability = catalog.get(use ?? "");
    if (capability && (capability.hidden || !catalog.isAvailable(capability))) {
      const why = capability.hidden ? "is not offered" : "needs a program that is not installed";
      faults.push({ place: `steps.${id}.use`, message: `\`${use}\` ${why}`, suggestion: "use a listed capability" });
    }
  }
  if (faults.length > 0) return { faults };
  const invented = placeholders(literalsOf(definition, catalog.get), task.said ?? task.request);
  return { definition, faults: [...invented, ...(task.check?.(definition) ?? [])] };
}

/** A reply that is nested too deep to read, or that garbles a secret's mark, is one more bad draft. */
function understand(reply: Value | undefined, secrets: Secrets, catalog: Catalog): Answer {
  try {
    return readAnswer(secrets.unmask(reply ?? null), catalog.get);
  } catch (error) {
    return { place: "", message: `the reply cannot be read: ${messageOf(error)}` };
  }
}

/** One call for a plan that is right, one more for a search, and a bounded number for repairs. */
export async function draft(catalog: Catalog, given: Task, explanation: Explanation): Promise<PlanDefinition> {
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
      reply = await chat(home, { messages, schema: prompt.schema, strict: true, signal: task.signal, usage });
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

    const answer = understand(value, secrets, catalog);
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

    const { definition, faults } = "plan" in answer ? await examine(catalog, answer.plan, task) : { faults: [answer] };
    if (definition && faults.length === 0) return definition;
    attempt.faults = faults.map((fault) => ({ ...fault, message: secrets.redact(fault.message) }));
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
