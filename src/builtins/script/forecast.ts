// A preview runs `script.change` on its overlay, and keeps the result for the approval.

import { CallFailure } from "../../core/call-failure.ts";
import { toBehestError } from "../../core/errors.ts";
import { showDuration } from "../../core/text.ts";
import { argumentsHashOf } from "./apply.ts";
import { refuseConflicts } from "./conflicts.ts";
import { runOnOverlay } from "./overlay.ts";
import type { ScriptCall } from "./run.ts";
import type { PreviewedRun, RunFolder } from "./run-folder.ts";

/** Runs the script, and keeps how that ended. It throws only if the preview itself is stopped. */
export async function previewScript(
  call: Omit<ScriptCall, "log">,
  { bubblewrap, folder, timeoutMs }: { bubblewrap: string; folder: RunFolder; timeoutMs: number },
): Promise<PreviewedRun> {
  const notices: string[] = [];
  const log: ScriptCall["log"] = (stream, text) => {
    if (stream === "notice") notices.push(call.session.secrets.redact(text));
  };
  const deadline = AbortSignal.timeout(timeoutMs);
  const running = { ...call, log, signal: AbortSignal.any([call.signal, deadline]) };
  const argumentsHash = argumentsHashOf(running);
  let previewed: PreviewedRun;
  try {
    folder.create();
    const run = await runOnOverlay(running, bubblewrap, folder);
    await refuseConflicts(run, running.signal);
    previewed = { argumentsHash, notices, run };
  } catch (thrown) {
    call.signal.throwIfAborted();
    const timedOut = new CallFailure(`The script timed out after ${showDuration(timeoutMs)}.`, {
      suggestion: "Raise the step's `timeout`.",
    });
    const { info } = deadline.aborted ? timedOut : toBehestError(thrown, "integration_error");
    previewed = { argumentsHash, notices, error: { ...info, message: call.session.secrets.redact(info.message) } };
    // What it wrote is of no more use, and may be much.
    folder.create();
  }
  folder.save(previewed);
  return previewed;
}
