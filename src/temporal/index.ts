// The second engine: it runs the same scheduler inside a Temporal workflow, so a job outlives this machine.
// submit.ts hands a job over, workflow.ts hosts the scheduler, worker.ts runs the calls, and mirror.ts copies the job's
// events into the local log. Temporal's packages are optional, so this file loads each part only when it is needed.

import { toBehestError } from "../core/errors.ts";
import { isRemote, type MirrorJob } from "../engine/history.ts";
import type { Home } from "../home/home.ts";
import type { JobRow } from "../store/jobs.ts";
import { withTemporal } from "./packages.ts";

const loadMirror = () => withTemporal(() => import("./mirror.ts"));

export const loadTemporalEngine = () => withTemporal(() => import("./submit.ts"));

export const mirrorJob: MirrorJob = async (...args) => (await loadMirror()).mirrorUntilEnd(...args);

/** Brings the log up to date for those of these jobs that run on Temporal. If it cannot, it says so and leaves them. */
export async function catchUp(home: Home, rows: JobRow[]): Promise<void> {
  const remote = rows.filter(isRemote);
  if (remote.length === 0) return;
  try {
    await (await loadMirror()).mirrorOnce(home, remote);
  } catch (error) {
    const { message, suggestion } = toBehestError(error);
    home.notify(`A job on Temporal may be further on than is shown. ${message} ${suggestion}`.trim());
  }
}
