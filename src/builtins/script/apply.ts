// The step `script.change` itself. If a preview has run the script, this makes the changes of that very run.

import { hash } from "node:crypto";
import { createReadStream } from "node:fs";
import { dirname, join } from "node:path";
import { StoppedInTime } from "../../core/call-failure.ts";
import { BehestError } from "../../core/errors.ts";
import { toJson, type Value } from "../../core/value.ts";
import { newId } from "../../store/ids.ts";
import { diskOf } from "../files/disk.ts";
import { recorderOf } from "../undo/recorder.ts";
import { type OverlayRun, pathsOf } from "./changes.ts";
import { refuseConflicts } from "./conflicts.ts";
import { makeChanges, withWholeFolders } from "./make-changes.ts";
import { asText } from "./output.ts";
import { runOnOverlay } from "./overlay.ts";
import type { ScriptCall } from "./run.ts";
import { eraseAbandonedRuns, type PreviewedRun, RunFolder } from "./run-folder.ts";

export const argumentsHashOf = ({ args }: ScriptCall): string => hash("sha256", toJson(args));

function approvedRun(call: ScriptCall, { argumentsHash, notices, run, error }: PreviewedRun): OverlayRun {
  if (argumentsHash !== argumentsHashOf(call)) {
    const message = "Nothing was changed, as the script's arguments are not those of its preview.";
    throw new BehestError("validation_error", message, { suggestion: "Preview the plan again." });
  }
  for (const notice of notices) call.log("notice", notice);
  if (error) throw new BehestError(error.type, error.message, { suggestion: error.suggestion });
  // The policy may allow less than it did at the preview. A link is judged by where it is, and not by where it leads.
  const places = run.changes.flatMap((change) => (change.kind === "mode" ? change.path : pathsOf(change).map(dirname)));
  for (const place of new Set(places)) call.session.guard.path(join(run.cwd, place));
  return run;
}

async function unseenRun(call: ScriptCall, bubblewrap: string, folder: RunFolder): Promise<OverlayRun> {
  folder.create();
  const run = await runOnOverlay(call, bubblewrap, folder).catch((error) => {
    throw call.signal.aborted ? new StoppedInTime("The script was stopped, and changed nothing.") : error;
  });
  if (run.protectedPath === undefined) return run;
  const message = `Nothing was changed, as the script changes ${run.protectedPath}, which a person must see first.`;
  throw new BehestError("approval_required", message, { suggestion: "Run it with --preview, and approve that job." });
}

export async function applyScript(call: ScriptCall, bubblewrap: string): Promise<Value> {
  const { home, blobs } = call.session;
  await call.session.shared("abandoned scripts", () => eraseAbandonedRuns(home, home.db));
  const folder = new RunFolder(home, call.job ?? { id: newId(), step: "" });
  try {
    const previewed = folder.read();
    const run = previewed ? approvedRun(call, previewed) : await unseenRun(call, bubblewrap, folder);
    await refuseConflicts(run, call.signal);
    // The output comes first, so that nothing is left that could fail once the files are changed.
    const output = await asText(call, await blobs.collect(createReadStream(folder.stdout)));
    await makeChanges(call, diskOf(call), { cwd: run.cwd, upper: folder.upper, changes: withWholeFolders(run) });
    if (run.changes.length === 0) (await recorderOf(call))?.note({ kind: "nothing" });
    return output;
  } finally {
    folder.erase();
  }
}
