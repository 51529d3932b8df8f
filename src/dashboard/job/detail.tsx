import type { Attempt, JobStep, StepStatus } from "../../plan/job.ts";
import { Button } from "../parts/controls.tsx";
import { Command, EffectBadge, Status, Time, took } from "../parts/labels.tsx";
import { Card, usePaged } from "../parts/layout.tsx";
import { Problem } from "../parts/states.tsx";
import type { Followed } from "./follow.ts";
import { Logs, Output } from "./output.tsx";
import { progressOf } from "./progress.tsx";

const MEANINGS: Partial<Record<StepStatus, string>> = {
  pending: "It has not started.",
  waiting: "It waits for approval.",
  skipped: "It was skipped, so its output is null.",
  blocked: "A failure kept it from running.",
  unknown: "It may have taken effect. Check before you resume the job.",
};

function Attempts({ attempts }: { attempts: Attempt[] }) {
  const { shown, more } = usePaged(attempts.toReversed(), 5);
  return (
    <>
      {shown.map((attempt, at) => (
        <div key={attempt.attempt} class="part">
          <div class="line">
            <h3>Attempt {attempt.attempt}</h3>
            <span class="muted">
              <Time at={attempt.started_at} exact /> · {attempt.status} · {took(attempt)}
            </span>
          </div>
          {attempt.action !== shown[at - 1]?.action && <Command text={attempt.action} />}
          <Problem error={attempt.error} />
        </div>
      ))}
      {more}
    </>
  );
}

export function StepDetail({ followed, step, onClose }: { followed: Followed; step: JobStep; onClose(): void }) {
  const { id, use, status, attempts, output, error } = step;
  const { job } = followed;
  const definition = followed.definitionOf(id);
  const logs = followed.logs.get(id);
  const back = (
    <Button class="link" onClick={onClose}>
      Close
    </Button>
  );
  return (
    <Card title={id} aside={back} padded>
      <div class="actions">
        <Status status={status} />
        {use && (definition?.hidden ? use : <a href={`#/catalogue/${use}`}>{use}</a>)}
        {use && definition && <EffectBadge effect={definition.effect} />}
        <span class="muted">{progressOf(step)}</span>
      </div>
      {MEANINGS[status] && <p class="muted">{MEANINGS[status]}</p>}
      {error?.message !== attempts.at(-1)?.error?.message && <Problem error={error} />}
      <Attempts attempts={attempts} />
      {logs && <Logs name={`${job.id}-${id}`} logs={logs} />}
      {(status === "succeeded" || output !== null) && <Output job={job.id} step={id} value={output} />}
    </Card>
  );
}
