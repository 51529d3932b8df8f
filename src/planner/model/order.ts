import { topologicalOrder } from "../../core/topological-order.ts";
import { type Fields, isFields, own, toText, type Value } from "../../core/value.ts";
import { namesRead } from "../../expression/template.ts";
import type { Lookup } from "../../plan/capability.ts";

function mayChangeThings({ use, with: args }: Fields, lookup: Lookup): boolean {
  const { effect, inputs } = lookup(toText(use)) ?? {};
  return effect !== "read" || Object.keys(isFields(args) ? args : {}).some((name) => own(inputs, name)?.raises);
}

const idsIn = (option: Value = []): string[] => [option].flat().map(toText);
const waitsFor = (step: Fields): string[] => [...namesRead(step, "steps"), ...idsIn(step.needs), ...idsIn(step.after)];

/**
 * A model writes "stage it, then commit" as two steps, and takes their order for granted. So a call that may change
 * something waits for the calls before it, and those after it wait for it. Reads still run side by side, as do the
 * steps that share one of an earlier plan's `stages`. The order is written as `after`, so a skipped step skips no other.
 */
export function inOrder(steps: Fields[], lookup: Lookup, stages: string[][]): Fields[] {
  const ordered = new Map<Fields, Fields>();
  let latestChanges: string[] = [];
  let readsSinceChange: string[] = [];
  const byId = new Map(steps.map((step) => [toText(step.id), step]));
  const dependenciesOf = (step: Fields) => waitsFor(step).flatMap<Fields>((id) => byId.get(id) ?? []);
  for (const step of topologicalOrder(steps, dependenciesOf)) {
    // A wait or an approval is ordered like a change.
    if (step.value !== undefined) continue;
    const id = toText(step.id);
    const isBeside = (other: string) => stages.some((stage) => stage.includes(id) && stage.includes(other));
    const isChange = mayChangeThings(step, lookup);
    const earlier = isChange ? [...latestChanges, ...readsSinceChange] : latestChanges;
    const alreadyAwaited = waitsFor(step);
    const added = earlier.filter((other) => !alreadyAwaited.includes(other) && !isBeside(other));
    if (added.length > 0) ordered.set(step, { ...step, after: [...idsIn(step.after), ...added] });
    if (isChange) {
      latestChanges = [...latestChanges.filter(isBeside), id];
      readsSinceChange = readsSinceChange.filter(isBeside);
    } else readsSinceChange.push(id);
  }
  return steps.map((step) => ordered.get(step) ?? step);
}
