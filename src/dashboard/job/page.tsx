import { useRef } from "preact/hooks";
import { safeText, showDuration } from "../../core/text.ts";
import type { Fields } from "../../core/value.ts";
import { unsettledSteps } from "../../engine/resume.ts";
import { withDefaults } from "../../plan/arguments.ts";
import { type JobStep, waitsForPerson } from "../../plan/job.ts";
import { post } from "../client.ts";
import { StepGraph } from "../graph/graph.tsx";
import { useAction, useMe, useNow } from "../hooks.ts";
import { Button } from "../parts/controls.tsx";
import { useDialogs } from "../parts/dialog.tsx";
import { InputsForm, InputValues } from "../parts/inputs.tsx";
import { Mark, Time, took, Who } from "../parts/labels.tsx";
import { Card, Facts, Folded, Heading } from "../parts/layout.tsx";
import { openPlan } from "../parts/navigate.ts";
import { Loaded, Notice, Problem } from "../parts/states.tsx";
import { Approval } from "../preview/approval.tsx";
import { Preview } from "../preview/preview.tsx";
import { go, place, setQuery } from "../router.ts";
import { comparePath } from "./compare.tsx";
import { errorOf, isFailedCall, StepDetail } from "./detail.tsx";
import { type Followed, useJob } from "./follow.ts";
import { jobNode, jobNodeHeight } from "./progress.tsx";
import { Notices, Result } from "./result.tsx";
import { Resume } from "./resume.tsx";
import { Timeline } from "./timeline.tsx";
import { changedSomething, Undo } from "./undo.tsx";

