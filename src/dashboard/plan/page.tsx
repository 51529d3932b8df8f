import { useState } from "preact/hooks";
import { plural, safeText } from "../../core/text.ts";
import type { PlanWithVerdict } from "../../operations/shown-plan.ts";
import type { JobSummary } from "../../plan/job.ts";
import { authorshipOf } from "../../plan/wording.ts";
import { StepGraph } from "../graph/graph.tsx";
import { useData, useMe } from "../hooks.ts";
import { JobTable } from "../pages/jobs.tsx";
import { Button } from "../parts/controls.tsx";
import { Time, Who } from "../parts/labels.tsx";
import { Card, Facts, Heading } from "../parts/layout.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { type Change, ChangeDialog } from "./changes.tsx";
import { Review } from "./review.tsx";
import { planNode, planNodeHeight, StepList } from "./steps.tsx";

const LINES: Record<string, string> = { "+": "added", "-": "removed", "@": "muted" };

function Diff({ id, parent }: { id: string; parent: string }) {
  const lines = (diff: string) => safeText(diff.slice(diff.indexOf("\n@@") + 1).trimEnd()).split("\n");
  return (
    <Card title="Changes" aside={<a href={`#/plans/${parent}`}>Open the parent</a>}>
      <Loaded from={useData<{ diff: string }>(`plans/${id}/diff`)}>
        {({ diff }) =>
          diff ? (
            <pre class="diff">
              {lines(diff).map((line, at) => (
                <div key={at} class={LINES[line.charAt(0)]}>
                  {line}
                </div>
              ))}
            </pre>
          ) : (
            <Empty title="It is the same as its parent" />
          )
        }
      </Loaded>
    </Card>
  );
}

function Runs({ id }: { id: string }) {
  const { data = [] } = useData<JobSummary[]>(`jobs?plan=${id}&limit=5`, { live: true });
  return data.length === 0 ? null : (
    <Card title="Latest jobs" aside={<a href={`#/jobs?plan=${id}`}>All its jobs</a>}>
      <JobTable jobs={data} />
    </Card>
  );
}

function PlanView({ shown, reload }: { shown: PlanWithVerdict; reload(): void }) {
  const { plan } = shown;
  const { mayRun, isOwner, model } = useMe();
  const [chosen, setChosen] = useState<string>();
  const [change, setChange] = useState<Change>();
  const { id, parent, usage, steps } = plan;

  function choose(step: string): void {
    setChosen(step);
    document.getElementById(`step-${step}`)?.scrollIntoView({ block: "nearest" });
  }
  function close(): void {
    setChange(undefined);
    reload();
  }
  const facts = {
    "Asked by": <Who actor={plan.actor} />,
    Origin: safeText(authorshipOf(plan)),
    Created: <Time at={plan.created_at} exact />,
    Tokens: usage && `${usage.prompt_tokens} in, ${usage.completion_tokens} out`,
  };
  return (
    <>
      <Heading title={plan.request || plan.description || `Plan ${id}`} within={["plans", "Plans", id]}>
        {mayRun && Object.keys(plan.inputs).length > 0 && (
          <Button onClick={() => setChange("inputs")}>Change inputs</Button>
        )}
        {mayRun && model && <Button onClick={() => setChange("revise")}>Revise</Button>}
        {isOwner && <Button onClick={() => setChange("edit")}>Edit</Button>}
        {isOwner && <Button onClick={() => setChange("save")}>Save as…</Button>}
      </Heading>
      <Facts class="strip" of={facts} />
      <div class="columns">
        <div class="stack wide">
          <StepGraph steps={steps} heightOf={planNodeHeight} node={planNode} chosen={chosen} onChoose={choose} />
          {parent && plan.planner !== "rollback" && <Diff id={id} parent={parent} />}
          <Card title="Steps" aside={<span class="muted">{plural(steps.length, "step")}</span>}>
            <StepList program={plan} chosen={chosen} />
          </Card>
        </div>
        <div class="side">
          <Review {...shown} onReviewed={reload} onChange={setChange} />
        </div>
      </div>
      <Runs id={id} />
      {change && <ChangeDialog change={change} plan={plan} onClose={close} />}
    </>
  );
}

export function PlanPage({ id }: { id: string }) {
  const loading = useData<PlanWithVerdict>(`plans/${id}`, { live: true });
  return <Loaded from={loading}>{(shown) => <PlanView shown={shown} reload={loading.reload} />}</Loaded>;
}
