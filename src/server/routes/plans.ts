import * as z from "zod";
import type { Behest } from "../../behest.ts";
import type { Fields } from "../../expression/value.ts";
import type { PlanDefinition } from "../../plan/plan.ts";
import { count, dottedName, fields } from "../../plan/shapes.ts";
import { readablePlan, runnable } from "../access.ts";
import { barePlan, type InputOf, inputs, text } from "../input.ts";
import { type Call, flag, limit, type Route, route, runJob, running } from "../route.ts";

const id = text.describe("A plan's id");
const plan = z.union([fields, text]).describe("A definition, a stored plan's id, or a capability's");
const executing = { inputs, concurrency: count.optional(), engine: text.optional(), ...running };
const aliases = { id: "plan", plan_id: "plan", command: "plan", definition: "plan", args: "inputs" };

const sourceOf = async (behest: Behest, given: Fields | string) =>
  typeof given === "string" ? runnable(behest, given) : (given as unknown as PlanDefinition);

async function execute(call: Call, given: Fields | string, { wait, ...options }: InputOf<typeof executing>) {
  const source = await sourceOf(call.behest, given);
  return runJob(call, wait, (observer) => call.behest.execute(source, { ...options, ...observer }));
}

const rejecting = {
  role: "owner",
  input: { id, reason: z.string().optional() },
  handle: ({ behest }: Call, { id, reason }: { id: string; reason?: string }) => behest.plans.reject(id, { reason }),
} as const;

export const planRoutes: Route[] = [
  route({
    name: "ask",
    at: "POST /api/ask",
    role: "agent",
    summary: "Draft, check and store a plan for a request. Nothing runs without `yes`",
    input: {
      request: z.string().default(""),
      revise: text.optional().describe("The plan that the request changes"),
      fix: text.optional().describe("The failed job to draft a follow-up for"),
      fresh: flag,
      ...running,
    },
    aliases: { query: "request", prompt: "request" },
    async handle(call, { request, yes, wait, ...options }) {
      const { behest, http } = call;
      if (options.revise) await readablePlan(behest, options.revise);
      const asked = await behest.ask(request, { ...options, signal: http.req.raw.signal });
      if (!yes) return asked;
      const { agent } = behest.context.actor;
      const ran = await runJob(call, wait, (observer) =>
        agent ? behest.execute(asked.plan.id, observer) : behest.planner.runUnseen(asked, observer),
      );
      return { ...asked, ...ran };
    },
  }),
  route({
    name: "plans.list",
    at: "GET /api/plans",
    role: "viewer",
    summary: "List stored plans, newest first",
    input: { status: z.enum(["waiting", "approved", "used", "rejected"]).optional(), limit },
    handle: ({ behest }, options) => behest.plans.list(options),
  }),
  route({
    name: "plans.create",
    at: "POST /api/plans",
    role: "agent",
    summary: "Check and store a plan, running nothing",
    input: { plan, inputs },
    aliases,
    adapt: barePlan,
    handle: async ({ behest }, { plan, inputs }) => behest.plan(await sourceOf(behest, plan), { inputs }),
  }),
  route({
    name: "plans.show",
    at: "GET /api/plans/:id",
    role: "viewer",
    summary: "Show a plan, with the policy's verdict",
    input: { id },
    handle: ({ behest }, { id }) => readablePlan(behest, id),
  }),
  route({
    name: "plans.edit",
    at: "PUT /api/plans/:id",
    role: "owner",
    summary: "Store a changed definition as a new plan that names this one as its parent",
    input: { id, plan: z.union([fields, text]).describe("The definition, or its YAML text") },
    adapt: barePlan,
    async handle({ behest }, { id, plan }) {
      const { parseDocument } = await import("../../home/documents.ts");
      return behest.plans.edit(id, typeof plan === "string" ? parseDocument(plan, "the plan") : plan);
    },
  }),
  route({
    name: "plans.diff",
    at: "GET /api/plans/:id/diff",
    role: "viewer",
    summary: "Compare a plan with its parent, or with another",
    input: { id, to: text.optional() },
    async handle({ behest }, { id, to }) {
      for (const reference of to ? [id, to] : [id]) await readablePlan(behest, reference);
      return behest.plans.diff(id, to);
    },
  }),
  route({
    name: "plans.export",
    at: "GET /api/plans/:id/export",
    role: "viewer",
    summary: "Give a plan as text",
    input: { id, format: z.enum(["yaml", "json", "mermaid"]).optional() },
    handle: async ({ behest }, { id, format }) =>
      behest.plans.serialize((await readablePlan(behest, id)).plan.id, format),
  }),
  route({
    name: "plans.approve",
    at: "POST /api/plans/:id/approve",
    role: "owner",
    summary: "Approve one job of a plan",
    input: { id, inputs },
    handle: ({ behest }, { id, inputs }) => behest.plans.approve(id, { inputs }),
  }),
  route({ ...rejecting, name: "plans.reject", at: "POST /api/plans/:id/reject", summary: "Reject a plan" }),
  route({
    ...rejecting,
    name: "plans.remove",
    at: "DELETE /api/plans/:id",
    summary: "Reject a plan. It stays on record, as its jobs refer to it",
  }),
  route({
    name: "plans.save",
    at: "POST /api/plans/:id/save",
    role: "owner",
    summary: "Make a plan the capability workflow.NAME",
    input: { id, name: dottedName, overwrite: flag },
    handle: ({ behest }, { id, name, overwrite }) => behest.plans.save(id, name, { overwrite }),
  }),
  route({
    name: "plans.execute",
    at: "POST /api/plans/:id/execute",
    role: "agent",
    summary: "Run or replay a stored or named plan as a new job",
    input: { id, ...executing },
    handle: (call, { id, ...options }) => execute(call, id, options),
  }),
  route({
    name: "execute",
    at: "POST /api/execute",
    role: "agent",
    summary: "Check a plan and run it",
    input: { plan, ...executing },
    aliases,
    adapt: barePlan,
    handle: (call, { plan, ...options }) => execute(call, plan, options),
  }),
];
