import { useState } from "preact/hooks";
import { showDuration } from "../../core/text.ts";
import { isWithinStep } from "../../engine/step-paths.ts";
import { type Job, type JobStep, timelineSpan, wentWrong } from "../../plan/job.ts";
import type { Step } from "../../plan/step.ts";
import { Choice } from "../parts/controls.tsx";
import { Icon } from "../parts/icon.tsx";
import { Mark, spanOf, type Timed, took } from "../parts/labels.tsx";
import { Card, usePaged } from "../parts/layout.tsx";
import { Empty } from "../parts/states.tsx";
import { progressOf } from "./progress.tsx";

const PAGE = { steps: 100, children: 25 };

interface TimelineWindow {
  /** When the job began, and how long it has run. */
  start: number;
  span: number;
  problemsOnly: boolean;
  chosen?: string;
  onChoose(path: string): void;
  definitionOf(path: string): Step | undefined;
}

const hasProblem = (step: JobStep): boolean => wentWrong(step) || (step.children?.some(hasProblem) ?? false);

function Bar({ timed, view }: { timed: Timed; view: TimelineWindow }) {
  if (!timed.started_at) return null;
  const share = (ms: number) => `${Math.min(100, (100 * ms) / view.span)}%`;
  const style = { left: share(Date.parse(timed.started_at) - view.start), width: share(spanOf(timed) ?? 0) };
  return <i class={`is-${timed.status}`} style={style} />;
}

function Row({ step, parent, view }: { step: JobStep; parent: string; view: TimelineWindow }) {
  const [toggled, setToggled] = useState<boolean>();
  const { id, status, attempts, children = [] } = step;
  const holdsChosen = view.chosen !== id && isWithinStep(view.chosen ?? "", id);
  const open = toggled ?? (view.problemsOnly || holdsChosen);
  return (
    <li>
      <div class="row" aria-current={id === view.chosen}>
        {children.length > 0 && (
          <button
            type="button"
            class="toggle"
            aria-label={`Parts of ${id}`}
            aria-expanded={open}
            onClick={() => setToggled(!open)}
          >
            <Icon name="chevron" />
          </button>
        )}
        <button type="button" class="span" onClick={() => view.onChoose(id)}>
          <span class="name">
            <Mark status={status} />
            <span>
              {id.slice(parent.length).replace(/^\//, "")}{" "}
              <span class="muted">
                {step.handler} {progressOf(step, view.definitionOf(id))}
              </span>
            </span>
          </span>
          <span class="track">
            {(attempts.length > 0 ? attempts : [step]).map((timed, at) => (
              <Bar key={at} timed={timed} view={view} />
            ))}
          </span>
          <span class="muted number">{took(step)}</span>
        </button>
      </div>
      {open && children.length > 0 && <Rows steps={children} parent={id} view={view} />}
    </li>
  );
}

function Rows({ steps, parent = "", view }: { steps: JobStep[]; parent?: string; view: TimelineWindow }) {
  const { shown, more } = usePaged(
    view.problemsOnly ? steps.filter(hasProblem) : steps,
    parent ? PAGE.children : PAGE.steps,
  );
  // The chosen step comes first if it lies beyond the first page, so that it is always in view.
  const holdsChosen = ({ id }: JobStep) => isWithinStep(view.chosen ?? "", id);
  const beyond = more && !shown.some(holdsChosen) ? steps.filter(holdsChosen) : [];
  return (
    <ol>
      {[...beyond, ...shown].map((step) => (
        <Row key={step.id} step={step} parent={parent} view={view} />
      ))}
      {more && <li>{more}</li>}
    </ol>
  );
}

/** A bar for each attempt, on the job's own scale of time. */
export function Timeline({
  job,
  ...choice
}: { job: Job } & Pick<TimelineWindow, "chosen" | "onChoose" | "definitionOf">) {
  const [problemsOnly, setProblemsOnly] = useState(false);
  const span = timelineSpan(job, Date.now());
  const options: [boolean, string][] = [
    [false, "All"],
    [true, "Problems"],
  ];
  return (
    <Card
      title="Timeline"
      aside={<Choice label="Steps to show" options={options} value={problemsOnly} onChange={setProblemsOnly} />}
    >
      {problemsOnly && !job.steps.some(hasProblem) ? (
        <Empty title="No step has gone wrong" />
      ) : (
        <div class="timeline">
          <div class="span axis" aria-hidden="true">
            <span>Step</span>
            <span class="line">
              <span>0</span>
              <span>{showDuration(span)}</span>
            </span>
          </div>
          <Rows steps={job.steps} view={{ ...choice, problemsOnly, span, start: Date.parse(job.started_at) }} />
        </div>
      )}
    </Card>
  );
}
