// What a preview shows of a task: the command that starts it, and the lines that the project's file has for it.
import type { Fields } from "../../core/value.ts";
import type { Session } from "../../drivers/session.ts";
import { EXACT } from "../../plan/notation.ts";
import type { CallForecast } from "../../plan/preview.ts";
import type { Disk } from "../files/disk.ts";
import { fileOf } from "./project.ts";
import { linesRunBy, type RunCall, resolveTask, variablesUsedBy } from "./resolve.ts";

/** The files that define the task are looked at through `disk`, so that a change to one stops the approval. */
export function forecastTask(session: Session, args: Fields, disk: Disk): CallForecast & { action: string } {
  const call = { session, args, log() {} } as unknown as RunCall;
  const { set, argv } = resolveTask(call);
  for (const path of set.paths) disk.stat(path);
  const lines = linesRunBy(set, call.args.name);
  const script = [...variablesUsedBy(set, lines), ...lines].map((line) => `  ${line}`);
  return {
    summary: `Run the task ${call.args.name} of ${fileOf(call, set)}`,
    action: session.secrets.redact([argv.map(EXACT.quote).join(" "), ...script].join("\n")),
    ...(set.unread.length > 0 && { uncertain: `It may run more, since ${set.unread.join(", ")} could not be read.` }),
  };
}
