import type { ErrorInfo } from "../../core/errors.ts";
import { safeText } from "../../core/text.ts";
import type { Attempt, Job, JobStep, StepStatus } from "../../plan/job.ts";
import type { Step } from "../../plan/step.ts";
import { describeUntil, HANDLER_HEADINGS } from "../../plan/wording.ts";
import { Call } from "../parts/call.tsx";
import { Button } from "../parts/controls.tsx";
import { EffectBadge, Status, Time, took } from "../parts/labels.tsx";
import { Card, usePaged } from "../parts/layout.tsx";
import { Problem } from "../parts/states.tsx";
import type { Followed } from "./follow.ts";
import { Logs, Output } from "./output.tsx";
import { progressOf } from "./progress.tsx";

const MEANINGS: Partial<Record<StepStatus, string>> = {
  pending: "It has not started.",
  skipped: "It was skipped, so its output is null.",
  blocked: "A failure kept it from running.",
  unknown: "It may have taken effect. Check before you resume the job.",
};

/** Whether a program or a server failed a call. The advice on that names commands, so the page gives its own. */
export const isFailedCall = (error?: ErrorInfo): boolean => error?.type === "integration_error" && !error.needs_sign_in;

export function errorOf({ status, error }: Job | JobStep | Attempt, isInDoubt = false) {
  if (!error) return undefined;
  const { message, suggestion } = error;
  // The advice on what was cut short is only about how to resume it, for which the page has its own control.
  if (status !== "failed" || isInDoubt) return { message };
  // Without its type, an error's advice is folded away.
  return isFailedCall(error) ? { message, suggestion } : error;
}

/** What a waiting step waits for. */
function Wait({ step: { question, wakes_at, children }, definition }: { step: JobStep; definition?: Step }) {
  if (question !== undefined) return <>It waits for a person's answer.</>;
  if (!wakes_at) return <>{children ? "A part of it waits." : "It waits for approval."}</>;
  return (
    <>
      {definition?.until ? "Its condition is not true yet. The next call is at " : "It waits until "}
      <Time at={wakes_at} exact />.
    </>
  );
}

function Attempts({ attempts, definition }: { attempts: Attempt[]; definition?: Step }) {
  const { shown, more } = usePaged(attempts.toReversed(), 5);
  return (
    <>
      {shown.map((attempt, at) => (
        <div key={attempt.attempt} class="part">
          <div class="line">
            <h3>
              {definition?.until ? "Call" : "Attempt"} {attempt.attempt}
            </h3>
            <span class="muted">
              <Time at={attempt.started_at} exact /> · {attempt.status} · {took(attempt)}
            </span>
          </div>
          {attempt.action !== shown[at - 1]?.action && <Call step={definition} command={attempt.action} />}
          {definition?.until && attempt.status === "failed" ? (
            <Problem error={attempt.error && { message: attempt.error.message }} kind="warning" />
          ) : (
            <Problem error={errorOf(attempt)} />
          )}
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
        <span class="muted">{progressOf(step, definition)}</span>
      </div>
      {step.handler && <p class="muted">It is a handler: {HANDLER_HEADINGS[step.handler].toLowerCase()}, this runs.</p>}
      {step.question !== undefined && <p class="headline">{safeText(step.question)}</p>}
      {definition?.until && (
        <p class="muted">
          Until <code>{safeText(describeUntil(definition.until))}</code>
        </p>
      )}
      {status === "waiting" && (
        <p class="muted">
          <Wait step={step} definition={definition} />
        </p>
      )}
      {MEANINGS[status] && <p class="muted">{MEANINGS[status]}</p>}
      {error?.message !== attempts.at(-1)?.error?.message && <Problem error={errorOf(step)} />}
      <Attempts attempts={attempts} definition={definition} />
      {logs && <Logs name={`${job.id}-${id}`} logs={logs} />}
      {(status === "succeeded" || output !== null) && <Output job={job.id} step={id} value={output} />}
    </Card>
  );
}
