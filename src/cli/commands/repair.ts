import { BehestError } from "../../core/errors.ts";
import type { Replay } from "../../operations/handlers/repairs.ts";
import { action, type Cli, type DefineCommand } from "../action.ts";
import { withApproval } from "../confirm.ts";
import { print } from "../output.ts";
import { runJob } from "../run-job.ts";
import { table } from "../views/table.ts";
import { safeText } from "../views/text.ts";

interface Flags {
  candidate?: string;
  rollback?: boolean;
  yes?: boolean;
}

const showReplays = (replays: Replay[]) => table(replays.map((replay) => ({ ...replay })));

async function tryCandidate(cli: Cli, id: string, file: string, yes: boolean | undefined) {
  try {
    const report = await withApproval(cli, yes, (yes) => cli.behest.repairs.tryCandidate(id, file, { yes }));
    return { ...report, note: `Installed in ${report.file}. \`behest repair ${id} --rollback\` takes it back.` };
  } catch (error) {
    const replays = error instanceof BehestError && (error.data as { replays?: Replay[] } | undefined)?.replays;
    if (cli.human && replays && replays.length > 0) print(showReplays(replays));
    throw error;
  }
}

async function editAndVerify(cli: Cli, id: string, yes: boolean | undefined) {
  const copy = await cli.behest.repairs.copy(id);
  if (cli.interactive) await (await import("../editor.ts")).openEditor(cli, copy.file);
  else if (copy.copied)
    return { ...copy, note: `Edit ${copy.file}, then run \`behest repair ${id}\` again to verify it.` };
  const { job } = await withApproval(cli, yes, (yes) =>
    runJob(cli, {}, (options) => cli.behest.repairs.verify(id, { ...options, yes })),
  );
  return { ...copy, job, note: `Repaired: the call that failed now succeeds, as job ${job.id}.` };
}

async function handle(
  cli: Cli,
  id: string,
  { candidate, rollback, yes }: Flags,
): Promise<{ note: string; replays?: Replay[] }> {
  if (rollback) return { ...(await cli.behest.repairs.rollback(id)), note: `${id} is as it was before the repair.` };
  return candidate ? tryCandidate(cli, id, candidate, yes) : editAndVerify(cli, id, yes);
}

export const repair: DefineCommand = (command) =>
  command
    .argument("<id>", "the capability that fails")
    .option("--candidate <file>", "try this manifest's version on recorded calls, and install it if none regresses")
    .option("--rollback", "take the last repair back")
    .option("-y, --yes", "approve the calls without a prompt")
    .action(
      action(handle, ({ note, replays }) =>
        [replays && showReplays(replays), safeText(note)].filter(Boolean).join("\n\n"),
      ),
    );
