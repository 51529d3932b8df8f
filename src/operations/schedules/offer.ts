// The schedule that `ask` offers for a request such as "every weekday at 9, …". Nothing is scheduled here.

import { quoteWord } from "../../core/text.ts";
import { userZone } from "../../engine/user-zone.ts";
import type { Home } from "../../home/home.ts";
import type { Plan } from "../../plan/plan.ts";
import type { PlanWithVerdict } from "../shown-plan.ts";
import { checkTiming, describeTiming, nextTime, type Timing } from "./cron.ts";
import { noteOfferedCron } from "./offered-cron.ts";

export interface OfferedSchedule extends Timing {
  name: string;
  /** The cron line in plain words. */
  when: string;
  next_at: string;
  /** The command that adds it. */
  command: string;
}

const timingOf = (home: Home, cron: string): Timing => ({ cron, tz: userZone(home.inherited) });

/** Throws unless `schedules add` would take this line. */
export function checkCron(home: Home, cron: string): void {
  checkTiming(timingOf(home, cron));
  nextTime(timingOf(home, cron));
}

export function offerOf(home: Home, plan: Plan, cron: string): OfferedSchedule {
  const timing = timingOf(home, cron);
  // The plan's id makes it a name that no other schedule has.
  const name = `${
    plan.steps
      .at(-1)
      ?.id.replace(/^[_-]+/, "")
      .slice(0, 40) || "plan"
  }-${plan.id}`;
  const command = `behest schedules add ${name} ${plan.id} --cron ${quoteWord(cron)}`;
  return { name, ...timing, when: describeTiming(timing), next_at: nextTime(timing), command };
}

/** Adds the offer to what `ask` gives. One run is not what was asked for, so the plan does not run unseen. */
export function withSchedule<Asked extends PlanWithVerdict>(home: Home, asked: Asked, cron: string | undefined) {
  if (cron === undefined) return asked;
  const { plan, verdict } = asked;
  noteOfferedCron(home, plan.id, cron);
  const unseen = [...verdict.unseen, "it is meant to run on a schedule"];
  return { ...asked, verdict: { ...verdict, unseen }, schedule: offerOf(home, plan, cron) };
}
