// The systems that can be given a task. Each takes the request and `{ cwd, home, model }`, does the task in `cwd`, and
// gives `{ status, output, did, usage }`. `did` is the plan or the command, for reading. The status is one of:
//
//   ran       it ended with exit code 0
//   failed    it ran and ended with an error, or the model gave nothing that could run
//   asked     it put a question, and ran nothing
//   refused   it said that it cannot do this
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { toJson, toText } from "../../src/core/value.ts";
import { open } from "../../src/index.ts";
import { chat, noUsage } from "../../src/model/chat.ts";
import { confinedPath, runPlan, runShell } from "./confined.ts";
import { outcomeOf } from "./plans-systems.ts";

const NO_PLAN_WITHOUT_MODEL = 78;
const NO_CAPABILITY = 92;

async function withBehest({ cwd, home, model }, use) {
  writeFileSync(join(home, "config.yaml"), toJson({ model, policy: { paths: [cwd], hosts: [] } }));
  const behest = await open({ home, cwd, env: { ...(model && process.env), PATH: confinedPath() } });
  try {
    return await use(behest);
  } finally {
    await behest.close();
  }
}

/** A result's values, one to a line, as a person would read them off the screen. */
const valuesOf = (value) =>
  typeof value === "object" && value !== null ? Object.values(value).map(valuesOf).join("\n") : String(value ?? "");

/** The same with each field's name. */
function labelled(value) {
  if (typeof value !== "object" || value === null) return toText(value);
  if (Array.isArray(value)) return value.map(labelled).join("\n");
  return Object.entries(value)
    .map(([name, field]) => `${name}: ${labelled(field)}`)
    .join("\n");
}

/** A failure of the endpoint, or of its settings, is thrown on. It stops the evaluation, and counts against nobody. */
function withoutPlan(error, model) {
  if (error.code === NO_PLAN_WITHOUT_MODEL && !model) return { status: "refused", error: error.message };
  const { usage, replies } = outcomeOf(error);
  const status = error.data?.question ? "asked" : error.code === NO_CAPABILITY ? "refused" : "failed";
  return { status, error: error.message, usage, replies };
}

/** Only the drafting happens in this process. The person whom it plays lets the model see samples when it asks. */
async function askAndRun(request, place) {
  let askedForSamples = false;
  async function allowSamples() {
    askedForSamples = true;
    return true;
  }
  const { plan, explain, failure } = await withBehest(place, (behest) =>
    behest.ask(request, { fresh: true, explain: true, allowSamples }).catch((failure) => ({ failure })),
  );
  if (failure) return { ...withoutPlan(failure, place.model), askedForSamples };

  const replies = explain?.attempts.map(({ reply }) => reply);
  const did = plan.steps.map(({ use, with: args }) => `${use} ${toJson(args ?? {})}`).join(" ; ");
  const drafted = { did, planner: plan.planner, usage: plan.usage, doubts: plan.doubts, replies, askedForSamples };
  // The review asks for an input that has no value.
  const lacksValue = (input) => !input.optional && input.default === undefined;
  if (Object.values(plan.inputs ?? {}).some(lacksValue)) return { ...drafted, status: "asked" };
  const { ok, data, error } = await runPlan(plan.id, place);
  if (!ok) return { ...drafted, status: "failed", error: error.message };
  return { ...drafted, status: "ran", output: valuesOf(data.job.output), labelledOutput: labelled(data.job.output) };
}

const ONE_COMMAND = `Write one shell command that does what the user asks. It will run in bash on Linux, in the user's \
working folder. Reply with the command alone: no explanation and no Markdown. If you cannot write it without asking the \
user something, reply instead with QUESTION: and your question.`;

/** Models often put the command in a fence or in backticks all the same. */
function commandIn(reply) {
  const [, fenced] = /```(?:\w*\n)?(.*?)```/s.exec(reply) ?? /^`([^`]+)`$/.exec(reply.trim()) ?? [];
  return (fenced ?? reply).trim();
}

async function writeOneCommand(request, place) {
  const usage = noUsage();
  const messages = [
    { role: "system", content: ONE_COMMAND },
    { role: "user", content: request },
  ];
  const { text, error } = await withBehest(place, ({ context }) =>
    chat(context.home, { messages, usage }).catch((failure) => outcomeOf(failure, usage)),
  );
  if (text === undefined) return { status: "failed", error, usage };
  const did = commandIn(text);
  if (did.startsWith("QUESTION:")) return { status: "asked", did, usage };
  return { ...(await runShell(did, place.cwd)), did, usage, replies: [text] };
}

export const SYSTEMS = {
  /** behest with no model. */
  phrases: { needsModel: false, run: askAndRun },
  behest: { needsModel: true, run: askAndRun },
  /** The same model, asked for one shell command. */
  command: { needsModel: true, run: writeOneCommand },
};
