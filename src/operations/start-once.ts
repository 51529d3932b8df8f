import type { JobObserver, Launch, StartedJob } from "../engine/launch.ts";
import type { Home } from "../home/home.ts";
import { readJobRow } from "../store/jobs.ts";
import { startOnEngine } from "./engines.ts";

/**
 * Starts a job whose id was settled beforehand, and which other processes may be starting too. The log takes an id only
 * once, so one of them starts it, and the others get nothing.
 */
export async function startOnce(home: Home, launch: Launch, observer: JobObserver): Promise<StartedJob | undefined> {
  try {
    return await startOnEngine(home, launch, observer);
  } catch (error) {
    if (readJobRow(home.db, launch.id)) return undefined;
    throw error;
  }
}
