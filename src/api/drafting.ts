import { modelEndpoint } from "../drivers/model/endpoint.ts";
import { Secrets } from "../drivers/secrets.ts";
import { BehestError, toBehestError } from "../errors.ts";
import { namesRead } from "../expression/template.ts";
import { type Fields, mapValues, own, toJson, type Value } from "../expression/value.ts";
import type { Plan } from "../plan/plan.ts";
import type { Explanation, Task } from "../planner/draft.ts";
import { describeData, type Followup, fixing, keepUnsaid, type Run, revising } from "../planner/followups.ts";
import { buildPrompt } from "../planner/prompt.ts";
import { remember } from "../planner/recall.ts";
import { shapeOf } from "../planner/shapes.ts";
import { rememberLast } from "../store/ids.ts";
import { readMemo, writeMemo } from "../store/memos.ts";
import type { Context } from "./context.ts";
import { loadPlan, unmasked } from "./gate.ts";
import type { Asked, AskOptions } from "./planner.ts";
import { create, diff } from "./plans.ts";

// The part of `ask` that needs a model. It is apart so that recall and the no-model planner load none of it.

const RESULTS_SAMPLED = 3;

const jobs = () => import("./jobs.ts");

/** The memo of the failed jobs that a follow-up plan finishes. */
const fixedBy = (planId: string) => `fixed by ${planId}`;

async function loadRun(context: Context, reference: string): Promise<Run> {
  const { job } = await (await jobs()).show(context, reference);
  return { plan: { ...unmasked(context, loadPlan(context, job.plan_id)), cwd: job.cwd }, job: unmasked(context, job) };
}

/** `fixes` are the ids of the failed jobs whose work the new plan finishes. */
type Start = Followup & { parent?: Plan; fixes?: string[] };

async function startingPoint(context: Context, { revise, fix }: AskOptions): Promise<Start> {
  if (revise) {
    const parent = unmasked(context, loadPlan(context, revise));
    return { ...revising(parent), parent };
  }
  if (!fix) return { data: {} };
  const run = await loadRun(context, fix);
  const { job, plan } = run;
  if (job.status === "succeeded" || job.status === "running") {
    throw new BehestError("invalid_argument", `Job ${job.id} has not failed: its status is ${job.status}.`, {
      suggestion: `To change its plan, use \`behest ask --revise ${job.plan_id} "…"\`.`,
    });
  }
  const ids = readMemo<string[]>(context.home.db, fixedBy(plan.id)) ?? [];
  // An earlier job may have been pruned.
  const loaded = await Promise.allSettled(ids.map((id) => loadRun(context, id)));
  const earlier = loaded.flatMap((result) => (result.status === "fulfilled" ? result.value : []));
  return { ...fixing(run, earlier, context.catalog.get), parent: plan, fixes: [...ids, job.id] };
}

async function prepare(context: Context, words: string, options: AskOptions) {
  const { stdin, signal, fix } = options;
  const { parent, data, fixes, ...followup } = await startingPoint(context, options);
  const background = followup.background ?? [];
  if (stdin !== undefined) {
    data.stdin = stdin;
    background.push(describeData("stdin", stdin, "the data that the user piped in"));
  }
  const request = [parent?.request ?? parent?.description, words].filter(Boolean).join("; ");
  const task: Task = {
    ...followup,
    request: words || "finish what the plan was for",
    about: request,
    // What was doubted in the earlier plan is no surer for having been written down.
    earlier: parent && [request, ...(parent.doubts ? [] : [toJson(parent.steps), ...background])].join(" "),
    cwd: parent?.cwd ?? context.cwd,
    background,
    inputs: { ...followup.inputs, ...mapValues(data, (value) => shapeOf([value]) ?? {}) },
    values: { ...followup.values, ...data },
    signal,
    results: async (id) =>
      (await jobs()).calls(context, id, { status: "succeeded", limit: RESULTS_SAMPLED }).map(({ output }) => output),
  };
  return { task, parent, data, fixes, request: request || (fix ? `fix job ${fix}` : words) };
}

export async function promptFor(context: Context, words: string, options: AskOptions) {
  const { task } = await prepare(context, words, options);
  const { messages, candidates, schemaFor } = await buildPrompt(context.catalog, task);
  const schema = schemaFor([]);
  return { messages, schema, candidates, bytes: Buffer.byteLength(toJson([messages, schema])) };
}

export async function draftWithModel(context: Context, words: string, options: AskOptions): Promise<Asked> {
  const { home, catalog, actor } = context;
  const model = modelEndpoint(home)?.name;
  if (!model) {
    throw new BehestError("config_error", `--${options.fix ? "fix" : "revise"} needs a model, and none is set.`, {
      suggestion: "Run `behest config model`, or change the plan with `behest plans edit`.",
    });
  }
  const { task, parent, data, fixes, request } = await prepare(context, words, options);
  const usage = { calls: 0, prompt_tokens: 0, completion_tokens: 0 };
  const explanation: Explanation = { candidates: [], messages: [], attempts: [], usage };
  const explained = options.explain && { explain: explanation };
  const { draft } = await import("../planner/draft.ts");
  const { definition: drafted, doubts } = await draft(catalog, task, explanation).catch((thrown) => {
    const { type, message, suggestion, retryable, data } = toBehestError(thrown);
    const details = { suggestion, retryable, cause: thrown, data: { ...(data as Fields), usage, ...explained } };
    throw new BehestError(type, new Secrets(home).redact(message), details);
  });

  const read = new Set(namesRead([drafted.steps, drafted.output ?? null] as Value, "inputs"));
  if (options.stdin !== undefined && !read.has("stdin")) home.notify("The plan does not use the piped data.");
  const isKept = ([name]: [string, unknown]) => read.has(name) || !own(task.inputs, name);
  const inputs = Object.fromEntries(Object.entries(drafted.inputs ?? {}).filter(isKept));
  const definition = { ...drafted, inputs };
  const piped = Object.keys(data).filter((name) => read.has(name));
  const shown = await create({ ...context, cwd: task.cwd }, parent ? keepUnsaid(definition, parent) : definition, {
    inputs: Object.fromEntries(Object.entries(task.values ?? {}).filter(([name]) => read.has(name))),
    piped: piped.length > 0 ? piped : undefined,
    drafting: {
      planner: "model",
      request,
      model,
      usage,
      parent: parent?.id,
      doubts: doubts.length > 0 ? doubts.map(({ suggestion, ...doubt }) => doubt) : undefined,
    },
  });

  if (fixes) writeMemo(home.db, fixedBy(shown.plan.id), fixes);
  if (!parent && doubts.length === 0) remember(home.db, shown.plan);
  if (parent && actor.surface === "cli" && !actor.agent) rememberLast(home.db, "plan", context.cwd, shown.plan.id);
  // An error's text comes from a step, and nothing that a step returns may choose what runs unread.
  if (options.fix) shown.verdict.unseen.push("it was drafted from a step's error");
  const changes = options.revise && { diff: (await diff(context, shown.plan.id)).diff };
  return { ...shown, planner: "model", ...changes, ...explained };
}
