// Cron lines and time zones. Croner does the arithmetic, and this refuses what it would take in an unexpected sense.

import { Cron } from "croner";
import { BehestError, messageOf } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";

export interface Timing {
  cron: string;
  tz: string;
}

const CRON_ADVICE =
  'Give minute, hour, day, month and weekday, as in "0 9 * * 1-5". A sixth field, in front, gives seconds.';

/**
 * With `no-wildcard`, clock changes work as in the system's cron. A line that names its times runs once in a doubled
 * hour, and just after a skipped one. A line such as "every 15 minutes" follows the clock.
 */
const parse = ({ cron, tz }: Timing) =>
  new Cron(cron, { timezone: tz, mode: "5-or-6-parts", fixedTimeRule: "no-wildcard" });

const cronError = (cron: string, problem: string, suggestion = CRON_ADVICE) =>
  new BehestError("invalid_argument", `The cron line "${cron}" ${problem}`, { suggestion });

function isKnownZone(timeZone: string): boolean {
  try {
    new Intl.DateTimeFormat("en", { timeZone });
    return true;
  } catch {
    return false;
  }
}

function checkZone(tz: string): void {
  const suggestion = "Name a region and a city, such as Europe/London or America/New_York, or UTC.";
  if (!isKnownZone(tz)) throw new BehestError("invalid_argument", `There is no time zone "${tz}".`, { suggestion });
  // The system takes BST for Bangladesh, and EST for a place that has no summer time.
  if (!/^[A-Z]{3}$/i.test(tz) || /^(UTC|GMT)$/i.test(tz)) return;
  throw new BehestError("invalid_argument", `${tz} can mean several time zones.`, { suggestion });
}

/** The system's cron wants both day fields to fit if either starts with a star. Croner wants only one to. */
function refuseUnclearDays(cron: string): void {
  const [day = "*", , weekday = "*"] = cron.trim().split(/\s+/).slice(-3);
  const fields = [day, weekday];
  const isUnclear =
    fields.some((field) => field.startsWith("*/")) && !fields.some((field) => /^([*?]$|\+)/.test(field));
  if (!isUnclear) return;
  const advice = `For days that fit both, write the weekday as +${weekday}. For days that fit either, use a range such as 1-31/2 in place of the star.`;
  throw cronError(cron, "can mean the days that fit both its day and its weekday, or either.", advice);
}

/** AWS ends its six fields with the year, so its noon, `0 12 * * ? *`, would be twelve past every hour here. */
function refuseYearLast(cron: string): void {
  const fields = cron.trim().split(/\s+/);
  if (fields.length !== 6 || (fields[2] !== "?" && fields[4] !== "?")) return;
  const advice = `If its last field is the year, as on AWS, leave that out, and write weekdays by name. ${CRON_ADVICE}`;
  throw cronError(cron, "has ? in a field that is no day or weekday.", advice);
}

/** Throws unless the line and the zone are valid, and have one meaning. */
export function checkTiming(timing: Timing): void {
  const { cron, tz } = timing;
  checkZone(tz);
  if (/,\s|\s,/.test(cron)) throw cronError(cron, "has a space in a list.", "Write a list with commas alone: 9,17.");
  const [longName] = cron.match(/\b[a-z]{3,6}day\b/i) ?? [];
  if (longName) throw cronError(cron, `has the weekday ${longName}.`, "Write its first three letters, as in MON-FRI.");
  refuseYearLast(cron);
  const fields = cron.match(/\S+/g)?.length ?? 0;
  const isNickname = cron.trim().startsWith("@");
  if (!isNickname && fields !== 5 && fields !== 6)
    throw cronError(cron, `has ${plural(fields, "field")}, and needs 5 or 6.`);
  // Croner would take it for a date.
  if (cron.includes(":")) throw cronError(cron, "is not valid: no field has a colon.");
  try {
    parse(timing);
  } catch (error) {
    throw cronError(cron, `is not valid: ${messageOf(error).replace(/^CronPattern: |\.$/g, "")}.`);
  }
  refuseUnclearDays(cron);
}

/** The first time after this one at which the line fires. */
export function nextTime(timing: Timing, after = new Date()): string {
  const next = parse(timing).nextRun(after);
  if (next) return next.toISOString();
  throw cronError(timing.cron, "never fires.", "Check that its month has that day.");
}

/** The line in plain words, such as "At 09:00, on Monday". */
export const describeTiming = (timing: Timing): string => (parse(timing).describe() ?? timing.cron).replace(/\.$/, "");
