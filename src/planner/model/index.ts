// Plans with a model. prompt.ts and reply-schema.ts make the question, parse-reply.ts and check-draft.ts read the
// answer, and conversation.ts goes back and forth between them.

import { BehestError, toBehestError } from "../../core/errors.ts";
import { type Fields, mapValues, own, toJson, type Value } from "../../core/value.ts";
import { namesRead } from "../../expression/template.ts";
import { noUsage } from "../../model/chat.ts";
import { modelEndpoint } from "../../model/endpoint.ts";
import type { Plan } from "../../plan/plan.ts";
import { credentialsInText } from "../../secrets/find.ts";
import { Look } from "../look/index.ts";
import { reliedShapes } from "../look/reliance.ts";
import { type EarlierWork, type Planner, type PlanRequest, withPipedData } from "../planner.ts";
import { rememberRequest } from "../recall/index.ts";
import { rememberShapes } from "../recall/shapes.ts";
import { shapeOf } from "../shapes.ts";
import { draftPlan } from "./draft.ts";
import { describeData, type Followup, fixing, keepUndraftedOptions, revising } from "./followups.ts";
import { buildPrompt } from "./prompt.ts";
import type { Draft, DraftTask, Explanation } from "./task.ts";

const parentOf = (work: EarlierWork | undefined): Plan | undefined =>
  work?.kind === "fix" ? work.run.plan : work?.plan;

function followupOf({ earlierWork: work, requester }: PlanRequest): Followup {
  if (!work) return { data: {} };
  return work.kind === "revise" ? revising(work.plan) : fixing(work.run, work.earlier, requester.catalog.get);
}

/** Gives nothing where the example phrasings decline. */
async function readByPhrases(request: PlanRequest): Promise<Draft | undefined> {
  const { planByPhrases } = await import("../phrases/index.ts");
  try {
    const proposal = await planByPhrases(request);
    return proposal && { definition: proposal.definition, doubts: [], isFromPhrases: true };
  } catch (error) {
    if (error instanceof BehestError) return undefined;
    throw error;
  }
}

/** The task for the model. `dataNames` are the inputs whose values it does not see, and `title` is the whole request. */
async function prepareTask(request: PlanRequest) {
  const { text, stdin, signal, earlierWork, requester, pastResults, secrets, allowSamples, checkCron } = request;
  // The model gets marks in their place, and the marks that it copies into its plan are restored.
  secrets.learn(credentialsInText(text), "data");
  const parent = parentOf(earlierWork);
  const { data, background = [], ...followup } = followupOf(request);
  if (stdin !== undefined) {
    data.stdin = stdin;
    background.push(describeData("stdin", stdin, "the data that the user piped in"));
  }
  const wholeRequest = [parent?.request ?? parent?.description, text].filter(Boolean).join("; ");
  // The earlier plan's values count as given by the user, unless that plan had doubts.
  const trusted = !parent || parent.doubts ? [] : [toJson(parent.steps), ...background];
  const cwd = parent?.cwd ?? requester.cwd;
  const look = await Look.atRequest(requester, cwd, wholeRequest);
  const task: DraftTask = {
    ...followup,
    request: text || "finish what the plan was for",
    about: wholeRequest,
    earlier: parent && [wholeRequest, ...trusted].join(" "),
    cwd,
    look,
    allowSamples,
    checkCron,
    readByPhrases: earlierWork ? undefined : () => readByPhrases(request),
    background,
    inputs: { ...followup.inputs, ...mapValues(data, (value) => shapeOf([value]) ?? {}) },
    values: { ...followup.values, ...data },
    signal,
    pastResults,
    secrets,
  };
  const title = wholeRequest || (earlierWork?.kind === "fix" ? `fix job ${earlierWork.run.job.id}` : text);
  return { task, look, dataNames: Object.keys(data), title };
}

/** What the model would be sent first. */
export async function firstPrompt(request: PlanRequest) {
  const { task } = await prepareTask(request);
  const { messages, candidates, named, schemaFor } = await buildPrompt(request.requester.catalog, task);
  const schema = schemaFor([]);
  return { messages, schema, candidates, named, bytes: Buffer.byteLength(toJson([messages, schema])) };
}

/** Drafts the plan. If that fails, the error tells what the attempt cost and, on request, how it went. */
async function draftOrExplain({ requester, explain, secrets }: PlanRequest, task: DraftTask) {
  const explanation: Explanation = { candidates: [], messages: [], attempts: [], usage: noUsage() };
  try {
    return { ...(await draftPlan(requester.catalog, task, explanation)), explanation };
  } catch (thrown) {
    const { type, message, suggestion, retryable, data } = toBehestError(thrown);
    const account = { ...(data as Fields), usage: explanation.usage, ...(explain && { explain: explanation }) };
    const details = { suggestion, retryable, cause: thrown, data: account };
    throw new BehestError(type, secrets.redact(message), details);
  }
}

export const planByModel: Planner = async (request) => {
  const { home } = request.requester;
  const model = modelEndpoint(home)?.name;
  if (!model) {
    const { earlierWork } = request;
    const plan = earlierWork?.kind === "fix" ? earlierWork.run.plan : earlierWork?.plan;
    throw new BehestError("config_error", `--${earlierWork?.kind} needs a model, and none is set.`, {
      suggestion: `Set one with \`behest config model\`, or change the plan yourself with \`behest plans edit ${plan?.id}\`.`,
    });
  }
  const { task, look, dataNames, title } = await prepareTask(request);
  const { definition: drafted, doubts, schedule, explanation, isFromPhrases } = await draftOrExplain(request, task);
  if (isFromPhrases) {
    home.notify(`${model} gave no valid plan, so this one comes from the example phrasings.`);
    const provenance = { planner: "phrase", request: title, usage: explanation.usage } as const;
    return { ...withPipedData(drafted, request.stdin), provenance, explanation };
  }

  // Of the inputs that were at hand, the plan keeps only those that it reads.
  const inputsRead = new Set(namesRead([drafted.steps, drafted.output ?? null] as Value, "inputs"));
  if (request.stdin !== undefined && !inputsRead.has("stdin")) home.notify("The plan does not use the piped data.");
  const declared = Object.entries(drafted.inputs ?? {}).filter(
    ([name]) => inputsRead.has(name) || !own(task.inputs, name),
  );
  const definition = { ...drafted, inputs: Object.fromEntries(declared) };
  const piped = dataNames.filter((name) => inputsRead.has(name));

  const parent = parentOf(request.earlierWork);
  const isFromSamples = look.hasShownSamples;
  // The values that a plan was drafted from may have changed by the next time, and a schedule is added only once.
  const isRecallable = !parent && doubts.length === 0 && !isFromSamples && schedule === undefined;
  const shapes = isRecallable ? reliedShapes(await look.allSights(), definition) : [];
  return {
    schedule,
    isFromSamples,
    definition: parent ? keepUndraftedOptions(definition, parent) : definition,
    inputs: Object.fromEntries(Object.entries(task.values ?? {}).filter(([name]) => inputsRead.has(name))),
    piped: piped.length > 0 ? piped : undefined,
    cwd: task.cwd,
    provenance: {
      planner: "model",
      request: title,
      model,
      usage: explanation.usage,
      parent: parent?.id,
      doubts: doubts.length > 0 ? doubts.map(({ suggestion, ...doubt }) => doubt) : undefined,
    },
    explanation,
    onStored(plan) {
      if (!isRecallable) return;
      rememberShapes(home.db, plan.id, request.secrets.mask(shapes));
      rememberRequest(home.db, plan);
    },
  };
};
