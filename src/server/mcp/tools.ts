import * as z from "zod";
import type { Behest } from "../../behest.ts";
import { type Fields, mapValues, own, parseJson, type Value } from "../../expression/value.ts";
import type { Job } from "../../plan/job.ts";
import type { PlanDefinition } from "../../plan/plan.ts";
import { fields } from "../../plan/shapes.ts";
import { inspection, readablePlan, runnable } from "../access.ts";
import { barePlan, type InputOf, reader, schemaOf, type Takes } from "../input.ts";
import { failureOf, type Work } from "../runs.ts";
import { type Answer, capabilityView, jobView, pageOf, planView } from "./results.ts";

/** What a tool works with. */
export interface ToolCall {
  /** Acts as the agent. */
  behest: Behest;
  /** The client has cancelled the call. */
  signal: AbortSignal;
  /** Starts a job, reports its progress, and gives it once it has ended or the wait is over. */
  run(work: Work, seconds?: number): Promise<{ job: Job }>;
}

/** What a host is told of a tool. */
export interface Listing {
  name: string;
  description: string;
  inputSchema: { type: "object" };
  annotations?: { readOnlyHint?: boolean; destructiveHint?: boolean; idempotentHint?: boolean };
}

export interface Tool extends Listing {
  call(call: ToolCall, args: Fields): Promise<Answer>;
}

interface Declared<Shape extends z.ZodRawShape>
  extends Takes<Shape>,
    Pick<Tool, "name" | "description" | "annotations"> {
  handle(call: ToolCall, input: InputOf<Shape>): Promise<Answer>;
}

/** Models and some hosts send an object as its JSON text. Text that is not JSON is left for the check to name. */
function asObject(value: Value): Value {
  try {
    return typeof value === "string" ? parseJson(value) : value;
  } catch {
    return value;
  }
}

function tool<Shape extends z.ZodRawShape>(declared: Declared<Shape>): Tool {
  const { name, description, annotations, handle } = declared;
  const read = reader(declared);
  const inputSchema = schemaOf(declared);
  const takesObject = (name: string) => (own(inputSchema.properties, name) as Fields | undefined)?.type === "object";
  // As everywhere, an agent's `yes` is ignored.
  const call: Tool["call"] = (call, { yes, ...args }) => {
    const given = mapValues(args, (value, name) => (takesObject(name) ? asObject(value) : value));
    return handle(call, read(given) as InputOf<Shape>);
  };
  return { name, description, inputSchema, annotations, call };
}

export async function finished(behest: Behest, { job }: { job: Job }): Promise<Answer> {
  const answer = await jobView(behest, job);
  const failure = failureOf(job, { ...(answer.data as object), job_id: job.id });
  if (failure) throw failure;
  return answer;
}

/** A direct call gives its output alone, as it does on the command line. */
export async function called(behest: Behest, { job }: { job: Job }): Promise<Answer> {
  if (job.status !== "succeeded") return finished(behest, { job });
  const { output, clipped } = await pageOf(behest, job);
  return { data: output, job_id: job.id, clipped };
}

const readOnly = { readOnlyHint: true };
const id = z.string();
const inputs = fields.optional();
const wait = z.number().min(0).max(3600).optional();
const planAliases = { plan_id: "id", plan: "id", args: "inputs" };

const PLAN_FORMAT = `Check and store a plan that you write; nothing runs. Gives its id for execute, or every fault to correct.
{"inputs":{"min":{"type":"number","default":1}},"steps":[{"id":"a","use":"capability.id","with":{"arg":"value"}},{"id":"b","value":"\${{ steps.a.output.filter(x => x.n > inputs.min) }}"},{"id":"c","use":"other.id","for_each":"\${{ steps.b.output }}","with":{"arg":"\${{ item.name }}"}}],"output":"\${{ steps.c.output }}"}
\${{ }} holds a side-effect-free JavaScript expression; lists also have sortBy, groupBy, countBy, unique, sum. Steps run in parallel unless one reads another. A step may have if, needs (step ids), on_error:"continue", retry:{attempts}, timeout:"30s". Only output (default: the last step's) comes back to you.`;

