import { type InputsOf, optional } from "../inputs.ts";
import { operation } from "../operation.ts";
import { inputValues, launchOptions, planInBody, planSource, seenRevision } from "./common.ts";

export const executorOperations = {
  execute: operation({
    summary: "Run or replay a plan as a new job",
    role: "agent",
    args: [planSource],
    options: [inputValues, seenRevision, ...launchOptions],
    startsJob: true,
    http: [
      { at: "POST /api/plans/:id/execute", name: "plans.execute", pathAs: "plan" },
      { at: "POST /api/execute", name: "execute", ...planInBody },
    ],
  }),
  start: operation({
    summary: "Begin a job, and give its id as soon as it is in the log",
    role: "agent",
    args: [planSource],
    options: [inputValues, ...launchOptions],
    startsJob: true,
  }),
  resolve: operation({
    summary: "Give the id of a stored plan. A plan file, or a named plan, is checked and stored first",
    role: "agent",
    args: [planSource, optional(inputValues)],
  }),
};

export type ExecutorInputs = InputsOf<typeof executorOperations>;
