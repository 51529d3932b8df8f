import { BehestError, toBehestError } from "../core/errors.ts";
import { own } from "../core/value.ts";
import type { AskInput, AskResult } from "../operations/handlers/planner.ts";
import { isRequired } from "../plan/inputs.ts";
import type { Explanation } from "../planner/model/task.ts";
import type { Cli } from "./action.ts";
import { toArguments } from "./inputs.ts";
import { choose, type MenuChoice } from "./menu.ts";
import { samplesOption } from "./offer-samples.ts";
import { keepingSchedule, reviewSchedule, showOffer } from "./offer-schedule.ts";
import { type Reviewed, reviewPlan } from "./review.ts";
import { interruptibly } from "./run-job.ts";
import { showExplanation } from "./views/explain.ts";
import { nextSteps, showDiff, showPlan } from "./views/plan.ts";
import { color, oneLine, say, showError } from "./views/text.ts";

// The conversation that a person has with `ask`.

const MOST_QUESTIONS = 3;
const PATIENCE_MS = 300;

const output = process.stderr;
const prompts = () => import("@clack/prompts");

export function showAsked(asked: AskResult, { withNextStep = false } = {}): string {
  const plan = [showPlan(asked), ...showOffer(asked), ...(withNextStep ? nextSteps(asked) : [])].join("\n");
  const diff = asked.diff !== undefined && showDiff({ diff: asked.diff });
  return [asked.explain && showExplanation(asked.explain), diff, plan].filter(Boolean).join("\n\n");
}

async function askPerson(message: string): Promise<string | undefined> {
  const answer = await (await prompts()).text({ message: oneLine(message), output });
  return (typeof answer === "string" && answer.trim()) || undefined;
}

async function withPlanningNotice<T>(work: (cancelNotice: () => void) => Promise<T>): Promise<T> {
  const timer = output.isTTY ? setTimeout(() => output.write(color.dim("Planning… ")), PATIENCE_MS) : undefined;
  try {
    return await work(() => clearTimeout(timer));
  } finally {
    clearTimeout(timer);
    if (timer) output.write("\r\x1b[K");
  }
}

/** What an error says about why there is no plan. Only the planner that needs no model gives `unplaced`. */
interface NoPlan {
  question?: string;
  explain?: Explanation;
  unplaced?: string[];
}

/** Asks for a plan. At a terminal, it passes a planner's questions on, and offers a model where one is needed. */
export async function draft(cli: Cli, request: string, options: Partial<AskInput>, asked = 0): Promise<AskResult> {
  try {
    return await withPlanningNotice((cancelNotice) =>
      interruptibly((signal) => cli.behest.ask(request, { ...options, ...samplesOption(cli, cancelNotice), signal })),
    );
  } catch (error) {
    const { question, explain, unplaced } = (toBehestError(error).data ?? {}) as NoPlan;
    if (explain) say(showExplanation(explain));
    if (unplaced && cli.interactive) {
      await (await import("./offer-model.ts")).offerModel(cli, toBehestError(error));
      return draft(cli, request, options, asked);
    }
    const answer = question && cli.interactive && asked < MOST_QUESTIONS && (await askPerson(question));
    if (!answer) throw error;
    return draft(cli, `${request} (${question} ${answer})`, options, asked + 1);
  }
}

const unfilledInputs = ({ plan }: AskResult) =>
  Object.entries(plan.inputs).filter(([name, input]) => isRequired(input) && own(plan.values, name) === undefined);

type Change = "fill" | "revise" | "edit";

const FILL: MenuChoice<Change> = { value: "fill", label: "Fill in its inputs" };
const REWRITES: MenuChoice<Change>[] = [
  { value: "revise", label: "Revise", hint: "say what to change" },
  { value: "edit", label: "Edit", hint: "in your editor" },
];

/** The plan that a choice leads to, or nothing if the person backs out of it. */
async function change(
  cli: Cli,
  asked: AskResult,
  choice: Change,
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

async function reviewOnce(
  cli: Cli,
  asked: AskResult,
  { concurrency }: Partial<AskInput>,
): Promise<Reviewed<Change> | Pick<AskResult, "scheduled">> {
  const { plan, verdict } = asked;
  const offer = async (choices: MenuChoice<Change>[], initial: Change | "cancel") => ({
    choice: await interruptibly((signal) => choose(choices, initial, signal)),
  });
  if (verdict.action === "deny") return offer(REWRITES, "cancel");
  if (unfilledInputs(asked).length > 0) return offer([FILL, ...REWRITES], "fill");
  const offered = asked.schedule && (await reviewSchedule(cli, plan.id, asked.schedule, REWRITES));
  if (offered) return offered;
  return reviewPlan(cli, {
    shown: asked,
    start: (chosen) => cli.behest.execute(plan.id, { ...chosen, concurrency }),
    others: REWRITES,
    // A stray Enter must not run what is destructive, or sends data away.
    suggestsRun: verdict.unseen.length === 0,
  });
}

/** Lets a person revise and edit a plan, until they run the one that they last saw, or cancel. */
export async function converse(cli: Cli, asked: AskResult, options: Partial<AskInput>): Promise<AskResult> {
  const reviewed = await reviewOnce(cli, asked, options);
  if (!("choice" in reviewed)) return { ...asked, ...reviewed };
  if (reviewed.choice === "cancel") {
    const anew = asked.planner === "recall" ? " For a new draft, ask with --fresh." : "";
    throw new BehestError("cancelled", "Nothing was changed.", {
      suggestion: `The plan is kept as ${asked.plan.id}.${anew}`,
      data: asked,
    });
  }
  const changed = await change(cli, asked, reviewed.choice, options).then(
    (plan) => plan && keepingSchedule(cli, plan, asked),
    (error) => say(showError(toBehestError(error))),
  );
  if (changed) say(`\n${showAsked(changed)}`);
  return converse(cli, changed ?? asked, options);
}
