// What a step's expressions read. This is apart from step.ts, because the dashboard cannot load the expression parser.

import { readableReferences } from "../expression/template.ts";
import { optionTemplates, type Step, type StepDefinition } from "./step.ts";

/** The paths under `steps` that a step reads, such as `["steps", "orders", "output"]`. */
export const stepReferences = (step: StepDefinition): string[][] =>
  [step.with, step.value, step.wait, step.approve, step.until?.condition, ...optionTemplates(step)]
    .flatMap(readableReferences)
    .filter(([root]) => root === "steps");

/** The written needs that can pass a skip on. A step whose own `if` reads another's status decides for itself. */
export function spreadingNeeds({ written_needs, if: condition }: Step): string[] {
  if (written_needs === undefined) return [];
  const statusesRead = readableReferences(condition)
    .filter(([root, , field]) => root === "steps" && field === "status")
    .map(([, id]) => id);
  return written_needs.filter((id) => !statusesRead.includes(id));
}

/** Whether the step's `if` is asked of each `for_each` item. It then skips items, and never the step. */
export const hasItemCondition = ({ for_each, if: condition }: Step): boolean =>
  for_each !== undefined && readableReferences(condition).some(([name]) => name === "item" || name === "index");

export const hasStepCondition = (step: Step): boolean => step.if !== undefined && !hasItemCondition(step);
