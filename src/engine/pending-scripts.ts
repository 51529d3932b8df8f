// The scripts among a waiting job's calls. A script runs on the real files, and not on the preview's changes in memory.
// So one that follows another change is not run now: the job waits again when its turn has come, and shows it then.

import { join } from "node:path";
import type { DiskWork, JobForecast } from "../builtins/preview/index.ts";
import { onlyAdd } from "../builtins/script/changes.ts";
import { makeChanges } from "../builtins/script/make-changes.ts";
import { filesNamedBy } from "../builtins/script/named-files.ts";
import type { ScriptCall } from "../builtins/script/run.ts";
import { eraseAbandonedRuns, RunFolder } from "../builtins/script/run-folder.ts";
import { SideBySideRuns } from "../builtins/script/side-by-side.ts";
import { BehestError } from "../core/errors.ts";
import type { Session } from "../drivers/session.ts";
import type { PendingCall } from "../plan/preview.ts";
import { capitalized } from "../plan/preview-wording.ts";
import type { PreviewRules } from "../policy/preview-rules.ts";
import { sandboxOf } from "../policy/sandbox/proof.ts";
import type { CallCommand } from "./protocol.ts";

interface PreviewParts {
  session: Session;
  rules: PreviewRules;
  forecast: JobForecast;
  /** The notices of the whole preview, to add to. */
  notices: Set<string>;
  jobId: string;
  signal: AbortSignal;
}

const NOT_RUN = "The script runs only once it is approved, as its changes could show what the job may not yet read.";

/** The items of one `for_each` have the same name here. Nothing orders them, so all may start from the same files. */
const withoutOwnIndex = (step: string): string => step.replace(/\[\d+\]$/, "");

export class PendingScripts {
  readonly #parts: PreviewParts;
  readonly #runs = new SideBySideRuns();
  readonly #changingSteps = new Set<string>();
  #followsUnknownChanges = false;

  constructor(parts: PreviewParts) {
    this.#parts = parts;
  }

  /** Call it after each pending call that may change files. */
  noteChanges(step: string): void {
    this.#changingSteps.add(withoutOwnIndex(step));
  }

  noteUnknownChanges(): void {
    this.#followsUnknownChanges = true;
  }

  /** Gives nothing if the script must be left for later. The call's arguments are prepared, and the guard allows it. */
  async forecast(
    call: CallCommand,
    { hasUndo, hidesContent }: { hasUndo: boolean; hidesContent: boolean },
  ): Promise<Partial<PendingCall> | undefined> {
    const { session, rules, forecast, jobId } = this.#parts;
    const { capability, args, step } = call;
    const { bubblewrap } = sandboxOf(session.home);
    const question = rules.questionOnScript(capability);
    if (!bubblewrap || capability.builtin === "script.read") {
      if (!bubblewrap) forecast.noteUnknownChanges();
      const uncertain = question && `${capitalized(question.replace(capability.id, "it"))}.`;
      return { ...(await forecast.forecast(capability, args, { hasUndo })), ...(uncertain && { uncertain }) };
    }

    const folder = new RunFolder(session.home, { id: jobId, step });
    // A run from an earlier preview of the job must not be taken for what this one shows.
    folder.erase();
    if (session.actor.agent && (hidesContent || question)) {
      forecast.noteUnknownChanges();
      return { uncertain: NOT_RUN };
    }
    const followsOtherStep = [...this.#changingSteps].some((other) => other !== withoutOwnIndex(step));
    return followsOtherStep || this.#followsUnknownChanges ? undefined : this.#run(call, bubblewrap, folder, hasUndo);
  }

  async #run(call: CallCommand, bubblewrap: string, folder: RunFolder, hasUndo: boolean) {
    const { session, forecast, notices, signal } = this.#parts;
    const { capability, args, timeout_ms: timeoutMs } = call;
    const { previewScript } = await import("../builtins/script/forecast.ts");
    await session.shared("abandoned scripts", () => eraseAbandonedRuns(session.home, session.home.db));
    const scriptCall = { capability, args: args as ScriptCall["args"], session, signal };
    const { run, error, ...previewed } = await previewScript(scriptCall, { bubblewrap, folder, timeoutMs });
    const namedFiles = run ? filesNamedBy(scriptCall.args, run.cwd) : [];
    // An item may have failed only for want of an earlier item's changes.
    if (run ? !this.#runs.admit(run, namedFiles) : this.#runs.haveChanged) return void folder.erase();
    for (const notice of previewed.notices) notices.add(notice);

    const work: DiskWork = async (inMemory) => {
      // What is looked at on this disk must be the same at the approval. Without its record the script would run again.
      inMemory.disk.lstat(folder.record);
      if (error) throw new BehestError(error.type, error.message);
      for (const path of namedFiles) inMemory.disk.lstat(join(run.cwd, path));
      await makeChanges(inMemory, inMemory.disk, { ...run, upper: folder.upper });
      return null;
    };
    const shown: Partial<PendingCall> = await forecast.forecast(capability, args, { hasUndo, work });
    if (!run) return shown;
    // Changes that cannot all be made must not be begun.
    if (shown.problem) folder.save({ ...previewed, error: new BehestError("integration_error", shown.problem).info });
    else if (run.protectedPath) shown.asks = [session.secrets.redact(`${capability.id} changes ${run.protectedPath}`)];
    else if (onlyAdd(run.changes)) shown.effect = "write";
    return shown;
  }
}
