// Where a plan stands: whether it may run, what stands in its way, and what has been decided on it before.

import { safeText } from "../../core/text.ts";
import type { PlanUnderReview } from "../../operations/plan-under-review.ts";
import type { Review } from "../../plan/plan.ts";
import { countOf } from "../../plan/preview-wording.ts";
import { allSteps } from "../../plan/step.ts";
import { useMe } from "../hooks.ts";
import { Time } from "../parts/labels.tsx";
import { Paged } from "../parts/layout.tsx";
import { Reasons } from "../parts/reasons.tsx";
import { NotInstalled, Notice } from "../parts/states.tsx";

export const List = ({ of }: { of: string[] }) => (
  <ul>
    {of.map((line) => (
      <li key={line}>{safeText(line)}</li>
    ))}
  </ul>
);

const SwitchedOff = ({ ids }: { ids: string[] }) => (
  <Notice kind="warning">
    <strong>It cannot run</strong>
    {ids.map((id) => (
      <p key={id}>
        <a href={`#/catalogue?q=${id}&state=off`}>{id}</a> is switched off.
      </p>
    ))}
  </Notice>
);

export function Standing({ plan: { review, actor }, stale, switched_off, verdict }: PlanUnderReview) {
  if (switched_off) return <SwitchedOff ids={switched_off} />;
  if (stale) {
    return (
      <Notice kind="warning">
        <strong>It is stale, as these changed after it was checked</strong>
        <List of={stale} />
      </Notice>
    );
  }
  if (verdict.action === "deny") {
    return (
      <Notice kind="failed">
        <strong>It cannot run</strong>
        <List of={verdict.reasons} />
      </Notice>
    );
  }
  if (review?.status === "rejected" || review?.status === "approved") {
    const approved = review.status === "approved";
    return (
      <Notice kind={approved ? "succeeded" : "blocked"}>
        <strong>
          {approved ? "Approved" : "Rejected"} by {safeText(review.by)}
        </strong>{" "}
        <Time at={review.at} />
        <p>{approved ? "The approval covers one job." : safeText(review.reason ?? "")}</p>
      </Notice>
    );
  }
  if (review?.status === "waiting") {
    const asker = safeText(review.by);
    return (
      <Notice kind="waiting">
        <strong>
          {actor.surface === "webhook" ? `It came from the webhook ${asker}` : `${asker} is waiting for approval`}
        </strong>
        {/* The rules may allow a plan that was held back because nobody has seen it. */}
        <List of={verdict.action === "ask" ? verdict.reasons : verdict.unseen} />
      </Notice>
    );
  }
  if (verdict.action === "allow") return <Notice kind="succeeded">The policy lets it run without approval.</Notice>;
  return (
    <Notice kind="waiting">
      <strong>{review ? "It has run, and needs approval again" : "It needs approval"}</strong>
      <List of={verdict.reasons} />
    </Notice>
  );
}

/** What may be wrong with a plan that the policy would let run. */
export function Cautions({ plan, missing = [], denied_to_agent }: PlanUnderReview) {
  const { model } = useMe();
  const usingModel = allSteps(plan).flatMap(({ id, reaches }) => (reaches?.model ? id : []));
  return (
    <>
      {denied_to_agent && (
        <Notice kind="warning">
          <strong>It goes outside the limits of {safeText(plan.actor.name)}, who cannot run it</strong>
          <List of={denied_to_agent} />
        </Notice>
      )}
      {!model && usingModel.length > 0 && (
        <Notice kind="warning">
          <strong>It needs a model, and none is set</strong>
          <p>
            A job would fail at {usingModel.join(", ")}, after the steps before that have run. Set <code>model</code> in
            config.yaml first.
          </p>
        </Notice>
      )}
      {plan.not_undone && (
        <Reasons
          kind="warning"
          title={`${countOf(plan.not_undone.count, "step")} cannot be undone`}
          of={plan.not_undone.first}
        />
      )}
      {plan.doubts && (
        <Notice kind="warning">
          <strong>It may not be what was asked for</strong>
          <List of={plan.doubts.map(({ message }) => message)} />
        </Notice>
      )}
      {missing.map(({ program, install }) => (
        <NotInstalled key={program} program={program} install={install} />
      ))}
    </>
  );
}

const EVENTS: Record<Review["status"], string> = {
  waiting: "Sent by",
  approved: "Approved by",
  used: "Ran, as approved by",
  rejected: "Rejected by",
};

/** The reviews of a plan, newest first, with those that the same plan got when it was sent at other times. */
export const History = ({ plan, history }: PlanUnderReview) => (
  <Paged of={history.toReversed()} size={6} class="entries history">
    {({ status, by, at, reason, plan: id }) => (
      <p>
        <span class={`status is-${status}`}>
          {EVENTS[status]} {safeText(by)}
        </span>{" "}
        <span class="muted">
          <Time at={at} />
          {id !== plan.id && (
            <>
              , as plan <a href={`#/plans/${id}`}>{id.slice(0, 6)}</a>
            </>
          )}
        </span>
        {reason && <span class="reason">“{safeText(reason)}”</span>}
      </p>
    )}
  </Paged>
);
