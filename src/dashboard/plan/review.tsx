import { safeText } from "../../core/text.ts";
import { own } from "../../core/value.ts";
import type { PlanWithVerdict } from "../../operations/shown-plan.ts";
import { isRequired } from "../../plan/inputs.ts";
import type { Plan } from "../../plan/plan.ts";
import { allSteps } from "../../plan/step.ts";
import { effectCounts } from "../../plan/wording.ts";
import { post } from "../client.ts";
import { useAction, useMe } from "../hooks.ts";
import { Button } from "../parts/controls.tsx";
import { InputValues } from "../parts/inputs.tsx";
import { EffectBadge, Time } from "../parts/labels.tsx";
import { Card, Facts } from "../parts/layout.tsx";
import { openJob, openPlan } from "../parts/navigate.ts";
import { NotInstalled, Notice, Problem } from "../parts/states.tsx";
import type { Change } from "./changes.tsx";
import { reachesOf } from "./steps.tsx";

const List = ({ of }: { of: string[] }) => (
  <ul>
    {of.map((line) => (
      <li key={line}>{safeText(line)}</li>
    ))}
  </ul>
);

function Standing({ plan: { review }, stale, verdict: { action, reasons } }: PlanWithVerdict) {
  if (stale) {
    return (
      <Notice kind="warning">
        <strong>It is stale, as these changed after it was checked</strong>
        <List of={stale} />
      </Notice>
    );
  }
  if (action === "deny") {
    return (
      <Notice kind="failed">
        <strong>It cannot run</strong>
        <List of={reasons} />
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
  if (action === "allow") return <Notice kind="succeeded">The policy lets it run without approval.</Notice>;
  const waiting = review?.status === "waiting" && `${safeText(review.by)} is waiting for approval`;
  return (
    <Notice kind="waiting">
      <strong>{waiting || (review ? "It has run, and needs approval again" : "It needs approval")}</strong>
      <List of={reasons} />
    </Notice>
  );
}

const lacksInputs = ({ inputs, values }: Plan): boolean =>
  Object.entries(inputs).some(([name, input]) => isRequired(input) && own(values, name) === undefined);

interface ReviewProps extends PlanWithVerdict {
  onReviewed(): void;
  onChange(change: Change): void;
}

function Decision({ plan, verdict, stale, preview, onReviewed, onChange }: ReviewProps) {
  const { isOwner } = useMe();
  const action = useAction();
  const status = plan.review?.status;
  // An approval from the command line may be for other inputs, which the gate then says.
  const asks = verdict.action === "ask" && (status !== "approved" || action.error?.type === "approval_required");
  const grave = plan.effect === "destructive" ? "danger" : "primary";
  const approve = () => post(`plans/${plan.id}/approve`).then(onReviewed);
  // `yes` is sent only when the button that was pressed says Approve.
  const run = () => openJob(`plans/${plan.id}/execute`, { yes: asks && isOwner });
  const canPreview = preview && !stale && verdict.action !== "deny" && status !== "rejected" && !lacksInputs(plan);

  function choose(): [label: string, kind: string, work: () => unknown] | undefined {
    if (stale) return ["Check it again", "primary", () => openPlan(post("plans", { plan: plan.id }))];
    if (verdict.action === "deny") return undefined;
    if (lacksInputs(plan)) return ["Give inputs", "primary", () => onChange("inputs")];
    if (status === "rejected") return isOwner ? ["Approve after all", "", approve] : undefined;
    // The agent that waits for the approval runs the plan itself, so that its limits apply.
    if (status === "waiting") return isOwner ? ["Approve", grave, approve] : undefined;
    if (!asks)
      return status === "approved" && plan.actor.agent && isOwner
        ? ["Run it myself", "", run]
        : ["Run", "primary", run];
    return isOwner ? ["Approve and run", grave, run] : ["Ask for approval", "primary", () => run().finally(onReviewed)];
  }
  const [label, kind, work] = choose() ?? [];
  return (
    <>
      <Problem error={action.error} kind={action.error?.type === "approval_required" ? "waiting" : "failed"} />
      {canPreview && (
        <div class="part">
          <Button
            action={action}
            class="primary"
            onClick={() => openJob(`plans/${plan.id}/execute`, { preview: true })}
          >
            Preview
          </Button>
          <p class="hint">It runs only the reads, and shows the real changes for you to approve.</p>
        </div>
      )}
      <div class="actions fill">
        {work && (
          <Button key={label} action={action} class={canPreview ? "" : kind} onClick={work}>
            {label}
          </Button>
        )}
        {isOwner && status !== "rejected" && <Button onClick={() => onChange("reject")}>Reject</Button>}
      </div>
    </>
  );
}

/** All that an approval covers, with the buttons under it. */
export function Review(props: ReviewProps) {
  const { plan, missing = [] } = props;
  const { mayRun } = useMe();
  const reaches = [
    ...new Set(allSteps(plan).flatMap((step) => reachesOf(step).map((reach) => `${step.use} ${reach}`))),
  ];
  const effects = effectCounts(plan).filter(([, count]) => count > 0);
  const approval = plan.review?.status === "approved" ? plan.review : undefined;
  const hasInputs = Object.keys(plan.inputs).length > 0;
  const facts = {
    Effects: (
      <div class="actions">
        {effects.map(([effect, count]) => (
          <EffectBadge key={effect} effect={effect} count={count} />
        ))}
        {effects.length === 0 && <span class="muted">None</span>}
        {allSteps(plan).some(({ use, for_each }) => use && for_each !== undefined) && (
          <span class="hint">A step with “for each” counts once.</span>
        )}
      </div>
    ),
    "Open addresses":
      reaches.length > 0 ? (
        <div class="reach">
          <List of={reaches} />
        </div>
      ) : (
        <span class="muted">None</span>
      ),
    Folder: <code>{safeText(plan.cwd)}</code>,
    Inputs: hasInputs && <InputValues inputs={plan.inputs} values={plan.values} />,
    // The command line can approve other values than the plan's own.
    "Approved in": approval?.cwd && approval.cwd !== plan.cwd && <code>{safeText(approval.cwd)}</code>,
    "Approved with": hasInputs && approval?.inputs && <InputValues inputs={plan.inputs} values={approval.inputs} />,
  };
  return (
    <Card title="Review" padded>
      <Standing {...props} />
      {plan.doubts && (
        <Notice kind="warning">
          <strong>It may not be what was asked for</strong>
          <List of={plan.doubts.map(({ message }) => message)} />
        </Notice>
      )}
      {missing.map(({ program, install }) => (
        <NotInstalled key={program} program={program} install={install} />
      ))}
      <Facts class="facts" of={facts} />
      {mayRun && <Decision {...props} />}
    </Card>
  );
}
