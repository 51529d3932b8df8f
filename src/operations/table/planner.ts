import type { Value } from "../../core/value.ts";
import { flag, type InputsOf, inputOfType, text, withDefault } from "../inputs.ts";
import { operation } from "../operation.ts";
import type { PlanWithVerdict } from "../shown-plan.ts";
import { concurrency, preview } from "./common.ts";

const request = withDefault(text("request", "what you want, in plain words", { joinedBy: " " }), "");

const draftingOptions = [
  flag("fresh", "draft anew, though this has been asked before"),
  text("revise", "change that plan as the request says", { label: "plan" }),
  text("fix", "draft a follow-up to a job that failed", { label: "job" }),
  inputOfType<Value>({})("stdin", "data for the plan; a model sees only its shape", { notIn: ["cli", "http"] }),
  flag("explain", "show the candidates, prompt, repairs, tokens and time", { notIn: ["http"] }),
] as const;

const runIfSafe = flag(
  "yes",
  "run the plan unseen, unless it is destructive, of unknown effect, sends data elsewhere, reads a credential file, guesses at a change, was drafted from samples or is meant for a schedule",
  { short: "y" },
);

export const plannerOperations = {
  ask: operation({
    summary: "Draft, check and store a plan for a request. Nothing runs without `yes` or `preview`",
    role: "agent",
    args: [request],
    options: [runIfSafe, preview, ...draftingOptions, concurrency],
    startsJob: true,
    http: [{ at: "POST /api/ask", name: "ask", aliases: { query: "request", prompt: "request" } }],
  }),
  runUnseen: operation({
    summary: "Run a plan that `ask` gave, unless it is one that a person must see first",
    role: "agent",
    args: [inputOfType<PlanWithVerdict>({ type: "object" })("asked", "what `ask` gave")],
    options: [concurrency, preview],
    startsJob: true,
  }),
  prompt: operation({
    summary: "Give what `ask` would send to a model first, and send nothing",
    role: "agent",
    args: [request],
    options: draftingOptions,
  }),
  testModel: operation({
    summary: "Ask the model for a little structured output, and learn afresh what its endpoint accepts",
    role: "owner",
  }),
};

export type PlannerInputs = InputsOf<typeof plannerOperations>;
