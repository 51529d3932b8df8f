import { safeText } from "../../core/text.ts";
import type { Schedule } from "../../operations/schedules/shown-schedule.ts";
import { useData } from "../hooks.ts";
import { Status, Time } from "../parts/labels.tsx";
import { Columns, Heading } from "../parts/layout.tsx";
import { Empty, Loaded } from "../parts/states.tsx";

export const schedulePath = (name: string): string => `schedules/${encodeURIComponent(name)}`;

function Row({ name, title, when, tz, next_run, last_run, paused_reason }: Schedule) {
  return (
    <tr>
      <td class="main">
        <a href={`#/${schedulePath(name)}`}>{name}</a>
        <small>
          {safeText(title)} · {when} ({tz})
        </small>
        {paused_reason && <small class="is-warning">{safeText(paused_reason)}</small>}
      </td>
      <td>
        {last_run ? <Status status={last_run.status} /> : <span class="muted">None yet</span>}
        <small>{last_run && <Time at={last_run.started_at} />}</small>
      </td>
      <td class="extra number muted">{next_run ? <Time at={next_run} /> : "Paused"}</td>
    </tr>
  );
}

export function SchedulesPage() {
  const schedules = useData<Schedule[]>("schedules", { live: true });
  return (
    <>
      <Heading title="Schedules" />
      <div class="card">
        <Loaded from={schedules}>
          {(found) =>
            found.length === 0 ? (
              <Empty title="No schedules yet">
                An owner adds one with Schedule… on the page of a <a href="#/plans">plan</a>.
              </Empty>
            ) : (
              <table>
                <Columns of={{ Schedule: "main", "Last run": "", "Next run": "extra number" }} />
                <tbody>
                  {found.map((schedule) => (
                    <Row key={schedule.name} {...schedule} />
                  ))}
                </tbody>
              </table>
            )
          }
        </Loaded>
      </div>
    </>
  );
}
