import { alg, Graph } from "@dagrejs/graphlib";
import type { Fault } from "../core/errors.ts";
import { topologicalOrder } from "../core/topological-order.ts";
import { HANDLERS, type Handler, stepsOf } from "./step.ts";

interface GraphNode {
  id: string;
  needs: string[];
  handler?: Handler;
}

// graphlib finds cycles by recursion, which a longer chain than this would overflow.
const LONGEST_TRACED = 2000;

/** Whether every step comes after all the steps that it needs. */
function isInOrder(steps: GraphNode[]): boolean {
  const earlier = new Set<string>();
  for (const { id, needs } of steps) {
    if (!needs.every((need) => earlier.has(need))) return false;
    earlier.add(id);
  }
  return true;
}

function cycleFaults(steps: GraphNode[]): Fault[] {
  const graph = new Graph();
  // A prefix keeps ids such as `constructor` apart from the library's own objects.
  for (const { id } of steps) graph.setNode(`:${id}`);
  for (const { id, needs } of steps) for (const need of needs) graph.setEdge(`:${need}`, `:${id}`);
  const cycles = steps.length > LONGEST_TRACED ? [[]] : alg.findCycles(graph);
  return cycles.map((cycle) => {
    const ids = cycle.map((key) => key.slice(1));
    return {
      place: ["steps", ...ids.slice(0, 1)].join("."),
      message: `a cycle: ${ids.length > 0 ? [...ids, ids[0]].join(" → ") : "some steps wait for each other"}`,
      suggestion: "a step cannot wait for itself, so remove one of the references, `needs` or `after`",
    };
  });
}

/** The steps with each after all that it needs, or else the cycles that prevent that. */
export function sortSteps<T extends GraphNode>(steps: T[]): { sorted: T[]; faults: Fault[] } {
  if (isInOrder(steps)) return { sorted: steps, faults: [] };
  const byId = new Map(steps.map((step) => [step.id, step]));
  const sorted = topologicalOrder(steps, ({ needs }) => needs.flatMap((id) => byId.get(id) ?? []));
  return isInOrder(sorted) ? { sorted, faults: [] } : { sorted: steps, faults: cycleFaults(steps) };
}

/** The steps in stages: each needs only steps of earlier stages, so those in one can run side by side. */
export const stagesOf = <T extends GraphNode>(steps: T[]): T[][] =>
  [undefined, ...HANDLERS].flatMap((handler) => stagesOfList(stepsOf(steps, handler)));

/** A handler may need steps of an earlier list. Those have all ended, so they do not count. */
function stagesOfList<T extends GraphNode>(steps: T[]): T[][] {
  const ids = new Set(steps.map(({ id }) => id));
  const nodes = steps.map(({ id, needs }) => ({ id, needs: needs.filter((need) => ids.has(need)) }));
  const depths = new Map<string, number>();
  for (const { id, needs } of sortSteps(nodes).sorted) {
    const depth = needs.reduce((deepest, need) => Math.max(deepest, (depths.get(need) ?? 0) + 1), 0);
    depths.set(id, depth);
  }
  const stages: T[][] = [];
  for (const step of steps) {
    const depth = depths.get(step.id) ?? 0;
    stages[depth] ??= [];
    stages[depth].push(step);
  }
  return stages;
}
