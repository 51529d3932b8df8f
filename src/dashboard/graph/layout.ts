import { Graph, layout } from "@dagrejs/dagre";
import { stagesOf } from "../../plan/graph.ts";
import type { Step } from "../../plan/step.ts";

export const NODE_WIDTH = 224;
const GAP = { x: 44, y: 16 };
const MARGIN = 24;
/** dagre gets very slow when edges cross many stages. Past these limits the steps are put on a plain grid instead. */
const ROUTED_CROSSINGS = 300;
const ROUTED_STEPS = 100;
const GRID_ROWS = 6;

interface Point {
  x: number;
  y: number;
}

/** A step's place in the drawing. `x` and `y` are its centre. */
export interface Box extends Point {
  step: Step;
  height: number;
}

export interface Edge {
  from: string;
  to: string;
  path: string;
  /** The edge would cross other steps, so it is drawn only while the step at one of its ends is chosen. */
  far?: boolean;
}

export interface Drawing {
  boxes: Box[];
  edges: Edge[];
  width: number;
  height: number;
}

/** Makes an edge that is horizontal inside each column, and bends only in the gaps between columns. */
function edgeOf(from: Box, to: Box, via: Point[] = []): Edge {
  const half = NODE_WIDTH / 2;
  let { x, y } = from;
  let path = `M${x + half} ${y}`;
  for (const next of [...via, to]) {
    const bend = next.x - half - GAP.x / 2;
    path += `H${bend - GAP.x / 2}C${bend} ${y} ${bend} ${next.y} ${next.x - half} ${next.y}`;
    ({ x, y } = next);
  }
  return { from: from.step.id, to: to.step.id, path: `${path}m-5 -3.5 5 3.5 -5 3.5` };
}

function layOutWithDagre(
  steps: Step[],
  stages: Step[][],
  heightOf: (step: Step) => number,
): Omit<Drawing, "width" | "height"> {
  const graph = new Graph();
  graph.setGraph({ rankdir: "LR", ranksep: GAP.x, nodesep: GAP.y, edgesep: GAP.y, marginx: MARGIN, marginy: MARGIN });
  // dagre uses ids as object keys, where one such as `constructor` would clash, so each gets a prefix.
  for (const step of steps) graph.setNode(`:${step.id}`, { step, width: NODE_WIDTH, height: heightOf(step) });
  for (const { id, needs } of steps) for (const need of needs) graph.setEdge(`:${need}`, `:${id}`, {});
  // Handlers run after the list before theirs, whatever they need. An edge that is not drawn puts them there.
  for (const [at, stage] of stages.entries()) {
    const before = stages[at - 1]?.[0];
    const opening = before ? stage.filter(({ handler }) => handler !== before.handler) : [];
    for (const { id } of opening) graph.setEdge(`:${before?.id}`, `:${id}`, {});
  }
  layout(graph);
  const boxOf = (key: string) => graph.node(key) as Box;
  const needed = graph.edges().filter(({ v, w }) => boxOf(w).step.needs.includes(boxOf(v).step.id));
  const edges = needed.map((edge) => {
    // Every second point lies in a column, and the others in the gaps.
    const via = (graph.edge(edge).points as Point[]).slice(1, -1).filter((_, at) => at % 2 === 1);
    return edgeOf(boxOf(edge.v), boxOf(edge.w), via);
  });
  return { boxes: steps.map(({ id }) => boxOf(`:${id}`)), edges };
}

function layOutOnGrid(stages: Step[][], heightOf: (step: Step) => number): Omit<Drawing, "width" | "height"> {
  const boxes = new Map<string, Box>();
  const pitch = NODE_WIDTH + GAP.x;
  let [x, top] = [MARGIN + NODE_WIDTH / 2 - pitch, 0];
  for (const stage of stages) {
    for (const [at, step] of stage.entries()) {
      if (at % GRID_ROWS === 0) [x, top] = [x + pitch, MARGIN];
      const height = heightOf(step);
      boxes.set(step.id, { step, height, x, y: top + height / 2 });
      top += height + GAP.y;
    }
  }
  const edges = [...boxes.values()].flatMap((to) =>
    to.step.needs.map((need) => {
      const from = boxes.get(need) as Box;
      return { ...edgeOf(from, to), far: to.x - from.x > pitch };
    }),
  );
  return { boxes: [...boxes.values()], edges };
}

export function draw(steps: Step[], heightOf: (step: Step) => number): Drawing {
  const stages = stagesOf(steps);
  const depths = new Map(stages.flatMap((stage, depth) => stage.map(({ id }) => [id, depth] as const)));
  const crossings = steps
    .flatMap(({ id, needs }) => needs.map((need) => (depths.get(id) ?? 0) - (depths.get(need) ?? 0)))
    .reduce((sum, span) => sum + span, 0);
  const isSmall = steps.length <= ROUTED_STEPS && crossings <= ROUTED_CROSSINGS;
  const { boxes, edges } = isSmall ? layOutWithDagre(steps, stages, heightOf) : layOutOnGrid(stages, heightOf);
  const extent = (edgeOfBox: (box: Box) => number) => Math.max(0, ...boxes.map(edgeOfBox)) + MARGIN;
  return {
    boxes,
    edges,
    width: extent(({ x }) => x + NODE_WIDTH / 2),
    height: extent(({ y, height }) => y + height / 2),
  };
}

/** The nearest box in a direction, preferring one that is straight ahead. */
export function neighbour(boxes: Box[], from: Box, { x, y }: Point): Box | undefined {
  const distance = (box: Box) => {
    const [dx, dy] = [box.x - from.x, box.y - from.y];
    const ahead = dx * x + dy * y;
    return ahead > 1 ? ahead + 2 * Math.abs(dx * y + dy * x) : Number.POSITIVE_INFINITY;
  };
  const nearest = boxes.reduce((best, box) => (distance(box) < distance(best) ? box : best), from);
  return nearest === from ? undefined : nearest;
}
