import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Step } from "../../plan/step.ts";
import { Icon } from "../parts/icon.tsx";
import { Card } from "../parts/layout.tsx";
import { type Box, draw, NODE_WIDTH, neighbour } from "./layout.ts";

const ZOOM = { least: 0.2, legible: 0.7, most: 1.5, step: 1.25 };

const DIRECTIONS: Record<string, { x: number; y: number }> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

interface GraphProps {
  steps: Step[];
  heightOf(step: Step): number;
  /** Gives a node's content, and the effect or status that sets its colour. */
  node(step: Step): { tint: string; content: ComponentChildren };
  chosen?: string;
  onChoose(id: string): void;
}

const px = (length: number) => `${length}px`;

/** Draws the steps as a graph. Tab treats it as one control, and the arrow keys move between its steps. */
export function StepGraph({ steps, heightOf, node, chosen, onChoose }: GraphProps) {
  const { boxes, edges, width, height } = useMemo(() => draw(steps, heightOf), [steps, heightOf]);
  const view = useRef<HTMLDivElement>(null);
  const [zoom, setZoom] = useState(1);
  const [focused, setFocused] = useState(boxes[0]);
  // Only the nodes near the visible part are drawn, so that a plan with thousands of steps stays fast.
  const [column, setColumn] = useState(0);
  const isNear = (box: Box) => box === focused || Math.abs(box.x * zoom - column * innerWidth) < 2.5 * innerWidth;

  const zoomToFit = () => Math.min(1, (view.current?.clientWidth ?? width) / width);
  const zoomTo = (wanted: number) => setZoom(Math.min(ZOOM.most, Math.max(ZOOM.least, wanted)));
  useLayoutEffect(() => setZoom(zoomToFit() >= ZOOM.legible ? zoomToFit() : 0.85), [width]);
  useLayoutEffect(() => {
    if (view.current?.contains(document.activeElement))
      view.current.querySelector<HTMLElement>("[tabindex='0']")?.focus();
  }, [focused]);

  // Scroll the graph to the chosen step, without scrolling the page.
  useLayoutEffect(() => {
    const box = boxes.find(({ step }) => step.id === chosen);
    const frame = view.current;
    if (!box || !frame || frame.contains(document.activeElement)) return;
    frame.scrollTo(box.x * zoom - frame.clientWidth / 2, box.y * zoom - frame.clientHeight / 2);
  }, [boxes, chosen, zoom]);

  function move(event: KeyboardEvent, from: Box): void {
    const direction = DIRECTIONS[event.key];
    const end = { Home: boxes[0], End: boxes.at(-1) }[event.key];
    if (!direction && !end) return;
    event.preventDefault();
    setFocused(end ?? (direction && neighbour(boxes, from, direction)) ?? from);
  }

  const lines = useMemo(() => {
    const joined = (some: typeof edges) => some.map(({ path }) => path).join("");
    const lit = edges.filter(({ from, to }) => from === chosen || to === chosen);
    return { all: joined(edges.filter(({ far }) => !far)), lit: joined(lit), some: edges.some(({ far }) => far) };
  }, [edges, chosen]);

  const tools = (
    <>
      <button type="button" class="quiet" aria-label="Zoom out" onClick={() => zoomTo(zoom / ZOOM.step)}>
        <Icon name="minus" />
      </button>
      <button type="button" class="quiet" aria-label="Zoom in" onClick={() => zoomTo(zoom * ZOOM.step)}>
        <Icon name="plus" />
      </button>
      <button type="button" class="quiet" aria-label="Fit the width" onClick={() => zoomTo(zoomToFit())}>
        <Icon name="fit" />
      </button>
    </>
  );
  return (
    <Card title="Graph" aside={tools}>
      <div
        class="graph"
        ref={view}
        onScroll={(event) => setColumn(Math.round(event.currentTarget.scrollLeft / innerWidth))}
      >
        <div class="sheet" style={{ width: px(Math.floor(width * zoom)), height: px(height * zoom) }}>
          <div style={{ transform: `scale(${zoom})` }}>
            <svg width={width} height={height} aria-hidden="true">
              <path d={lines.all} />
              <path d={lines.lit} class="lit" />
            </svg>
            {boxes.filter(isNear).map((box) => {
              const { step, x, y, height } = box;
              const { tint, content } = node(step);
              return (
                <button
                  key={step.id}
                  type="button"
                  class={`node is-${tint}`}
                  style={{
                    left: px(x - NODE_WIDTH / 2),
                    top: px(y - height / 2),
                    width: px(NODE_WIDTH),
                    minHeight: px(height),
                  }}
                  tabIndex={box === focused ? 0 : -1}
                  aria-pressed={step.id === chosen}
                  onKeyDown={(event) => move(event, box)}
                  onClick={() => {
                    setFocused(box);
                    onChoose(step.id);
                  }}
                >
                  {content}
                </button>
              );
            })}
          </div>
        </div>
      </div>
      {lines.some && (
        <p class="hint caption">Only edges between neighbours are drawn. Choose a step to see all of its own.</p>
      )}
    </Card>
  );
}
