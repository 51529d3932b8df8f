// The review of a plan that was asked for with a schedule, as in "every weekday at 9, …".

import type { AskResult } from "../operations/handlers/planner.ts";
import type { OfferedSchedule } from "../operations/schedules/offer.ts";
import type { Schedule } from "../operations/schedules/shown-schedule.ts";
import type { Cli } from "./action.ts";
import { choose, type MenuChoice } from "./menu.ts";
import { interruptibly } from "./run-job.ts";
import { color, notice, oneLine } from "./views/text.ts";

const SCHEDULE = { value: "schedule", label: "Schedule", hint: "this approves every run" } as const;
const RUN_ONCE = { value: "once", label: "Run it once", hint: "and schedule nothing" } as const;

/** The lines that go under the plan. */
export function showOffer({ schedule }: AskResult): string[] {
  if (!schedule) return [];
  const { when, tz, command } = schedule;
  return [oneLine(`It is meant to run regularly: ${when} (${tz}).`), color.dim(oneLine(`To schedule it: ${command}`))];
}

/** Gives the schedule that was added, or the choice that was made in its place. For a single run it gives nothing. */
export async function reviewSchedule<Other extends string>(
  { behest }: Cli,
  planId: string,
  { name, cron }: OfferedSchedule,
  others: MenuChoice<Other>[],
): Promise<{ scheduled: Schedule } | { choice: Other | "cancel" } | undefined> {
  const choices = [SCHEDULE, RUN_ONCE, ...others];
  const choice = await interruptibly((signal) => choose<Other | "schedule" | "once">(choices, "cancel", signal));
  if (choice === "once") return undefined;
  if (choice !== "schedule") return { choice };
  const { schedule } = await behest.schedules.add(name, planId, { cron, yes: true });
  const warning = (await import("./views/schedules.ts")).runnerNotice(await behest.schedules.runner());
  if (warning) notice(warning);
  return { scheduled: schedule };
}

/** A plan that was edited or filled in is still meant for the schedule that it had. */
export async function keepingSchedule({ behest }: Cli, changed: AskResult, before: AskResult): Promise<AskResult> {
  if (changed.schedule || !before.schedule) return changed;
  const { withSchedule } = await import("../operations/schedules/offer.ts");
  return withSchedule(behest.context.home, changed, before.schedule.cron);
}
