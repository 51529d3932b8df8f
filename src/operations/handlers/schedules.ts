import { BehestError, messageOf } from "../../core/errors.ts";
import { didYouMean } from "../../core/suggest.ts";
import { quoteWord } from "../../core/text.ts";
import {
  allSchedules,
  deleteSchedule,
  pauseSchedule,
  readSchedule,
  resumeSchedule,
  type ScheduleRow,
} from "../../store/schedules.ts";
import type { Context } from "../context.ts";
import type { DueReport } from "../schedules/due-work.ts";
import { noteRunDue, runnerStatus } from "../schedules/runner-status.ts";
import { runsOf, shownSchedule } from "../schedules/shown-schedule.ts";
import type { SchedulesInputs } from "../table/schedules.ts";

/** An agent sees only its own plans and jobs, and no schedule is an agent's. */
function refuseAgent({ actor }: Context): void {
  if (!actor.agent) return;
  throw new BehestError("denied", "An agent cannot see the schedules.", { suggestion: "Ask a person to look." });
}

function findSchedule({ home }: Context, name: string): ScheduleRow {
  const row = readSchedule(home.db, name);
  if (row) return row;
  const names = allSchedules(home.db).map((schedule) => schedule.name);
  const nearest = didYouMean(name, names);
  throw new BehestError("resource_not_found", `There is no schedule ${name}${nearest ? `; ${nearest}` : "."}`, {
    suggestion: "See `behest schedules list`.",
  });
}

const current = (context: Context, name: string) => ({
  schedule: shownSchedule(context.home, findSchedule(context, name)),
});

export async function add(context: Context, input: SchedulesInputs["add"]) {
  const { addSchedule } = await import("../schedules/add.ts");
  await addSchedule(context, input);
  return current(context, input.name);
}

export function list(context: Context) {
  refuseAgent(context);
  return allSchedules(context.home.db).map((row) => shownSchedule(context.home, row));
}

export function show(context: Context, { name, limit }: SchedulesInputs["show"]) {
  refuseAgent(context);
  return { ...current(context, name), runs: runsOf(context.home, name, limit) };
}

export function pause(context: Context, { name }: SchedulesInputs["pause"]) {
  pauseSchedule(context.home.db, findSchedule(context, name), `${context.actor.name} paused it.`);
  return current(context, name);
}

/** A plan that is checked again keeps its inputs and its folder, so these commands change nothing else of the schedule. */
function adviceToGoOn(row: ScheduleRow, obstacle: BehestError): string {
  const { name, cron, tz, previous, plan_id } = row;
  if (obstacle.type === "denied") return obstacle.info.suggestion;
  const flags = ["--cron", cron, "--tz", tz, ...(previous === null ? [] : ["--previous", previous]), "--replace"];
  const add = `behest schedules add ${name} last ${flags.map(quoteWord).join(" ")}`;
  return `Put that right. Or check the plan again with \`behest plan ${plan_id}\`, and approve that with \`${add}\`.`;
}

/** The times that passed while it was paused are not made up. */
export async function resume(context: Context, { name }: SchedulesInputs["resume"]) {
  const row = findSchedule(context, name);
  const [{ hasLapsed, launchOfNextRun }, { nextTime }] = await Promise.all([
    import("../schedules/standing-approval.ts"),
    import("../schedules/cron.ts"),
  ]);
  await launchOfNextRun(context, row).catch((error: BehestError) => {
    if (!hasLapsed(error)) throw error;
    throw new BehestError(error.type, `The schedule ${name} cannot go on. ${messageOf(error)}`, {
      suggestion: adviceToGoOn(row, error),
    });
  });
  resumeSchedule(context.home.db, name, nextTime(row));
  return current(context, name);
}

export function remove(context: Context, { name }: SchedulesInputs["remove"]) {
  const { db } = context.home;
  const removed = current(context, name);
  db.transaction(() => deleteSchedule(db, name));
  return removed;
}

/** It returns once its jobs have ended or wait. A job that fails is reported, not thrown. */
export async function runDue(context: Context, { signal }: { signal?: AbortSignal }): Promise<DueReport[]> {
  const { DueWork } = await import("../schedules/due-work.ts");
  // This throws while the settings are malformed, which whoever calls it must hear of.
  void context.home.config;
  noteRunDue(context.home);
  const reports: DueReport[] = [];
  const work = new DueWork(context, { signal, onReport: (report) => reports.push(report) });
  await work.start();
  await work.finish();
  return reports;
}

export const runner = ({ home }: Context) => runnerStatus(home);
