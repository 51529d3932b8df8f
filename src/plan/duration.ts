import type { Duration } from "./plan.ts";

const UNITS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

export const DURATION = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d|w)$/;

export function milliseconds(duration: Duration): number {
  if (typeof duration === "number") return duration;
  const [, amount, unit = ""] = DURATION.exec(duration) ?? [];
  return Number(amount) * (UNITS[unit] ?? Number.NaN);
}
