import { useState } from "preact/hooks";
import { plural } from "../../core/text.ts";
import { unsettledSteps } from "../../engine/resume.ts";
import { useMe } from "../hooks.ts";
import { Choice, Form } from "../parts/controls.tsx";
import { Command, Status } from "../parts/labels.tsx";
import { usePaged } from "../parts/layout.tsx";
import { startJob } from "../parts/navigate.ts";
import type { Followed } from "./follow.ts";

type Decision = "retry" | "skip";

const OPTIONS: [Decision, string][] = [
  ["retry", "Run again"],
  ["skip", "Skip"],
];

/** A failed step runs again unless told otherwise. One that may have taken effect has no default. */
export function Resume({ followed, onClose }: { followed: Followed; onClose(): void }) {
  const { isOwner } = useMe();
  const [decisions, setDecisions] = useState(new Map<string, Decision>());
  const open = unsettledSteps(followed).sort((a, b) => Number(b.status === "unknown") - Number(a.status === "unknown"));
  const { shown, more } = usePaged(open, 20);
  const undecided = open.filter(({ id, status }) => status === "unknown" && !decisions.has(id)).length;
  const paths = (wanted: Decision) => [...decisions].flatMap(([path, decision]) => (decision === wanted ? path : []));
  const resume = () => startJob(`jobs/${followed.job.id}/resume`, { retry: paths("retry"), skip: paths("skip") });
  return (
    <Form
      submit="Resume"
      disabled={undecided > 0}
      hint={undecided > 0 && `${plural(undecided, "step")} still to decide on.`}
      onCancel={onClose}
      onSubmit={() => resume().then(onClose)}
    >
      <p>
        Finished steps keep their outputs, and the others run.{" "}
        {isOwner && (
          <>
            Resuming approves the rest of <a href={`#/plans/${followed.plan.id}`}>the plan</a>.
          </>
        )}
      </p>
      {shown.map(({ id, status, attempts }) => (
        <div key={id} class="part">
          <div class="line">
            <div class="actions">
              <strong>{id}</strong> <Status status={status} />
            </div>
            {isOwner && (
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
          {status === "unknown" && <p class="hint">It may have taken effect. Skip it if it did.</p>}
        </div>
      ))}
      {more}
    </Form>
  );
}
