import { useRef, useState } from "preact/hooks";
import { safeText, showDuration } from "../../core/text.ts";
import type { Fields } from "../../core/value.ts";
import { unsettledSteps } from "../../engine/resume.ts";
import { withDefaults } from "../../plan/arguments.ts";
import type { JobStep } from "../../plan/job.ts";
import { allSteps } from "../../plan/step.ts";
import { post } from "../client.ts";
import { StepGraph } from "../graph/graph.tsx";
import { useAction, useMe, useNow } from "../hooks.ts";
import { Button } from "../parts/controls.tsx";
import { InputsForm } from "../parts/inputs.tsx";
import { Mark, Time, took, Who } from "../parts/labels.tsx";
import { Dialog, Facts, Heading } from "../parts/layout.tsx";
import { openPlan } from "../parts/navigate.ts";
import { Loaded, Notice, Problem } from "../parts/states.tsx";
import { place, setQuery } from "../router.ts";
import { Result, StepDetail } from "./detail.tsx";
import { type Followed, useJob } from "./follow.ts";
import { jobNode, jobNodeHeight } from "./progress.tsx";
import { Resume } from "./resume.tsx";
import { Timeline } from "./timeline.tsx";

/** `?step=-` asks for the result. No step has that name. */
const RESULT = "-";

/** Other inputs, or another folder, make a new plan, so that the commands are seen before they run. */
const reviewReplay = (jobId: string, inputs: Fields = {}) => openPlan(post(`jobs/${jobId}/replay`, { inputs }));

function Replay({ followed: { job, plan }, onClose }: { followed: Followed; onClose(): void }) {
  const review = (inputs: Fields) => reviewReplay(job.id, inputs);
  const stored = withDefaults(plan.inputs, plan.values);
  return (
    <InputsForm
      inputs={plan.inputs}
      values={job.inputs}
      stored={stored}
      submit="Review"
      onSubmit={review}
      onCancel={onClose}
    />
  );
}

function JobView({ followed, reload }: { followed: Followed; reload(): void }) {
  const { job, plan, steps } = followed;
  const { mayRun, model } = useMe();
  const action = useAction();
  const [dialog, setDialog] = useState<"resume" | "replay">();
  const detail = useRef<HTMLDivElement>(null);
  const running = job.status === "running";
  const stopped = !running && job.status !== "succeeded";
  useNow(running);

  // A job that went wrong opens at the step that did.
  const asked = place.use().query.step;
  const step = asked ? steps.get(asked) : stopped ? unsettledSteps(followed)[0] : undefined;
  function choose(path: string): void {
    setQuery({ step: path });
    if (detail.current && detail.current.getBoundingClientRect().top > innerHeight - 80)
      detail.current.scrollIntoView();
  }
  function close(): void {
    setDialog(undefined);
    reload();
  }
  const replay = async () => (Object.keys(plan.inputs).length > 0 ? setDialog("replay") : reviewReplay(job.id));
  const facts = {
    Status: <span class={`status is-${job.status}`}>{job.status}</span>,
    Duration: running ? showDuration(followed.clock.workedMs(Date.now())) : took(job),
    Started: <Time at={job.started_at} exact />,
    "Started by": <Who actor={job.actor} />,
    "Approved by": safeText(job.approved_by ?? ""),
    Plan: (
      <a class="mono" href={`#/plans/${plan.id}`}>
        {plan.id}
      </a>
    ),
    Model: safeText(job.model ?? ""),
    Engine: job.engine !== "local" && job.engine,
    Folder: <code>{safeText(job.cwd)}</code>,
  };
  return (
    <>
      <Heading
        title={job.title || `Job ${job.id}`}
        within={["jobs", "Jobs", job.id]}
        mark={<Mark status={job.status} />}
      >
        {mayRun && running && (
          <Button action={action} onClick={() => post(`jobs/${job.id}/cancel`)}>
            {action.busy ? "Cancelling…" : "Cancel"}
          </Button>
        )}
        {mayRun && !running && allSteps(plan).some(({ undo }) => undo) && (
          <Button action={action} onClick={() => openPlan(post(`jobs/${job.id}/rollback`))}>
            Plan a rollback
          </Button>
        )}
        {mayRun && model && job.status === "failed" && (
          <Button action={action} onClick={() => openPlan(post("ask", { fix: job.id }))}>
            Draft a fix
          </Button>
        )}
        {mayRun && !running && (
          <Button action={action} onClick={replay}>
            Replay
          </Button>
        )}
        {mayRun && stopped && (
          <Button class="primary" onClick={() => setDialog("resume")}>
            Resume
          </Button>
        )}
      </Heading>
      <Facts class="strip" of={facts} />
      <Problem error={action.error} />
      <Problem error={job.error} kind={job.status} />
      {job.notices?.map((text) => (
        <Notice key={text} kind="waiting">
          {safeText(text)}
        </Notice>
      ))}
      <StepGraph
        steps={plan.steps}
        heightOf={jobNodeHeight}
        node={(planned) => jobNode(planned, steps.get(planned.id) as JobStep)}
        chosen={step?.id.split(/[[/]/, 1)[0]}
        onChoose={choose}
      />
      <div class="columns even">
        <Timeline job={job} chosen={step?.id} onChoose={choose} />
        <div class="side" ref={detail}>
          {step ? (
            <StepDetail key={step.id} followed={followed} step={step} onClose={() => choose(RESULT)} />
          ) : (
            <Result followed={followed} />
          )}
        </div>
      </div>
      {dialog && (
        <Dialog title={dialog === "resume" ? "Resume the job" : "Replay with these inputs"} onClose={close}>
          {dialog === "resume" ? (
            <Resume followed={followed} onClose={close} />
          ) : (
            <Replay followed={followed} onClose={close} />
          )}
        </Dialog>
      )}
    </>
  );
}

export function JobPage({ id }: { id: string }) {
  const loading = useJob(id);
  return <Loaded from={loading}>{(followed) => <JobView followed={followed} reload={loading.reload} />}</Loaded>;
}
