import { safeText } from "../../core/text.ts";
import type { OfferedSchedule } from "../../operations/schedules/offer.ts";
import type { Schedule } from "../../operations/schedules/shown-schedule.ts";
import type { Plan } from "../../plan/plan.ts";
import { post } from "../client.ts";
import { useData } from "../hooks.ts";
import { Form } from "../parts/controls.tsx";
import { openWhenReady } from "../parts/navigate.ts";
import { Notice } from "../parts/states.tsx";
import { schedulePath } from "./list.tsx";

/** Says that a plan was asked for with a schedule, and whether it has one yet. */
export function ScheduleOffer({ planId, offered }: { planId: string; offered: OfferedSchedule }) {
  const added = useData<Schedule[]>("schedules").data?.find(({ plan_id }) => plan_id === planId);
  return (
    <Notice kind="waiting">
      It is meant to run regularly: {safeText(offered.when)}.{" "}
      {added ? (
        <a href={`#/${schedulePath(added.name)}`}>Open its schedule</a>
      ) : (
        <>
          Nothing is scheduled until you press <strong>Schedule…</strong>
        </>
      )}
    </Notice>
  );
}

interface AddProps {
  plan: Plan;
  schedule?: OfferedSchedule;
  onClose(): void;
}

export function AddSchedule({ plan, schedule: offered, onClose }: AddProps) {
  const inputNames = Object.keys(plan.inputs);
  function add(fields: FormData): Promise<void> {
    const [name = "", cron, tz, previous] = ["name", "cron", "tz", "previous"].map(
      (field) => fields.get(field)?.toString().trim() || undefined,
    );
    const schedule = { name, plan: plan.id, cron, tz, previous, replace: fields.has("replace"), yes: true };
    return openWhenReady(post("schedules", schedule).then(() => schedulePath(name)));
  }
  return (
    <Form submit="Approve and schedule" onCancel={onClose} onSubmit={add}>
      <label class="field">
        Name
        <input name="name" required autocomplete="off" placeholder="nightly-report" defaultValue={offered?.name} />
      </label>
      <label class="field">
        When, as a cron line
        <input name="cron" class="mono" required autocomplete="off" defaultValue={offered?.cron} />
        <span class="hint">
          Minute, hour, day, month and weekday: <code>0 9 * * MON-FRI</code> is 09:00 on weekdays. <code>@hourly</code>{" "}
          and <code>@daily</code> also work.
        </span>
      </label>
      <label class="field">
        Time zone
        <input name="tz" required defaultValue={Intl.DateTimeFormat().resolvedOptions().timeZone} />
      </label>
      {inputNames.length > 0 && (
        <label class="field">
          Input that is given the previous run's output
          <select name="previous">
            <option value="">None</option>
            {inputNames.map((name) => (
              <option key={name} value={name}>
                {safeText(name)}
              </option>
            ))}
          </select>
        </label>
      )}
      <label class="check">
        <input type="checkbox" name="replace" /> Replace a schedule that is called the same
      </label>
      <Notice kind="warning">
        This approves every run of this plan, as you, with its inputs, in <code>{safeText(plan.cwd)}</code>. No run is
        previewed.
      </Notice>
    </Form>
  );
}
