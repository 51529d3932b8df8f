// Tells what a job's pending calls would do to files, without making them.

import type { Fields } from "../../core/value.ts";
import type { Session } from "../../drivers/session.ts";
import type { Capability } from "../../plan/capability.ts";
import type { CallForecast } from "../../plan/preview.ts";

/** How the files that a job depends on stood at its preview. It is plain JSON, and holds none of their content. */
export type FileSnapshot = Fields;

export class JobForecast {
  readonly session: Session;

  constructor(session: Session) {
    this.session = session;
  }

  /**
   * Call it once for each pending call, of any capability, one at a time and in the order in which they will run.
   * `args` are those that `prepareArguments` gives. It never throws for a call that would fail, and its result is masked.
   */
  async forecast(_capability: Capability, _args: Fields): Promise<CallForecast> {
    return {};
  }

  async snapshot(): Promise<FileSnapshot> {
    return {};
  }
}

/** The paths that are no longer as they were at the preview. */
export async function changedSince(_snapshot: FileSnapshot): Promise<string[]> {
  return [];
}
