// Who may undo what. A reverse plan names only a job and numbers, so the guard is shown the real paths here.
import { BehestError } from "../../core/errors.ts";
import type { Session } from "../../drivers/session.ts";
import { expandPath, isInside, realPath } from "../../home/paths.ts";
import type { Capability } from "../../plan/capability.ts";
import { hasEnded } from "../../plan/job.ts";
import { isGuarded } from "../../policy/guard.ts";
import { isSameAgent } from "../../policy/ownership.ts";
import { isRollingBack } from "../../store/job-rollbacks.ts";
import { type JobRow, readJobRow, summaryOf } from "../../store/jobs.ts";

/** What the guard is to take a restore for: a call that changes the paths that it names, or one of git's. */
const asCapability = (id: string) =>
  ({ id, effect: "destructive", inputs: { path: { type: "string", format: "path" } } }) as unknown as Capability;
const FILE_CHANGE = asCapability("undo.files");
const GIT_CHANGE = asCapability("git.undo");

export function checkPaths({ home, actor, guard }: Session, paths: string[]): void {
  if (!isGuarded(home, actor)) return;
  // The notes are open to every step that may write one, wherever their folder is.
  const notesFolder = realPath(expandPath(home.config.notes?.dir ?? "notes", home.path));
  for (const path of paths) if (!isInside(notesFolder, path)) guard.check(FILE_CHANGE, { path });
}

export const checkRepository = ({ guard }: Session): void => guard.check(GIT_CHANGE, {});

/** The job whose changes a step names, if the step's actor may undo it now. */
export function jobToUndo({ home, actor, cwd }: Session, id: string): JobRow {
  const row = readJobRow(home.db, id);
  if (actor.agent && !(row && isSameAgent(actor, summaryOf(row).actor))) {
    throw new BehestError("denied", `You have no job ${id}.`, { suggestion: "An agent can undo only its own jobs." });
  }
  const suggestion = "Make the plan afresh with `behest undo JOB`.";
  if (!row) throw new BehestError("resource_not_found", `There is no job ${id}.`, { suggestion });
  if (!hasEnded(row) && !isRollingBack(home.db, row)) {
    throw new BehestError("validation_error", `Job ${id} is ${row.status} again.`, { suggestion });
  }
  if (realPath(row.cwd) !== realPath(cwd)) {
    throw new BehestError("validation_error", `Job ${id} ran in ${row.cwd}, and can be undone only there.`, {
      suggestion,
    });
  }
  return row;
}
