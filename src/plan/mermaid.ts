import type { Effect } from "./effect.ts";
import type { Program } from "./step.ts";

const STROKES: Record<Effect, string> = {
  read: "#1a7f37",
  write: "#bf8700",
  unknown: "#8250df",
  destructive: "#cf222e",
};

/** The plan as a Mermaid flowchart. Nodes are numbered, because a step's id may be one of Mermaid's keywords. */
export function toMermaid({ steps }: Program): string {
  const nodes = new Map(steps.map(({ id }, index) => [id, `s${index}`]));
  const lines = steps.flatMap(({ id, use = "value", effect, needs, for_each, if: condition }) => {
    const label = [id, for_each === undefined ? use : `${use} for each`].join("<br>");
    const arrow = condition === undefined ? "-->" : "-. if .->";
    return [
      `${nodes.get(id)}["${label}"]:::${effect}`,
      ...needs.map((need) => `${nodes.get(need)} ${arrow} ${nodes.get(id)}`),
    ];
  });
  const styles = Object.entries(STROKES).map(([effect, stroke]) => `classDef ${effect} stroke:${stroke}`);
  return ["flowchart TD", ...lines, ...styles].join("\n  ");
}
