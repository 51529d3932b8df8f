import { alg, Graph } from "@dagrejs/graphlib";
import type { Fault } from "../errors.ts";

interface Node {
  id: string;
  needs: string[];
}

// graphlib finds cycles by recursion, which a longer chain than this would overflow.
const LONGEST_TRACED = 2000;

/** The steps with each after all that it needs, or else the cycles that prevent that. */
export function sortSteps<T extends Node>(steps: T[]): { sorted: T[]; faults: Fault[] } {
  const seen = new Set<string>();
  if (steps.every(({ id, needs }) => needs.every((need) => seen.has(need)) && seen.add(id))) {
    return { sorted: steps, faults: [] };
  }
  const graph = new Graph();
  // A prefix keeps ids such as `constructor` apart from the library's own objects.
  for (const step of steps) graph.setNode(`:${step.id}`, step);
  for (const { id, needs } of steps) for (const need of needs) graph.setEdge(`:${need}`, `:${id}`);
  // The library's own sort recurses along a chain, so each step is taken once its needs are met.
  const ready = graph.sources();
  const met = new Map<string, number>();
  const sorted: T[] = [];
  for (const key of ready) {
    sorted.push(graph.node(key) as T);
    for (const next of graph.successors(key) ?? []) {
      met.set(next, (met.get(next) ?? 0) + 1);
      if (met.get(next) === (graph.node(next) as T).needs.length) ready.push(next);
    }
  }
  if (sorted.length === graph.nodeCount()) return { sorted, faults: [] };

  const cycles = steps.length > LONGEST_TRACED ? [[]] : alg.findCycles(graph);
  const faults = cycles.map((cycle) => {
    const ids = cycle.map((key) => key.slice(1));
    return {
      place: ["steps", ...ids.slice(0, 1)].join("."),
      message: `a cycle: ${ids.length > 0 ? [...ids, ids[0]].join(" → ") : "some steps wait for each other"}`,
      suggestion: "a step cannot wait for itself, so remove one of the references or `needs`",
    };
  });
  return { sorted: steps, faults };
}

/** The steps in stages: each needs only steps of earlier stages, so those in one can run side by side. */
export function stagesOf<T extends Node>(steps: T[]): T[][] {
  const depths = new Map<string, number>();
  for (const { id, needs } of sortSteps(steps).sorted) {
    depths.set(
      id,
      needs.reduce((depth, need) => Math.max(depth, (depths.get(need) ?? 0) + 1), 0),
    );
  }
  const stages: T[][] = [];
  for (const step of steps) {
    const depth = depths.get(step.id) ?? 0;
    stages[depth] ??= [];
    stages[depth].push(step);
  }
  return stages;
}
