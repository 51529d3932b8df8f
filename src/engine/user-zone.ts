import { readlinkSync } from "node:fs";
import type { Env } from "../home/home.ts";

const ZONE_NAME = /^([A-Z]\w+(\/[A-Z][\w+-]+)+|UTC)$/;

function linkedZone(): string | undefined {
  try {
    return readlinkSync("/etc/localtime").split("zoneinfo/")[1];
  } catch {
    return undefined;
  }
}

/** The user's time zone. `Intl` is asked last, because loading it would slow every short command. */
export function userZone(env: Env): string {
  const named = (env.TZ ?? process.env.TZ)?.replace(/^:/, "") ?? linkedZone();
  if (named !== undefined && ZONE_NAME.test(named)) return named === "Etc/UTC" ? "UTC" : named;
  const zone: string | undefined = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return zone && zone !== "Etc/Unknown" ? zone : "UTC";
}
