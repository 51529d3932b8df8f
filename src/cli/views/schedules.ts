import { describeTiming } from "../../operations/schedules/cron.ts";
import type { RunnerStatus } from "../../operations/schedules/runner-status.ts";
import type { Schedule, ScheduleRun } from "../../operations/schedules/shown-schedule.ts";
import { shortenMarks } from "../../secrets/marks.ts";
import { showValue, table } from "./table.ts";
import { color, localTime, oneLine, plural, showDuration } from "./text.ts";

/** After this long, `run-due` is taken not to be called regularly. */
const RUN_DUE_LAPSE_MS = 60 * 60_000;
/** A run that starts this long after its time is shown as late. */
const LATE_MS = 60_000;

export function runnerNotice({ serving, run_due_at }: RunnerStatus): string | undefined {
  if (serving) return undefined;
  if (run_due_at !== null && Date.now() - Date.parse(run_due_at) < RUN_DUE_LAPSE_MS) {
    return `No server is running the schedules. \`behest schedules run-due\` last ran them at ${localTime(run_due_at)}.`;
  }
  return "Nothing is running the schedules. Start `behest serve -d`, or keep it running with `behest serve install`.";
}

const formats = new Map<string, Intl.DateTimeFormat>();

/** A schedule's times are shown in its own zone, as its cron line is. Swedish writes a time as 2030-01-31 09:00. */
function timeIn(timeZone: string, iso: string): string {
  const format =
    formats.get(timeZone) ?? new Intl.DateTimeFormat("sv", { timeZone, dateStyle: "short", timeStyle: "short" });
  formats.set(timeZone, format);
  return format.format(new Date(iso));
}

export function showNext({ next_run, tz }: Schedule): string {
  if (next_run === null) return "paused";
  return timeIn(tz, next_run) + (Date.now() - Date.parse(next_run) > LATE_MS ? " (overdue)" : "");
}

const showTiming = (schedule: Schedule): string => `${describeTiming(schedule)} (${schedule.tz})`;

const showPause = ({ name, paused_reason = "" }: Schedule): string =>
  `${color.yellow(`${name} is paused.`)} ${oneLine(paused_reason)}`;

const withTitle = (heading: string, title: string): string => (title ? `${heading}: ${oneLine(title)}` : heading);

export function showAdded({ schedule }: { schedule: Schedule }): string {
  const { name, title, cwd } = schedule;
  const facts = { when: showTiming(schedule), "first run": showNext(schedule), folder: cwd };
  return `${withTitle(`Scheduled ${color.bold(name)}`, title)}\n${showValue(facts)}`;
}

export function showSchedules(schedules: Schedule[]): string {
  const hasSeveralFolders = new Set(schedules.map(({ cwd }) => cwd)).size > 1;
  const rows = schedules.map((schedule) => {
    const { name, cron, last_run } = schedule;
    const last = last_run ? timeIn(schedule.tz, last_run.started_at) : "";
    return {
      name,
      cron,
      zone: schedule.tz,
      "next run": showNext(schedule),
      "last run": last,
      status: last_run?.status ?? "",
      ...(hasSeveralFolders && { folder: schedule.cwd }),
    };
  });
  return [table(rows), ...schedules.filter(({ status }) => status === "paused").map(showPause)].join("\n");
}

function runRow({ id, status, started_at, due_at, duration_ms, skipped }: ScheduleRun, tz: string) {
  const isLate = Date.parse(started_at) - Date.parse(due_at) > LATE_MS;
  const notes = [
    isLate && `was due at ${timeIn(tz, due_at)}`,
    skipped > 0 && `${plural(skipped, "later run")} skipped`,
  ];
  const took = duration_ms === undefined ? "" : showDuration(duration_ms);
  return { id, status, started: timeIn(tz, started_at), took, note: notes.filter(Boolean).join("; ") };
}

export function showSchedule({ schedule, runs }: { schedule: Schedule; runs: ScheduleRun[] }): string {
  const { name, title, previous, inputs } = schedule;
  const fixedInputs = Object.entries(inputs).filter(([input]) => input !== previous);
  const facts = {
    cron: schedule.cron,
    when: showTiming(schedule),
    "next run": showNext(schedule),
    plan: schedule.plan_id,
    folder: schedule.cwd,
    approved: `${timeIn(schedule.tz, schedule.approved_at)} by ${schedule.approved_by}`,
    ...(previous && { "previous output": `as the input ${previous}` }),
    ...(fixedInputs.length > 0 && { inputs: shortenMarks(Object.fromEntries(fixedInputs)) }),
  };
  const sections = [
    `${withTitle(color.bold(`Schedule ${name}`), title)}\n${showValue(facts)}`,
    schedule.status === "paused" && `${showPause(schedule)}\n${color.dim(`To go on: behest schedules resume ${name}`)}`,
    runs.length > 0 ? table(runs.map((run) => runRow(run, schedule.tz))) : color.dim("It has not run yet."),
  ];
  return sections.filter(Boolean).join("\n\n");
}
