// The panel beside a preview: the closing count, what to beware of, and the decision.

import { useMemo } from "preact/hooks";
import { toBehestError } from "../../core/errors.ts";
import { safeText } from "../../core/text.ts";
import { type Fields, own, toJson } from "../../core/value.ts";
import { withDefaults } from "../../plan/arguments.ts";
import type { Job } from "../../plan/job.ts";
import type { PendingCall } from "../../plan/preview.ts";
import { capitalized, countOf, groupByReason, totalOf } from "../../plan/preview-wording.ts";
import { holdsMark } from "../../secrets/marks.ts";
import { post } from "../client.ts";
import { useAction, useMe } from "../hooks.ts";
import type { Followed } from "../job/follow.ts";
import { Button, RejectForm } from "../parts/controls.tsx";
import { useDialogs } from "../parts/dialog.tsx";
import type { IconName } from "../parts/icon.tsx";
import { Prose, Time } from "../parts/labels.tsx";
import { Card, Paged } from "../parts/layout.tsx";
import { openWhenReady, startJob } from "../parts/navigate.ts";
import { Notice, Problem } from "../parts/states.tsx";
import { FileName } from "./files.tsx";

interface WarningProps {
  pending: PendingCall[];
  about: "problem" | "irreversible" | "uncertain";
  kind: IconName;
  words: string;
}

/** Counts the calls that would fail, cannot be undone or are uncertain, and gives each reason once. */
function Warning({ pending, about, kind, words }: WarningProps) {
  const reasons = useMemo(() => [...groupByReason(pending, about)], [pending, about]);
  const count = reasons.reduce((sum, [, calls]) => sum + calls.length, 0);
  return count === 0 ? null : (
    <Notice kind={kind}>
      <strong>
        {countOf(count, "call")} {words}
      </strong>
      <Paged of={reasons} size={3}>
        {([reason, calls]) => (
          <>
            <span class="muted">{calls.length === 1 ? calls[0]?.step : countOf(calls.length, "call")}:</span>{" "}
            <Prose text={reason} />
          </>
        )}
      </Paged>
    </Notice>
  );
}

const Changed = ({ paths, advice }: { paths: string[]; advice: string }) => (
  <Notice kind="failed">
    <strong>Nothing ran, as {countOf(paths.length, "file has", "files have")} changed since this preview</strong>
    <Paged of={paths} size={5}>
      {(path) => <FileName path={path} />}
    </Paged>
    <p>{advice}</p>
  </Notice>
);

/**
 * The inputs with which the job's plan gives the same preview anew. There are none if a job from this page would be
 * another thing: one in another folder, without the agent's limits or a secret, or repeating calls already made.
 */
function inputsToPreviewAgain({ job, plan }: Followed): Fields | undefined {
  const stored = withDefaults(plan.inputs, plan.values);
  const others = Object.entries(job.inputs).filter(([name, value]) => toJson(value) !== toJson(own(stored, name)));
  const isSameJob = job.wait === 1 && job.cwd === plan.cwd && (plan.actor.agent || !job.actor.agent);
  return isSameJob && !holdsMark(toJson(others)) ? Object.fromEntries(others) : undefined;
}

function adviceOnChange(hasQuestion: boolean, canPreview: boolean): string {
  if (hasQuestion) return "Preview again to see what would be done now. The job goes on waiting.";
  return canPreview
    ? "Preview again to see what would be done now. That cancels this job."
    : "Cancel this job. A new preview, from where this one was started, shows what would be done now.";
}

interface ApprovalProps {
  followed: Followed;
  /** The wait that the user is reviewing. The job may have gone on to a later one. */
  seenWait?: number;
  onTurnTo(wait: number): void;
  reload(): void;
}

