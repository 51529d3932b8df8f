import type { JobEvent } from "../plan/job.ts";
import type { PendingCall, PreviewMode } from "../plan/preview.ts";

/** What people have approved of a job that began as a preview. It comes from the job's events, so it outlasts a crash. */
export class Approvals {
  readonly mode: PreviewMode;
  /** The folder that bounded the job's paths when it began. */
  readonly root: string;
  /** The person who started it, if it is an agent's job and the agent did not. */
  readonly previewedBy: string | undefined;
  /** `shown`: a person has approved the calls that they were shown. `all`: the rest too, with `--yes`. */
  extent: "none" | "shown" | "all" = "none";
  /** The paths of the calls that were shown and approved. */
  readonly calls = new Set<string>();
  /** What those calls asked for, such as reading a credential file. */
  readonly granted = new Set<string>();

  constructor(mode: PreviewMode, { root, cwd, previewed_by }: JobEvent & { type: "job.started" }) {
    this.mode = mode;
    this.root = root ?? cwd;
    this.previewedBy = previewed_by;
  }

  approve(pending: PendingCall[], yes: boolean): void {
    this.extent = yes ? "all" : "shown";
    for (const { step, asks = [] } of pending) {
      this.calls.add(step);
      for (const question of asks) this.granted.add(question);
    }
  }

  /** An approval is for the files as they were shown. Once the job has stopped, nothing says that they are still so. */
  expire(): void {
    this.extent = "none";
    this.calls.clear();
  }
}