/** `?step=-` says that no step is chosen. No step has that name. */
const NO_STEP = "-";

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
  const { job, plan, steps, resumer } = followed;
  const { mayRun, model } = useMe();
  const action = useAction();
  const detail = useRef<HTMLDivElement>(null);
  const running = job.status === "running";
  const waiting = job.status === "waiting";
  const ended = !running && !waiting;
  const stopped = ended && job.status !== "succeeded";
  const isInDoubt = stopped && unsettledSteps(followed).some(({ status }) => status === "unknown");
  const failedUse = stopped && unsettledSteps(followed).find(({ use, error }) => use && isFailedCall(error))?.use;
  const isPlanAtFault = !isInDoubt && (job.error?.missing_field || job.error?.fails_again);
  const undoVerb = plan.planner === "rollback" ? "Redo" : "Undo";
  // The wait that this page's user is reviewing. Another one is not approved until they have turned to it.
  const seenWait = useRef(job.wait);
  seenWait.current ??= job.wait;
  useNow(running);

  // A job that went wrong opens at the step that did.
  const asked = place.use().query.step;
  const step = asked ? steps.get(asked) : stopped ? unsettledSteps(followed)[0] : undefined;
  function choose(path: string): void {
    setQuery({ step: path });
    if (detail.current && detail.current.getBoundingClientRect().top > innerHeight - 80)
      detail.current.scrollIntoView();
  }
  const hasInputs = Object.keys(plan.inputs).length > 0;
  const replay = async () => (hasInputs ? open("replay") : reviewReplay(job.id));
  function turnTo(wait: number): void {
    seenWait.current = wait;
    scrollTo(0, 0);
    reload();
  }
  /** Whoever resumes a job here has asked for its next wait, and need not be told that it has gone on. */
  function expectNextWait(): void {
    if (seenWait.current !== undefined) seenWait.current += 1;
  }
  const { open, dialogs } = useDialogs(
    {
      resume: {
        title: "Resume the job",
        content: (close) => <Resume followed={followed} onResumed={expectNextWait} onClose={close} />,
      },
      replay: { title: "Replay with these inputs", content: (close) => <Replay followed={followed} onClose={close} /> },
      undo: {
        title: `${undoVerb} these changes`,
        content: (close) => <Undo jobId={job.id} verb={undoVerb} onClose={close} />,
        isFresh: true,
      },
    },
    reload,
  );
  const facts = {
    Status: <span class={`status is-${job.status}`}>{job.status}</span>,
    Duration: running ? showDuration(followed.clock.workedMs(Date.now())) : took(job),
    Started: <Time at={job.started_at} exact />,
    "Started by": <Who actor={job.actor} />,
    "Approved by": safeText(job.approved_by ?? ""),
    "Resumed by": resumer && <Who actor={resumer} />,
    "Skipped on resuming": followed.skippedByPerson.size > 0 && (
      <Folded text={[...followed.skippedByPerson].join(", ")} after={120} />
    ),
    Plan: (
      <a class="mono" href={`#/plans/${plan.id}`}>
        {plan.id}
      </a>
    ),
    Undoes: plan.undoes_job && (
      <a class="mono" href={`#/jobs/${plan.undoes_job}`}>
        {plan.undoes_job}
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
        {mayRun && (running || (waiting && !waitsForPerson(job))) && (
          <Button action={action} onClick={() => post(`jobs/${job.id}/cancel`)}>
            {action.busy ? "Cancelling…" : "Cancel"}
          </Button>
        )}
        {mayRun && ended && changedSomething(followed) && <Button onClick={() => open("undo")}>{undoVerb}</Button>}
        {mayRun && model && job.status === "failed" && (
          <Button action={action} onClick={() => openPlan(post("ask", { fix: job.id }))}>
            Draft a fix
          </Button>
        )}
        {ended && <Button onClick={() => go(comparePath(job.id))}>Compare</Button>}
        {mayRun && ended && (
          <Button action={action} onClick={replay}>
            Replay
          </Button>
        )}
        {mayRun && stopped && (
          <Button class={isPlanAtFault ? undefined : "primary"} onClick={() => open("resume")}>
            Resume
          </Button>
        )}
      </Heading>
      <Facts class="strip" of={facts} />
      <Problem error={action.error} />
      <Problem error={errorOf(job, isInDoubt)} kind={job.status}>
        {mayRun && isInDoubt && <p>Check whether it took effect. Then press Resume, and choose Run again or Skip.</p>}
        {mayRun && isPlanAtFault && (
          <p>
            This step would fail in the same way again. <a href={`#/plans/${plan.id}`}>Open the plan</a> to correct it.
          </p>
        )}
        {mayRun && !isInDoubt && !isPlanAtFault && failedUse && (
          <p>
            Check the call against <a href={`#/catalogue/${failedUse}`}>{failedUse}</a>. Resume tries it again, and
            Replay opens the plan, where you can change it.
          </p>
        )}
      </Problem>
      {job.status === "succeeded" ? <Result followed={followed} /> : <Notices followed={followed} />}
      {waiting && !waitsForPerson(job) && (
        <Notice kind="waiting">
          It waits until <Time at={job.wakes_at ?? ""} exact />, and the server continues it then.
        </Notice>
      )}
      {waitsForPerson(job) && (
        <div class="columns" key={job.wait}>
          <Preview pending={job.pending ?? []} later={job.later ?? []} definitionOf={followed.definitionOf} />
          <div class="side">
            <Approval followed={followed} seenWait={seenWait.current} onTurnTo={turnTo} reload={reload} />
          </div>
        </div>
      )}
      <StepGraph
        steps={plan.steps}
        heightOf={jobNodeHeight}
        node={(planned) => jobNode(planned, steps.get(planned.id) as JobStep)}
        chosen={step?.id.split(/[[/]/, 1)[0]}
        onChoose={choose}
      />
      <div class="columns even">
        <Timeline job={job} definitionOf={followed.definitionOf} chosen={step?.id} onChoose={choose} />
        <div class="side" ref={detail}>
          {step ? (
            <StepDetail key={step.id} followed={followed} step={step} onClose={() => choose(NO_STEP)} />
          ) : (
            <Card title="Inputs" aside={<span class="muted">Choose a step for its attempts and log</span>} padded>
              {hasInputs ? (
                <InputValues inputs={plan.inputs} values={job.inputs} />
              ) : (
                <p class="muted">It takes none.</p>
              )}
            </Card>
          )}
        </div>
      </div>
      {dialogs}
    </>
  );
}

export function JobPage({ id }: { id: string }) {
  const loading = useJob(id);
  return <Loaded from={loading}>{(followed) => <JobView followed={followed} reload={loading.reload} />}</Loaded>;
}
