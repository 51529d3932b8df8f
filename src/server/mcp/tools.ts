import { setTimeout as sleep } from "node:timers/promises";
import type { Behest } from "../../behest.ts";
import type { Fields } from "../../core/value.ts";
import {
  choice,
  countFromZero,
  fields,
  flag,
  type InputOf,
  inputOfType,
  type TakesInputs,
  text,
} from "../../operations/inputs.ts";
import { barePlan } from "../../operations/table/common.ts";
import type { Job } from "../../plan/job.ts";
import type { PlanDefinition } from "../../plan/plan.ts";
import { type RequestShape, readInput, toInputs, toJsonSchema } from "../input.ts";
import { failureOf, type JobStarter } from "../running-jobs.ts";
import { capabilityView, jobView, noticesOf, pageOf, planView, type ToolResult } from "./results.ts";

/** What a tool works with. */
export interface ToolCall {
  /** Acts as the agent. */
  behest: Behest;
  /** The client has cancelled the call. */
  signal: AbortSignal;
  /** Starts a job, reports its progress, and gives it once it has ended or the wait is over. */
  run(work: JobStarter, seconds?: number): Promise<{ job: Job }>;
}

/** What a host is told of a tool. */
export interface Listing {
  name: string;
  description: string;
  inputSchema: { type: "object" };
  annotations?: { readOnlyHint?: boolean; destructiveHint?: boolean; idempotentHint?: boolean };
}

export interface Tool extends Listing {
  call(call: ToolCall, args: Fields): Promise<ToolResult>;
}

type ToolDeclaration<Takes> = Takes & Pick<Tool, "name" | "description" | "annotations"> & Omit<RequestShape, "inputs">;

function tool<const Takes extends TakesInputs>(
  declaration: ToolDeclaration<Takes>,
  handle: (call: ToolCall, input: InputOf<Takes>) => Promise<ToolResult>,
): Tool {
  const { name, description, annotations, aliases, adapt } = declaration;
  const shape = { inputs: toInputs(declaration), aliases, adapt };
  return {
    name,
    description,
    annotations,
    inputSchema: toJsonSchema(shape.inputs),
    // As everywhere, an agent's `yes` is ignored.
    call: (call, { yes, ...given }) => handle(call, readInput(shape, given) as InputOf<Takes>),
  };
}

/** The result of a tool that ran a job. It throws if the job has failed. */
export async function jobResult(behest: Behest, { job }: { job: Job }): Promise<ToolResult> {
  const answer = await jobView(behest, job);
  const failure = failureOf(job, { ...(answer.data as object), job_id: job.id, notices: answer.notices });
  if (failure) throw failure;
  return answer;
}

/** A direct call gives its output alone, as it does on the command line. */
export async function callResult(behest: Behest, { job }: { job: Job }): Promise<ToolResult> {
  if (job.status !== "succeeded") return jobResult(behest, { job });
  const { output, clipped } = await pageOf(behest, job);
  return { data: output, job_id: job.id, notices: noticesOf(job), clipped };
}

/** Returns when the job has run and then ended or begun to wait, or when the signal aborts. */
async function waitForEnd(behest: Behest, id: string, signal: AbortSignal): Promise<void> {
  while (!signal.aborted && (await behest.jobs.summary(id)).status === "waiting") {
    await sleep(APPROVAL_POLL_MS, null, { signal }).catch(() => {});
  }
  await behest.jobs.watch(id, { signal });
}

const APPROVAL_POLL_MS = 250;
const readOnly = { readOnlyHint: true };
const id = text("id");
const inputs = fields("inputs");
const preview = flag("preview", "Run only its reads, and list its changes for a person to approve");
const seconds = inputOfType<number>({ type: "number", minimum: 0, maximum: 3600 });
const hitCount = inputOfType<number>({ type: "integer", minimum: 1, maximum: 100 });
const planAliases = { plan_id: "id", plan: "id", args: "inputs" };

const PLAN_FORMAT = `Check and store a plan that you write; nothing runs. Gives its id for execute, or every fault to correct.
{"inputs":{"min":{"type":"number","default":1}},"steps":[{"id":"a","use":"capability.id","with":{"arg":"value"}},{"id":"b","value":"\${{ steps.a.output.filter(x => x.n > inputs.min) }}"},{"id":"c","use":"other.id","for_each":"\${{ steps.b.output }}","with":{"arg":"\${{ item.name }}"}}],"output":"\${{ steps.c.output }}"}
\${{ }} holds a side-effect-free JavaScript expression; lists also have sortBy, groupBy, countBy, unique, sum. Steps run in parallel unless one reads another. A step may have if, after (step ids to wait for), needs (the same, but skipped with them), on_error:"continue", retry:{attempts}, timeout:"30s". Only output (default: the last step's) comes back to you.`;

