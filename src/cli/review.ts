import { BehestError, toBehestError } from "../core/errors.ts";
import { own } from "../core/value.ts";
import type { AskInput, AskResult } from "../operations/handlers/planner.ts";
import { isRequired } from "../plan/inputs.ts";
import type { Explanation } from "../planner/model/task.ts";
import type { Cli } from "./action.ts";
import { toArguments } from "./inputs.ts";
import { interruptibly } from "./run-job.ts";
import { showExplanation } from "./views/explain.ts";
import { showDiff, showPlan } from "./views/plan.ts";
import { color, oneLine, safeText } from "./views/text.ts";

// The conversation that a person has with `ask`.

const MOST_QUESTIONS = 3;
const PATIENCE_MS = 300;

const output = process.stderr;
const say = (text: string) => output.write(`${text}\n\n`);
const prompts = () => import("@clack/prompts");

export function showAsked(asked: AskResult, { withNextStep = false } = {}): string {
  const next =
    withNextStep && asked.verdict.action !== "deny" && color.dim(`To run it: behest execute ${asked.plan.id}`);
  const plan = [showPlan(asked), next].filter(Boolean).join("\n");
  const diff = asked.diff !== undefined && showDiff({ diff: asked.diff });
  return [asked.explain && showExplanation(asked.explain), diff, plan].filter(Boolean).join("\n\n");
}

async function askPerson(message: string): Promise<string | undefined> {
  const answer = await (await prompts()).text({ message: oneLine(message), output });
  return (typeof answer === "string" && answer.trim()) || undefined;
}

async function withPlanningNotice<T>(work: Promise<T>): Promise<T> {
  const timer = output.isTTY ? setTimeout(() => output.write(color.dim("Planning… ")), PATIENCE_MS) : undefined;
  try {
    return await work;
  } finally {
    clearTimeout(timer);
    if (timer) output.write("\r\x1b[K");
  }
}

/** Asks for a plan, and at a terminal passes the model's questions on. */
export async function draft(cli: Cli, request: string, options: Partial<AskInput>, asked = 0): Promise<AskResult> {
  try {
    return await withPlanningNotice(interruptibly((signal) => cli.behest.ask(request, { ...options, signal })));
  } catch (error) {
    const { question, explain } = (toBehestError(error).data ?? {}) as { question?: string; explain?: Explanation };
    if (explain) say(showExplanation(explain));
    const answer = question && cli.interactive && asked < MOST_QUESTIONS && (await askPerson(question));
    if (!answer) throw error;
    return draft(cli, `${request} (${question} ${answer})`, options, asked + 1);
  }
}

const unfilledInputs = ({ plan }: AskResult) =>
  Object.entries(plan.inputs).filter(([name, input]) => isRequired(input) && own(plan.values, name) === undefined);

/** The plan that a choice leads to, or nothing if the person backs out of it. */
async function change(
  cli: Cli,
  asked: AskResult,
  choice: string,
  { explain }: Partial<AskInput>,
): Promise<AskResult | undefined> {
  const { plan, planner } = asked;
  if (choice === "edit") return { ...(await (await import("./editor.ts")).editPlan(cli, plan)), planner };
  if (choice === "revise") {
    const words = await askPerson("What should change?");
    return words ? draft(cli, words, { revise: plan.id, explain }) : undefined;
  }
  const words: [string, string][] = [];
  for (const [name, { description }] of unfilledInputs(asked)) {
    const value = await askPerson(description ? `${name} (${description})` : name);
    if (!value) return undefined;
    words.push([name, value]);
  }
  return { ...(await cli.behest.plan(plan.id, { inputs: toArguments(words, plan.inputs) })), planner };
}

/** Offers run, revise, edit or cancel, until the person chooses to run the plan that they last saw. */
export async function review(cli: Cli, asked: AskResult, options: Partial<AskInput>): Promise<AskResult> {
  const { plan, verdict } = asked;
  const go =
    unfilledInputs(asked).length > 0 ? { value: "fill", label: "Fill in its inputs" } : { value: "run", label: "Run" };
  const mayRun = verdict.action !== "deny";
  const choice = await (await prompts()).select({
    message: "What now?",
    options: [
      ...(mayRun ? [go] : []),
      { value: "revise", label: "Revise", hint: "say what to change" },
      { value: "edit", label: "Edit", hint: "in your editor" },
      { value: "cancel", label: "Cancel" },
    ],
    // A stray Enter must not run what cannot be taken back.
    initialValue: mayRun && verdict.unseen.length === 0 ? go.value : "cancel",
    output,
  });
  if (choice === "run") return asked;
  if (typeof choice !== "string" || choice === "cancel") {
    const anew = asked.planner === "recall" ? " For a new draft, ask with --fresh." : "";
    throw new BehestError("cancelled", "Nothing ran.", {
      suggestion: `The plan is kept as ${plan.id}.${anew}`,
      data: asked,
    });
  }
  const changed = await change(cli, asked, choice, options).catch((error) => {
    const { message, suggestion } = toBehestError(error);
    say(`${color.red(safeText(message))}\n${color.dim(safeText(suggestion))}`);
  });
  if (changed) say(`\n${showAsked(changed)}`);
  return review(cli, changed ?? asked, options);
}
