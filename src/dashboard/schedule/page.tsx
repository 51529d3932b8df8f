import { plural, safeText } from "../../core/text.ts";
import { mapValues } from "../../core/value.ts";
import type { Schedule, ScheduleRun } from "../../operations/schedules/shown-schedule.ts";
import { post, request } from "../client.ts";
import { useAction, useData, useMe } from "../hooks.ts";
import { comparePath } from "../job/compare.tsx";
import { JobTable } from "../pages/jobs.tsx";
import { Button, Form } from "../parts/controls.tsx";
import { useDialogs } from "../parts/dialog.tsx";
import { InputValues } from "../parts/inputs.tsx";
import { Time } from "../parts/labels.tsx";
import { Card, Facts, Heading, useLimit } from "../parts/layout.tsx";
import { openWhenReady } from "../parts/navigate.ts";
import { Empty, Loaded, Notice, Problem } from "../parts/states.tsx";
import { schedulePath } from "./list.tsx";

interface ScheduleWithRuns {
  schedule: Schedule;
  runs: ScheduleRun[];
}

/** A run that starts this long after its time is shown as late. */
const LATE_MS = 60_000;

function Runs({ runs }: { runs: ScheduleRun[] }) {
  const { more } = useLimit();
  const runBefore = new Map(runs.map((run, at) => [run, runs[at + 1]]));
  function note(run: ScheduleRun) {
    const before = runBefore.get(run);
    return (
      <>
        {Date.parse(run.started_at) - Date.parse(run.due_at) > LATE_MS && (
          <>
            {" · was due "}
            <Time at={run.due_at} exact />
          </>
        )}
        {run.skipped > 0 && ` · ${plural(run.skipped, "later run")} skipped`}
        {before && (
          <>
            {" · "}
            <a href={`#/${comparePath(run.id, before.id)}`}>Compare with the run before</a>
          </>
        )}
      </>
    );
  }
  return (
    <Card title="Runs">
      {runs.length === 0 ? <Empty title="It has not run yet" /> : <JobTable jobs={runs} note={note} />}
      {more(runs)}
    </Card>
  );
}

function ScheduleView({ schedule, runs, reload }: ScheduleWithRuns & { reload(): void }) {
  const { name, title, status, when, cron, tz, next_run, plan_id, inputs, previous } = schedule;
  const { isOwner } = useMe();
  const action = useAction();
  const path = schedulePath(name);
  const isPaused = status === "paused";
  const remove = () => openWhenReady(request(path, { method: "DELETE" }).then(() => "schedules"));
  const confirmRemoval = (close: () => void) => (
    <Form submit="Remove" danger onCancel={close} onSubmit={remove}>
      <p>It starts no more runs. Its jobs stay in the history, and one that is running goes on.</p>
    </Form>
  );
  const { open, dialogs } = useDialogs({ remove: { title: `Remove ${name}`, content: confirmRemoval } }, reload);
  const fixedInputs = Object.fromEntries(Object.entries(inputs).filter(([input]) => input !== previous));
  const facts = {
    When: `${when} (${tz})`,
    "Cron line": <code>{cron}</code>,
    "Next run": next_run && <Time at={next_run} exact />,
    Plan: (
      <a class="mono" href={`#/plans/${plan_id}`}>
        {plan_id}
      </a>
    ),
    Approved: (
      <>
        <Time at={schedule.approved_at} /> by {safeText(schedule.approved_by)}
      </>
    ),
    "Previous output goes to": previous && <code>{safeText(previous)}</code>,
    Folder: <code>{safeText(schedule.cwd)}</code>,
  };
  return (
    <>
      <Heading title={title || name} within={["schedules", "Schedules", name]}>
        {isOwner && (
          <>
            <Button
              key={status}
              action={action}
              class={isPaused ? "primary" : ""}
              onClick={() => post(`${path}/${isPaused ? "resume" : "pause"}`).finally(reload)}
            >
              {isPaused ? "Resume" : "Pause"}
            </Button>
            <Button onClick={() => open("remove")}>Remove…</Button>
          </>
        )}
      </Heading>
      <Facts class="strip" of={facts} />
      {isPaused && (
        <Notice kind="interrupted">
          <strong>It is paused.</strong> {safeText(schedule.paused_reason ?? "")} The times that pass are not made up.
        </Notice>
      )}
      <Problem error={action.error}>
        {isPaused && (
          <p>
            Put that right, or schedule <a href={`#/plans/${plan_id}`}>its plan</a> anew, in the place of this schedule.
          </p>
        )}
      </Problem>
      {Object.keys(fixedInputs).length > 0 && (
        <Card title="Inputs" padded>
          <InputValues inputs={mapValues(fixedInputs, () => ({ optional: true }))} values={fixedInputs} />
        </Card>
      )}
      <Runs runs={runs} />
      {dialogs}
    </>
  );
}

/** `name` is as the address has it, with its percent escapes. */
export function SchedulePage({ name }: { name: string }) {
  const loading = useData<ScheduleWithRuns>(`schedules/${name}?limit=${useLimit().limit}`, { live: true });
  return <Loaded from={loading}>{(found) => <ScheduleView {...found} reload={loading.reload} />}</Loaded>;
}