export const READING_TOOLS: Tool[] = [
  tool(
    {
      name: "search",
      description: "Find capabilities (commands, API calls, saved plans) by what they do. Start here.",
      annotations: readOnly,
      args: [text("query")],
      options: [hitCount("limit"), text("namespace")],
      aliases: { q: "query", words: "query" },
    },
    async ({ behest }, { query, ...options }) => {
      const hits = await behest.search(query, options);
      return {
        data: hits.map(({ id, description, effect }) => ({ id, description: description.slice(0, 300), effect })),
      };
    },
  ),
  tool(
    {
      name: "inspect",
      description:
        "Show a capability's inputs, output and effect. An input is required unless optional or with a default.",
      annotations: readOnly,
      args: [id],
    },
    async ({ behest }, { id }) => ({ data: capabilityView(await behest.inspect(id)) }),
  ),
];

export const JOB_TOOL: Tool = tool(
  {
    name: "job",
    description:
      "Show, wait for, cancel or resume a job. With step or offset, read that step's output or the next page of a clipped one.",
    args: [id],
    options: [
      choice(["show", "cancel", "resume"])("action"),
      seconds("wait", "Seconds to wait for its end"),
      text("step"),
      countFromZero("offset"),
    ],
    aliases: { job_id: "id" },
  },
  async ({ behest, signal, run }, { id, action, wait, step, offset }) => {
    if (action === "resume") return jobResult(behest, await run((observer) => behest.jobs.resume(id, observer), wait));
    if (action === "cancel") await behest.jobs.cancel(id);
    else if (wait) {
      const over = new AbortController();
      const timer = setTimeout(() => over.abort(), wait * 1000);
      signal.addEventListener("abort", () => over.abort());
      await waitForEnd(behest, id, over.signal).finally(() => clearTimeout(timer));
    }
    const { job } = await behest.jobs.show(id);
    if (step === undefined && offset === undefined) return jobView(behest, job);
    const { output, clipped } = await pageOf(behest, job, step, offset);
    return { data: output, job_id: job.id, notices: noticesOf(job), clipped };
  },
);

/** These few tools reach the whole catalogue, so the list that a host loads does not grow with it. */
export const META_TOOLS: Tool[] = [
  ...READING_TOOLS,
  tool(
    {
      name: "run",
      description:
        "Call one capability. A slow one gives a job id. Anything but a read may wait for a person's approval.",
      args: [id],
      options: [inputs, flag("preview"), seconds("wait", "Seconds before a job id is given instead (45)")],
      aliases: { args: "inputs", arguments: "inputs" },
    },
    async ({ behest, run }, { id, inputs, preview, wait }) =>
      callResult(behest, await run((observer) => behest.run(id, inputs, { preview, ...observer }), wait)),
  ),
  tool(
    {
      name: "plan",
      description: PLAN_FORMAT,
      annotations: readOnly,
      args: [inputOfType<PlanDefinition>({ type: "object" })("plan")],
      options: [fields("inputs", "Values for the plan's inputs")],
      aliases: { definition: "plan" },
      adapt: barePlan,
    },
    async ({ behest }, { plan, inputs }) => ({
      data: planView(await behest.plan(plan, { inputs })),
    }),
  ),
  tool(
    {
      name: "ask",
      description:
        "Have behest draft a plan from a request in plain words; nothing runs. revise is a plan's id to change.",
      annotations: readOnly,
      args: [text("request")],
      options: [text("revise")],
      aliases: { query: "request", prompt: "request" },
    },
    async ({ behest, signal }, { request, revise }) => {
      const asked = await behest.ask(request, { revise, signal });
      return { data: { ...planView(asked), planner: asked.planner, schedule: asked.schedule } };
    },
  ),
  tool(
    {
      name: "execute",
      description:
        "Run a plan by its id. If it needs approval, give the person the link, and call this again once they have approved. You cannot approve.",
      args: [id],
      options: [inputs, preview, seconds("wait")],
      aliases: planAliases,
    },
    async ({ behest, run }, { id, inputs, preview, wait }) => {
      return jobResult(behest, await run((observer) => behest.execute(id, { inputs, preview, ...observer }), wait));
    },
  ),
  JOB_TOOL,
];
