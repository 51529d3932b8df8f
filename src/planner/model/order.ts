import { topologicalOrder } from "../../core/topological-order.ts";
import { type Fields, isFields, own, toText } from "../../core/value.ts";
import { namesRead } from "../../expression/template.ts";
import type { Lookup } from "../../plan/capability.ts";

function mayChangeThings({ use, with: args }: Fields, lookup: Lookup): boolean {
  const { effect, inputs } = lookup(toText(use)) ?? {};
  return effect !== "read" || Object.keys(isFields(args) ? args : {}).some((name) => own(inputs, name)?.raises);
}

const statedNeeds = (step: Fields): string[] => [step.needs ?? []].flat().map(toText);
const needsOf = (step: Fields): string[] => [...namesRead(step, "steps"), ...statedNeeds(step)];

/**
 * A model writes "stage it, then commit" as two steps, and takes their order for granted. So a call that may change
 * something waits for the calls before it, and those after it wait for it. Reads still run side by side, as do the
 * steps that share one of an earlier plan's `stages`.
 */
export function inOrder(steps: Fields[], lookup: Lookup, stages: string[][]): Fields[] {
  const ordered = new Map<Fields, Fields>();
  let changes: string[] = [];
  let reads: string[] = [];
  const byId = new Map(steps.map((step) => [toText(step.id), step]));
  const neededBy = (step: Fields) => needsOf(step).flatMap<Fields>((id) => byId.get(id) ?? []);
  for (const step of topologicalOrder(steps, neededBy)) {
    if (step.use === undefined) continue;
    const id = toText(step.id);
    const isBeside = (other: string) => stages.some((stage) => stage.includes(id) && stage.includes(other));
    const isChange = mayChangeThings(step, lookup);
    const needs = needsOf(step);
    const added = [...changes, ...(isChange ? reads : [])].filter(
      (other) => !needs.includes(other) && !isBeside(other),
    );
    if (added.length > 0) ordered.set(step, { ...step, needs: [...statedNeeds(step), ...added] });
    if (isChange) [changes, reads] = [[...changes.filter(isBeside), id], reads.filter(isBeside)];
    else reads.push(id);
  }
  return steps.map((step) => ordered.get(step) ?? step);
}
