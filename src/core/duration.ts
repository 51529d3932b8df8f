import { BehestError } from "./errors.ts";

const UNITS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

export const DURATION = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d|w)$/;

export function milliseconds(duration: Duration): number {
  if (typeof duration === "number") return duration;
  const [, amount, unit = ""] = DURATION.exec(duration) ?? [];
  return Number(amount) * (UNITS[unit] ?? Number.NaN);
}

/** Such as `200ms`, `30s`, `5m` or `2h`. A bare number is milliseconds. */
export type Duration = string | number;

/** A day with no time is the user's own day, not UTC's. A month is its first day. */
export function moment(text: string): string {
  const day = /^\d{4}-\d\d$/.test(text) ? `${text}-01` : text;
  const date = /^\d{4}-\d\d-\d\d/.test(day) ? Date.parse(day.length === 10 ? `${day}T00:00` : day) : Number.NaN;
  const time = new Date(DURATION.test(text) ? Math.max(0, Date.now() - milliseconds(text)) : date);
  if (!Number.isNaN(time.getTime())) return time.toISOString();
  throw new BehestError("invalid_argument", `Cannot read ${text} as a time.`, {
    suggestion: "Give a span such as 30m, 2h or 7d, or a date such as 2026-03-01 or 2026-03-01T09:00.",
  });
}
