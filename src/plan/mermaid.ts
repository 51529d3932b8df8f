import type { Effect } from "./effect.ts";
import { HANDLERS, type Program, stepsOf } from "./step.ts";

const STROKES: Record<Effect, string> = {
  read: "#1a7f37",
  write: "#bf8700",
  unknown: "#8250df",
  destructive: "#cf222e",
};

/** The plan as a Mermaid flowchart. Nodes are numbered, because a step's id may be one of Mermaid's keywords. */
export function toMermaid({ steps }: Program): string {
  const nodes = new Map(steps.map(({ id }, index) => [id, `s${index}`]));
  const lines = steps.flatMap(({ id, kind, use = kind, effect, needs, for_each, until, if: condition }) => {
    const label = `${id}<br>${[use, for_each !== undefined && "for each", until && "until"].filter(Boolean).join(" ")}`;
    const arrow = condition === undefined ? "-->" : "-. if .->";
    return [
      `${nodes.get(id)}["${label}"]:::${effect}`,
      ...needs.map((need) => `${nodes.get(need)} ${arrow} ${nodes.get(id)}`),
    ];
  });
  const boxes = HANDLERS.flatMap((handler) => {
    const inside = stepsOf(steps, handler).map(({ id }) => `  ${nodes.get(id)}`);
    return inside.length > 0 ? [`subgraph ${handler}`, ...inside, "end"] : [];
  });
  const styles = Object.entries(STROKES).map(([effect, stroke]) => `classDef ${effect} stroke:${stroke}`);
  return ["flowchart TD", ...lines, ...boxes, ...styles].join("\n  ");
}
