import type { Program, Step } from "../plan/step.ts";

export const isWithinStep = (path: string, outer: string): boolean =>
  path === outer || path.startsWith(`${outer}/`) || path.startsWith(`${outer}[`);

export const isItemPath = (path: string): boolean => path.endsWith("]");

/** The paths of the steps around one: `report` and `report[3]` for `report[3]/log`. */
export const outerPaths = (path: string): string[] =>
  Array.from(path.matchAll(/[/[]/g), ({ index }) => path.slice(0, index));

/** The path of a step's definition: `report/log` for `report[3]/log`. */
export const withoutIndexes = (path: string): string => path.replace(/\[\d+\]/g, "");

/** Finds a program's step by its path. An item has its `for_each` step. */
export function stepFinder(program: Program): (path: string) => Step | undefined {
  const entries = (steps: Step[], prefix: string): [string, Step][] =>
    steps.flatMap((step) => [[prefix + step.id, step], ...entries(step.nested?.steps ?? [], `${prefix}${step.id}/`)]);
  const steps = new Map(entries(program.steps, ""));
  return (path) => steps.get(path) ?? steps.get(withoutIndexes(path));
}