export const READING_TOOLS: Tool[] = [
  tool({
    name: "search",
    description: "Find capabilities (commands, API calls, saved plans) by what they do. Start here.",
    annotations: readOnly,
    input: { query: z.string(), limit: z.int().min(1).max(100).optional(), namespace: z.string().optional() },
    aliases: { q: "query", words: "query" },
    async handle({ behest }, { query, ...options }) {
      const hits = await behest.search(query, options);
      return {
        data: hits.map(({ id, description, effect }) => ({ id, description: description.slice(0, 300), effect })),
      };
    },
  }),
  tool({
    name: "inspect",
    description:
      "Show a capability's inputs, output and effect. An input is required unless optional or with a default.",
    annotations: readOnly,
    input: { id },
    handle: async ({ behest }, { id }) => ({ data: capabilityView(await inspection(behest, id)) }),
  }),
];

export const JOB_TOOL: Tool = tool({
  name: "job",
  description:
    "Show, wait for, cancel or resume a job. With step or offset, read that step's output or the next page of a clipped one.",
  input: {
    id,
    action: z.enum(["show", "cancel", "resume"]).optional(),
    wait: wait.describe("Seconds to wait for its end"),
    step: z.string().optional(),
    offset: z.int().min(0).optional(),
  },
  aliases: { job_id: "id" },
  async handle({ behest, signal, run }, { id, action, wait, step, offset }) {
    if (action === "resume") return finished(behest, await run((observer) => behest.jobs.resume(id, observer), wait));
    if (action === "cancel") await behest.jobs.cancel(id);
    else if (wait) {
      const over = new AbortController();
      const timer = setTimeout(() => over.abort(), wait * 1000);
      signal.addEventListener("abort", () => over.abort());
      await behest.jobs.watch(id, { signal: over.signal }).finally(() => clearTimeout(timer));
    }
    const { job } = await behest.jobs.show(id);
    if (step === undefined && offset === undefined) return jobView(behest, job);
    const { output, clipped } = await pageOf(behest, job, step, offset);
    return { data: output, job_id: job.id, clipped };
  },
});

/** These few reach the whole catalogue, so what a host loads does not grow with it. */
export const META_TOOLS: Tool[] = [
  ...READING_TOOLS,
  tool({
    name: "run",
    description:
      "Call one capability. A slow one gives a job id. Anything but a read may wait for a person's approval.",
    input: { id, inputs, wait: wait.describe("Seconds before a job id is given instead (45)") },
    aliases: { args: "inputs", arguments: "inputs" },
    handle: async ({ behest, run }, { id, inputs, wait }) =>
      called(behest, await run((observer) => behest.run(id, inputs, observer), wait)),
  }),
  tool({
    name: "plan",
    description: PLAN_FORMAT,
    annotations: readOnly,
    input: { plan: fields, inputs: inputs.describe("Values for the plan's inputs") },
    aliases: { definition: "plan" },
    adapt: barePlan,
    handle: async ({ behest }, { plan, inputs }) => ({
      data: planView(await behest.plan(plan as unknown as PlanDefinition, { inputs })),
    }),
  }),
  tool({
    name: "ask",
    description:
      "Have behest draft a plan from a request in plain words; nothing runs. revise is a plan's id to change.",
    annotations: readOnly,
    input: { request: z.string(), revise: z.string().optional() },
    aliases: { query: "request", prompt: "request" },
    async handle({ behest, signal }, { request, revise }) {
      if (revise) await readablePlan(behest, revise);
      const asked = await behest.ask(request, { revise, signal });
      return { data: { ...planView(asked), planner: asked.planner } };
    },
  }),
  tool({
    name: "execute",
    description:
      "Run a plan by its id. If it needs approval, give the person the link, and call this again once they have approved. You cannot approve.",
    input: { id, inputs, wait },
    aliases: planAliases,
    async handle({ behest, run }, { id, inputs, wait }) {
      const source = await runnable(behest, id);
      return finished(behest, await run((observer) => behest.execute(source, { inputs, ...observer }), wait));
    },
  }),
  JOB_TOOL,
];
