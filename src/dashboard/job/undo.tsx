// The review of a job's reverse plan: what it restores, what cannot be undone, and what later work blocks.

import { useEffect, useState } from "preact/hooks";
import { safeText } from "../../core/text.ts";
import type { PlanWithVerdict } from "../../operations/shown-plan.ts";
import type { FileChange } from "../../plan/preview.ts";
import { capitalized, countOf } from "../../plan/preview-wording.ts";
import type { Step } from "../../plan/step.ts";
import { commandOf } from "../../plan/wording.ts";
import { post } from "../client.ts";
import { useAction, useMe } from "../hooks.ts";
import { Form } from "../parts/controls.tsx";
import { Command } from "../parts/labels.tsx";
import { Paged } from "../parts/layout.tsx";
import { openJob } from "../parts/navigate.ts";
import { Reasons, type StepReason } from "../parts/reasons.tsx";
import { Problem, Waiting } from "../parts/states.tsx";
import { FileRow } from "../preview/files.tsx";
import { go } from "../router.ts";
import type { Followed } from "./follow.ts";

type ReversePlan = PlanWithVerdict & { changes?: FileChange[]; remaining: StepReason[] };

/** Whether a call that may have changed something was made. Only the server knows how much of it can be undone. */
export function changedSomething({ steps, definitionOf }: Followed): boolean {
  for (const { id, status } of steps.values()) {
    const definition = definitionOf(id);
    const isChange = definition?.undo || (definition?.kind === "call" && definition.effect !== "read");
    if (isChange && (status === "succeeded" || status === "unknown")) return true;
  }
  return false;
}

/** behest's own undo steps name records, which tell a person nothing. Their description and the files do. */
const ReverseStep = ({ step }: { step: Step }) => (
  <>
    {step.description && <p class="headline">{safeText(capitalized(step.description))}</p>}
    {!step.use?.startsWith("undo.") && <Command text={commandOf(step)} />}
  </>
);

interface ReviewProps {
  reverse: ReversePlan;
  verb: string;
  onClose(): void;
}

function ReverseReview({ reverse: { plan, verdict, changes = [], remaining }, verb, onClose }: ReviewProps) {
  const { isOwner } = useMe();
  const isDenied = verdict.action === "deny";
  // An agent asks for approval on the plan's own page.
  const submit = async () => (isOwner ? openJob(`plans/${plan.id}/execute`, { yes: true }) : go(`plans/${plan.id}`));
  const hint = (
    <>
      Nothing has run yet. <a href={`#/plans/${plan.id}`}>Open the reverse plan</a>
    </>
  );
  return (
    <Form
      submit={isOwner ? verb : "Review"}
      danger
      disabled={isDenied}
      hint={hint}
      onCancel={onClose}
      onSubmit={submit}
    >
      <Paged of={plan.steps} size={10} class="entries">
        {(step) => <ReverseStep step={step} />}
      </Paged>
      <Paged of={changes} size={10} class="entries">
        {(file) => <FileRow file={file} />}
      </Paged>
      <Reasons kind="warning" title={`${countOf(remaining.length, "step")} cannot be undone`} of={remaining} />
      {isDenied && <Problem error={{ message: `It cannot run: ${verdict.reasons.join("; ")}.` }} />}
    </Form>
  );
}

/** The data of an error that says why there is no reverse plan. */
interface Refusal {
  blocked?: StepReason[];
  /** Something could be undone in spite of what is blocked. */
  has_rest?: boolean;
  remaining?: StepReason[];
}

export function Undo({ jobId, verb, onClose }: { jobId: string; verb: string; onClose(): void }) {
  const [reverse, setReverse] = useState<ReversePlan>();
  const { error, run } = useAction();
  const load = (partial: boolean) =>
    run(async () => setReverse(await post<ReversePlan>("undo", { id: jobId, partial })));
  useEffect(() => void load(false), []);

  if (reverse) return <ReverseReview reverse={reverse} verb={verb} onClose={onClose} />;
  if (!error) return <Waiting>Working out the reverse plan…</Waiting>;
  const { blocked = [], has_rest, remaining = blocked } = (error.data ?? {}) as Refusal;
  if (has_rest) {
    const hint = "Later work is never overwritten.";
    return (
      <Form submit="Review the rest" hint={hint} onCancel={onClose} onSubmit={() => load(true)}>
        <Reasons kind="failed" title={`Later work blocks ${countOf(blocked.length, "step")}`} of={blocked} />
      </Form>
    );
  }
  return (
    <div class="stack">
      {remaining.length === 0 && <Problem error={error} />}
      <Reasons kind="failed" title="Nothing is left that can be undone" of={remaining} />
      <div class="actions end">
        <button type="button" onClick={onClose}>
          Close
        </button>
      </div>
    </div>
  );
}
