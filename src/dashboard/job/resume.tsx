import { useState } from "preact/hooks";
import { plural } from "../../core/text.ts";
import { toJson } from "../../core/value.ts";
import { unsettledSteps } from "../../engine/resume.ts";
import { stepOf } from "../../plan/preview-wording.ts";
import type { Step } from "../../plan/step.ts";
import { useMe } from "../hooks.ts";
import { Choice, Form } from "../parts/controls.tsx";
import { Command, Status } from "../parts/labels.tsx";
import { usePaged } from "../parts/layout.tsx";
import { startJob } from "../parts/navigate.ts";
import { Notice } from "../parts/states.tsx";
import type { Followed } from "./follow.ts";

type Decision = "retry" | "skip";

const OPTIONS: [Decision, string][] = [
  ["retry", "Run again"],
  ["skip", "Skip"],
];

/** The steps, beside those at these paths, whose expressions name the output of one of them. */
function readersOf({ plan, definitionOf }: Followed, paths: string[]): string[] {
  const readers = [...new Set(paths.map(stepOf))].flatMap((path) => {
    const [, outer, id] = /^(?:(.*)\/)?([^/]*)$/.exec(path) ?? [];
    const siblings = outer ? (definitionOf(outer)?.nested?.steps ?? []) : plan.steps;
    const reads = (step: Step) =>
      toJson([step.with, step.value, step.for_each, step.if]).includes(`steps.${id}.output`);
    return siblings.filter(reads).map((step) => step.id);
  });
  return [...new Set(readers)];
}

interface ResumeProps {
  followed: Followed;
  onResumed(): void;
  onClose(): void;
}

/** A failed step runs again unless told otherwise. One that may have taken effect has no default. */
export function Resume({ followed, onResumed, onClose }: ResumeProps) {
  const { isOwner } = useMe();
  const [decisions, setDecisions] = useState(new Map<string, Decision>());
  const open = unsettledSteps(followed).sort((a, b) => Number(b.status === "unknown") - Number(a.status === "unknown"));
  const { shown, more } = usePaged(open, 20);
  const undecided = open.filter(({ id, status }) => status === "unknown" && !decisions.has(id)).length;
  const paths = (wanted: Decision) => [...decisions].flatMap(([path, decision]) => (decision === wanted ? path : []));
  const isQuestion = (path: string) => followed.definitionOf(path)?.kind === "approve";
  const toDecide = open.filter(({ id }) => !isQuestion(id));
  const readers = readersOf(followed, paths("skip"));
  const resume = () => startJob(`jobs/${followed.job.id}/resume`, { retry: paths("retry"), skip: paths("skip") });
  return (
    <Form
      submit="Resume"
      disabled={undecided > 0}
      hint={undecided > 0 && `${plural(undecided, "step")} still to decide on.`}
      onCancel={onClose}
      onSubmit={() => resume().then(onResumed).then(onClose)}
    >
      <p>
        Finished steps keep their outputs, and the others run.{" "}
        {followed.approvals && "The job will wait again, and show you the changes that are left."}
        {isOwner && !followed.approvals && (
          <>
            Resuming approves the rest of <a href={`#/plans/${followed.plan.id}`}>the plan</a>.
          </>
        )}
      </p>
      {isOwner && toDecide.length > 1 && (
        <div class="line">
          <strong>All {plural(toDecide.length, "step")}</strong>
          <Choice
            label="What to do with all of them"
            options={OPTIONS}
            value={OPTIONS.find(([decision]) => paths(decision).length === toDecide.length)?.[0]}
            onChange={(decision) => setDecisions(new Map(toDecide.map(({ id }) => [id, decision])))}
          />
        </div>
      )}
      {shown.map(({ id, status, attempts }) => (
        <div key={id} class="part">
          <div class="line">
            <div class="actions">
              <strong>{id}</strong> <Status status={status} />
            </div>
            {isOwner && !isQuestion(id) && (
              <Choice
                label={`What to do with ${id}`}
                options={OPTIONS}
                value={decisions.get(id) ?? (status === "failed" ? "retry" : undefined)}
                onChange={(decision) => setDecisions(new Map(decisions).set(id, decision))}
              />
            )}
          </div>
          {attempts.slice(-1).map(({ action }) => (
            <Command key={action} text={action} />
          ))}
          {isQuestion(id) && <p class="hint">It asks again.</p>}
          {status === "unknown" && <p class="hint">It may have taken effect. Skip it if it did.</p>}
        </div>
      ))}
      {more}
      {readers.length > 0 && (
        <Notice kind="warning">
          A skipped step's output is null. These steps read it, and may fail: {readers.join(", ")}.
        </Notice>
      )}
    </Form>
  );
}
