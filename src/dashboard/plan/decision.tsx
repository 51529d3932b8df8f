// The buttons with which a plan is previewed, approved, run or rejected, and what the main one will do.

import { safeText } from "../../core/text.ts";
import { own } from "../../core/value.ts";
import type { PlanUnderReview } from "../../operations/plan-under-review.ts";
import { isRequired } from "../../plan/inputs.ts";
import type { Plan } from "../../plan/plan.ts";
import { post } from "../client.ts";
import { useAction, useMe } from "../hooks.ts";
import { Button } from "../parts/controls.tsx";
import { openJob, openPlan } from "../parts/navigate.ts";
import { Problem } from "../parts/states.tsx";
import type { Change } from "./changes.tsx";
import { useDecide } from "./decide.ts";

export const lacksInputs = ({ inputs, values }: Plan): boolean =>
  Object.entries(inputs).some(([name, input]) => isRequired(input) && own(values, name) === undefined);

export interface DecisionProps {
  shown: PlanUnderReview;
  reload(): void;
  onChange(change: Change): void;
}

interface MainButton {
  label: string;
  kind?: string;
  work(): unknown;
  /** What pressing it will do. */
  hint?: string;
}

export function Decision({ shown, reload, onChange }: DecisionProps) {
  const { plan, verdict, stale, switched_off, preview, denied_to_agent, revision } = shown;
  const { isOwner } = useMe();
  const action = useAction();
  const decide = useDecide(revision, reload);
  const status = plan.review?.status;
  const author = safeText(plan.actor.name);
  // An approval from the command line may be for other inputs, which the gate then says.
  const lacksApproval = status !== "approved" || action.error?.type === "approval_required";
  const asks = verdict.action === "ask" && lacksApproval;
  const grave = plan.effect === "destructive" ? "danger" : "primary";
  const canRun = !stale && verdict.action !== "deny" && !lacksInputs(plan);
  // A preview keeps the agent's limits, and so would be refused as the agent is.
  const canPreview = preview && canRun && status !== "rejected" && !denied_to_agent;

  const approve = () => decide((seen) => post(`plans/${plan.id}/approve`, { seen }));
  const start = (options: object) => decide((seen) => openJob(`plans/${plan.id}/execute`, { ...options, seen }));
  // `yes` is sent only when the button that was pressed says Approve.
  const run = () => start({ yes: asks && isOwner });

  function choose(): MainButton | undefined {
    if (switched_off) return undefined;
    if (stale)
      return { label: "Check it again", kind: "primary", work: () => openPlan(post("plans", { plan: plan.id })) };
    if (verdict.action === "deny" || status === "rejected") return undefined;
    if (lacksInputs(plan)) return { label: "Give inputs", kind: "primary", work: () => onChange("inputs") };
    if (!isOwner)
      return status === "waiting"
        ? undefined
        : { label: asks ? "Ask for approval" : "Run", kind: "primary", work: run };

    // An agent that waits runs the plan itself, so that its limits apply. A webhook's sender never comes back to do that.
    const isWebhook = plan.actor.surface === "webhook";
    if (status === "waiting" && !isWebhook && !denied_to_agent) {
      const hint = `Approve runs nothing. It lets ${author} run this plan once, within its own limits.`;
      return { label: "Approve", kind: grave, work: approve, hint };
    }
    const isLeftToAgent = status === "approved" && plan.actor.agent && !isWebhook;
    const withoutApproval = isLeftToAgent ? "Run it myself" : "Run";
    const label = asks ? "Approve and run" : withoutApproval;
    const limits = plan.actor.agent ? `, as you, and without the limits of ${author}` : "";
    const hint = `${isWebhook ? "Its sender does not wait for it. " : ""}${label} starts a job now${limits}.`;
    return { label, kind: asks ? grave : isLeftToAgent ? "" : "primary", work: run, hint };
  }
  const main = choose();
  return (
    <>
      <Problem error={action.error} kind={action.error?.type === "approval_required" ? "waiting" : "failed"} />
      {canPreview && (
        <div class="part">
          <Button action={action} class="primary" onClick={() => start({ preview: true })}>
            Preview
          </Button>
          <p class="hint">It runs only the reads, and shows the real changes for you to approve.</p>
        </div>
      )}
      {(main || (isOwner && status !== "rejected")) && (
        <div class="part">
          <div class="actions fill">
            {main && (
              <Button key={main.label} action={action} class={canPreview ? "" : main.kind} onClick={main.work}>
                {main.label}
              </Button>
            )}
            {isOwner && status !== "rejected" && <Button onClick={() => onChange("reject")}>Reject</Button>}
          </div>
          {main?.hint && <p class="hint">{main.hint}</p>}
        </div>
      )}
      {/* It is small and to one side, so that a click which was meant for Approve does not undo another's rejection. */}
      {isOwner && canRun && status === "rejected" && (
        <div class="actions end">
          <Button action={action} class="link" onClick={approve}>
            Approve after all
          </Button>
        </div>
      )}
    </>
  );
}
