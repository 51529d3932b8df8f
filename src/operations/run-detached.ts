import { once } from "node:events";
import { BehestError, toBehestError } from "../core/errors.ts";
import { markUnattended } from "../store/notifications.ts";
import type { Context } from "./context.ts";
import { startOnEngine } from "./engines.ts";

/** The other end of `detach`. Nobody watches the job, so it also sends the notification if one is owed. */
export async function runDetached(context: Context, signal: AbortSignal): Promise<void> {
  const { home } = context;
  const reply = process.send?.bind(process);
  if (!reply)
    throw new BehestError("invalid_argument", "Only behest itself calls this.", {
      suggestion: "Use `behest execute --detach`.",
    });
  const [launch] = await once(process, "message");
  const started = await startOnEngine(home, launch, { signal }).catch((error) => void reply(toBehestError(error).info));
  if (!started) return;
  markUnattended(home.db, started.id);
  reply("started");
  await started.done;
  const { DueWork } = await import("./schedules/due-work.ts");
  await new DueWork(context, { onReport: () => {} }).finish();
}
