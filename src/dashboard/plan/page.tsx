import { useMemo } from "preact/hooks";
import { plural, safeText } from "../../core/text.ts";
import type { PlanUnderReview } from "../../operations/plan-under-review.ts";
import { authorshipOf } from "../../plan/wording.ts";
import { StepGraph } from "../graph/graph.tsx";
import { useData, useMe } from "../hooks.ts";
import { JobTable, type ListedJob, waitsForPerson } from "../pages/jobs.tsx";
import { Button } from "../parts/controls.tsx";
import { Diff } from "../parts/diff.tsx";
import { Time, Who } from "../parts/labels.tsx";
import { Card, Facts, Heading } from "../parts/layout.tsx";
import { Empty, Loaded, Notice } from "../parts/states.tsx";
import { place, setQuery } from "../router.ts";
import { ScheduleOffer } from "../schedule/add.tsx";
import { useChangeDialogs } from "./changes.tsx";
import { lacksInputs } from "./decision.tsx";
import { Review } from "./review.tsx";
import { planNode, planNodeHeight, StepList } from "./steps.tsx";
import { hasLiterals } from "./values.tsx";

function ChangesFromParent({ id, parent }: { id: string; parent: string }) {
  return (
    <Card title="Changes" aside={<a href={`#/plans/${parent}`}>Open the parent</a>}>
      <Loaded from={useData<{ diff: string }>(`plans/${id}/diff`)}>
        {({ diff }) => (diff ? <Diff text={diff} lines={200} /> : <Empty title="It is the same as its parent" />)}
      </Loaded>
    </Card>
  );
}

function Runs({ id, jobs }: { id: string; jobs: ListedJob[] }) {
  return jobs.length === 0 ? null : (
    <Card title="Latest jobs" aside={<a href={`#/jobs?plan=${id}`}>All its jobs</a>}>
      <JobTable jobs={jobs} />
    </Card>
  );
}

function PlanView({ shown, reload }: { shown: PlanUnderReview; reload(): void }) {
  const { plan } = shown;
  const { mayRun, isOwner, model } = useMe();
  const { step: chosen } = place.use().query;
  const { open, dialogs } = useChangeDialogs(shown, reload);
  const { id, parent, usage, steps } = plan;
  const { data: jobs = [] } = useData<ListedJob[]>(`jobs?plan=${id}&limit=5&outline=true`, { live: true });
  const waitingJob = jobs.find(waitsForPerson);
  const hasValues = useMemo(() => Object.keys(plan.inputs).length > 0 || (isOwner && hasLiterals(plan)), [id]);
  const canSchedule = isOwner && plan.planner !== "rollback" && !lacksInputs(plan);

  function choose(step: string): void {
    setQuery({ step });
    document.getElementById(`step-${step}`)?.scrollIntoView({ block: "nearest" });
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
        {mayRun && hasValues && <Button onClick={() => open("inputs")}>Change inputs</Button>}
        {mayRun && model && <Button onClick={() => open("revise")}>Revise</Button>}
        {isOwner && <Button onClick={() => open("edit")}>Edit</Button>}
        {isOwner && <Button onClick={() => open("save")}>Save as…</Button>}
        {canSchedule && <Button onClick={() => open("schedule")}>Schedule…</Button>}
      </Heading>
      <Facts class="strip" of={facts} />
      {shown.schedule && canSchedule && <ScheduleOffer planId={id} offered={shown.schedule} />}
      <div class="columns">
        <div class="stack wide">
          <StepGraph steps={steps} heightOf={planNodeHeight} node={planNode} chosen={chosen} onChoose={choose} />
          {parent && plan.planner !== "rollback" && <ChangesFromParent id={id} parent={parent} />}
          <Card title="Steps" aside={<span class="muted">{plural(steps.length, "step")}</span>}>
            <StepList program={plan} chosen={chosen} />
          </Card>
        </div>
        <div class="side stack">
          <Review shown={shown} reload={reload} onChange={open} />
          {/* It comes after the buttons, so that they do not move when it appears. */}
          {waitingJob && (
            <Notice kind="waiting">
              A job of this plan waits for approval. <a href={`#/jobs/${waitingJob.id}`}>Open it</a>
            </Notice>
          )}
        </div>
      </div>
      <Runs id={id} jobs={jobs} />
      {dialogs}
    </>
  );
}

export function PlanPage({ id }: { id: string }) {
  const loading = useData<PlanUnderReview>(`plans/${id}`, { live: true });
  return <Loaded from={loading}>{(shown) => <PlanView shown={shown} reload={loading.reload} />}</Loaded>;
}
