import { flag, type InputsOf, optional, text } from "../inputs.ts";
import { operation } from "../operation.ts";

export const partial = flag("partial", "leave what later work blocks, and undo the rest");

export const undoOperations = {
  plan: operation({
    summary: "Make the plan that takes a job back; it runs nothing",
    role: "agent",
    args: [optional(text("id", "by default, the last job here that changed something", { label: "job" }))],
    options: [partial],
    http: [{ at: "POST /api/undo" }],
  }),
};

export type UndoInputs = InputsOf<typeof undoOperations>;