export function Approval({ followed, seenWait = 1, onTurnTo, reload }: ApprovalProps) {
  const { job, definitionOf } = followed;
  // Events change `job` in place. These are the values that were drawn, so an approval covers what was seen.
  const { id, wait = 1, pending = [], later = [], questions } = job;
  const hasMovedOn = wait > seenWait;
  const { review } = followed.plan;
  const isRejected = review?.status === "rejected";
  const { isOwner, mayRun } = useMe();
  const action = useAction();
  const total = useMemo(() => capitalized(totalOf(pending)), [pending]);
  const asks = useMemo(() => [...new Set(pending.flatMap((call) => call.asks ?? []))], [pending]);
  const refusal = action.error?.data as { changed?: string[]; approved_job?: string } | undefined;
  const changed = refusal?.changed?.map((path) =>
    path.startsWith(`${job.cwd}/`) ? path.slice(job.cwd.length + 1) : path,
  );
  const inputsAgain = changed && !questions ? inputsToPreviewAgain(followed) : undefined;
  const waitsAgain =
    followed.approvals !== undefined && later.some((path) => definitionOf(path)?.effect === "destructive");
  const isGrave = pending.some(({ effect }) => effect === "destructive");

  async function goOn(route: "approve" | "resume", body: Fields): Promise<void> {
    const hasRun = (now: Job) => now.status !== "waiting" || (route === "resume" && now.wait !== wait);
    try {
      await startJob(`jobs/${id}/${route}`, body, hasRun);
      onTurnTo(wait + 1);
    } catch (error) {
      reload();
      // The job may be at a later wait, by this approval or by another's. The page then says so itself.
      const answered = (toBehestError(error).data as { job?: Job } | undefined)?.job;
      if ((answered?.wait ?? wait) === wait) throw error;
    }
  }
  const cancel = () => post(`jobs/${id}/cancel`).finally(reload);
  const rejection = (close: () => void) => (
    <RejectForm
      label="Reason, for the job's log"
      hint={
        followed.plan.steps.some(({ handler }) => handler) ? "The job fails, and its handlers run." : "The job fails."
      }
      onReject={(reason) => post(`jobs/${id}/reject`, { seen: wait, reason }).then(close)}
      onClose={close}
    />
  );
  const { open, dialogs } = useDialogs({ reject: { title: "Reject the job", content: rejection } }, reload);
  /** Gives the new job's page. This job is cancelled last, so that it stays if there can be no new one. */
  async function previewAgain(): Promise<string> {
    const next = await startJob(`plans/${job.plan_id}/execute`, { preview: true, inputs: inputsAgain });
    await post(`jobs/${id}/cancel`);
    return `jobs/${next.id}`;
  }

  function choose(): [label: string, kind: string, work: () => unknown] | undefined {
    if (!isOwner || isRejected || refusal?.approved_job) return undefined;
    if (hasMovedOn) return ["Review the new changes", "", () => onTurnTo(wait)];
    // The job keeps its progress, and waits again with a new preview.
    if (changed && questions) return ["Preview again", "primary", () => goOn("resume", {})];
    if (changed) return inputsAgain && ["Preview again", "primary", () => openWhenReady(previewAgain())];
    return ["Approve", isGrave ? "danger" : "primary", () => goOn("approve", { seen: wait })];
  }
  const [label, kind, work] = choose() ?? [];
  return (
    <Card title="Review" padded>
      {wait > 1 && (hasMovedOn || !questions) && (
        <Notice kind="waiting">
          {hasMovedOn
            ? questions
              ? "The job has gone on from what you saw."
              : "What you saw has been approved."
            : "The calls approved so far have been made."}{" "}
          The job now waits for these.
        </Notice>
      )}
      {questions?.map(({ step, text, expires_at }) => (
        <div class="part" key={step}>
          <h3>Step {safeText(step)} asks</h3>
          <p class="headline">{safeText(text)}</p>
          {expires_at && (
            <p class="muted">
              It expires at <Time at={expires_at} exact />.
            </p>
          )}
        </div>
      ))}
      <div class="part">
        <h3>In all</h3>
        {/* "Change no file" would be untrue of a job whose changes all come later. */}
        {(pending.length > 0 || later.length === 0) && <p class="headline">{safeText(total)}</p>}
        {later.length > 0 && (
          <p class="muted">
            {countOf(later.length, "more step follows", "more steps follow")}, whose changes cannot be shown yet.
            {waitsAgain && " The job waits again before a destructive one."}
          </p>
        )}
      </div>
      <Warning pending={pending} about="problem" kind="failed" words="would fail" />
      <Warning pending={pending} about="uncertain" kind="warning" words="cannot be shown for certain" />
      <Warning pending={pending} about="irreversible" kind="warning" words="cannot be undone" />
      {asks.length > 0 && (
        <Notice kind="warning">
          <strong>Approving also allows this</strong>
          <Paged of={asks} size={5}>
            {(ask) => `It ${safeText(ask)}.`}
          </Paged>
        </Notice>
      )}
      {questions && questions.length > 1 && (
        <p class="hint">Approve and Reject each answer all {questions.length} questions.</p>
      )}
      {job.actor.agent && <p class="hint">It is an agent's job, and keeps the agent's limits once approved.</p>}
      {changed ? (
        <Changed paths={changed} advice={adviceOnChange(questions !== undefined, inputsAgain !== undefined)} />
      ) : (
        <Problem error={action.error}>
          {refusal?.approved_job && (
            <p>
              <a href={`#/jobs/${refusal.approved_job}`}>Open that job</a>, and cancel this one.
            </p>
          )}
        </Problem>
      )}
      {isRejected && (
        <Notice kind="blocked">
          {safeText(review.by)} has rejected <a href={`#/plans/${job.plan_id}`}>its plan</a>, so it cannot be approved.
        </Notice>
      )}
      {!isOwner && <p class="muted">Only an owner can approve it.</p>}
      <div class="actions fill">
        {work && (
          <Button key={label} action={action} class={kind} onClick={work}>
            {label}
          </Button>
        )}
        {isOwner && questions && !hasMovedOn && <Button onClick={() => open("reject")}>Reject</Button>}
        {mayRun && (
          <Button action={action} onClick={cancel}>
            Cancel
          </Button>
        )}
      </div>
      {dialogs}
    </Card>
  );
}
