// The inputs that operations of several groups share.

import type { Fields } from "../../core/value.ts";
import type { PlanDefinition } from "../../plan/plan.ts";
import { count, fields, flag, inputOfType, text } from "../inputs.ts";

/** The command line takes these as `--input name=value`, and types each by the plan that it is for. */
export const inputValues = fields("inputs", "values for its inputs, by name", { notIn: ["cli"] });

/** The command line has `--cwd` for every command. */
export const workingFolder = text("cwd", "where it runs, in place of the plan's own folder", {
  notIn: ["cli", "http"],
});

export const concurrency = count("concurrency", "how many steps run at once", { label: "n" });

export const preview = flag("preview", "run the reads that need no approval, and wait before every other call");

export const seenRevision = text("seen", "the plan's `revision` as you saw it; if it has changed, nothing is done", {
  notIn: ["cli"],
});

export const launchOptions = [
  flag("yes", "approve the plan; an agent cannot", { short: "y" }),
  preview,
  flag("localReads", "with `preview`: also wait before a read that is not a bundled one inside the working folder", {
    notIn: ["cli", "http"],
  }),
  concurrency,
  flag("detach", "run it in the background, and give the job as it starts", { notIn: ["http"] }),
  text("engine", "where it runs: local or temporal", { label: "name" }),
  workingFolder,
] as const;

export const planSource = inputOfType<PlanDefinition | string>({ type: ["object", "string"] })(
  "plan",
  "a stored plan's id, `last`, a plan file or a capability; or, from a program, a definition",
);

/** Lets a body be a plan by itself, in place of `{ plan }`. Its `inputs` are then declarations, and not values. */
export const barePlan = (body: Fields): Fields => (Object.hasOwn(body, "steps") ? { plan: body } : body);

export const planInBody = {
  aliases: { id: "plan", plan_id: "plan", command: "plan", definition: "plan", args: "inputs" },
  adapt: barePlan,
};
