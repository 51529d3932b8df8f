import { REVIEW_STATUSES } from "../../plan/plan.ts";
import { choice, flag, type InputsOf, inputOfType, limit, optional, text, texts, withDefault } from "../inputs.ts";
import { operation } from "../operation.ts";
import { barePlan, inputValues, planInBody, planSource, seenRevision, workingFolder } from "./common.ts";

const planId = text("id", "a plan's id, a prefix of it, or `last`");

export const plansOperations = {
  list: operation({
    summary: "List plans, newest first",
    role: "viewer",
    options: [
      choice(REVIEW_STATUSES)("status", "only those in this state of review"),
      flag("calls", "also the direct calls that have been up for review"),
      limit(20),
    ],
    http: [{ at: "GET /api/plans" }],
  }),
  create: operation({
    summary: "Check and store a plan, running nothing",
    role: "agent",
    args: [planSource],
    options: [inputValues, texts("piped", "the inputs that hold data from outside", { notIn: ["cli", "http"] })],
    http: [{ at: "POST /api/plans", ...planInBody }],
  }),
  show: operation({
    summary: "Show a plan as a dry run, with the policy's verdict",
    role: "viewer",
    args: [planId],
    http: [{ at: "GET /api/plans/:id" }],
  }),
  edit: operation({
    summary: "Store a changed definition as a new plan that names this one as its parent",
    role: "owner",
    args: [planId, inputOfType<unknown>({ type: ["object", "string"] })("plan", "the definition, or its YAML text")],
    options: [inputValues],
    http: [{ at: "PUT /api/plans/:id", adapt: barePlan }],
  }),
  diff: operation({
    summary: "Compare a plan with its parent, or with another plan",
    role: "viewer",
    args: [planId, optional(text("to", "the plan to compare it with", { label: "other" }))],
    http: [{ at: "GET /api/plans/:id/diff" }],
  }),
  serialize: operation({
    summary: "Give a plan as a file that `behest plan` reads, or as a Mermaid flowchart",
    role: "viewer",
    args: [planId, withDefault(choice(["yaml", "json", "mermaid"])("format", "", { notIn: ["cli"] }), "yaml")],
    http: [{ at: "GET /api/plans/:id/export", name: "plans.export" }],
  }),
  approve: operation({
    summary: "Allow one job of a plan, with these inputs, in its folder",
    role: "owner",
    args: [planId],
    options: [inputValues, workingFolder, seenRevision],
    http: [{ at: "POST /api/plans/:id/approve" }],
  }),
  reject: operation({
    summary: "Refuse a plan, so that it cannot run",
    role: "owner",
    args: [planId],
    options: [text("reason", "tell its author why", { label: "text" }), seenRevision],
    http: [
      { at: "POST /api/plans/:id/reject" },
      {
        at: "DELETE /api/plans/:id",
        name: "plans.remove",
        summary: "Reject a plan. It stays on record, as its jobs refer to it",
      },
    ],
  }),
  save: operation({
    summary: "Keep a plan as the capability workflow.NAME",
    role: "owner",
    args: [planId, text("name")],
    options: [
      flag("overwrite", "replace a named plan of that name, or if the plan only calls it, change its defaults"),
      flag("project", "write it to the project's .behest/plans/, to share with the repository"),
    ],
    http: [{ at: "POST /api/plans/:id/save" }],
  }),
  inputsOf: operation({
    summary: "Give the inputs that a plan file, a capability or a stored plan takes",
    role: "viewer",
    args: [text("plan")],
  }),
  resultOf: operation({
    summary: "Give the type of a plan's result, and how its capability would have it shown",
    role: "viewer",
    args: [planId],
    http: [{ at: "GET /api/plans/:id/result-type" }],
  }),
};

export type PlansInputs = InputsOf<typeof plansOperations>;
