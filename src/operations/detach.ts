import { fork } from "node:child_process";
import { once } from "node:events";
import { BehestError, type ErrorInfo } from "../core/errors.ts";
import type { Launch } from "../engine/launch.ts";
import { packageFile } from "../home/files.ts";
import type { Home } from "../home/home.ts";

/** Hands a launch to a process of its own, and returns once the job is in the log. */
export async function detach(home: Home, launch: Launch): Promise<void> {
  const child = fork(packageFile("dist", "cli.cjs"), ["jobs", "detached"], {
    detached: true,
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    serialization: "advanced",
    execArgv: [],
    env: { ...home.inherited, BEHEST_HOME: home.path },
  });
  child.send(launch);
  const [reply] = await Promise.race([once(child, "message"), once(child, "disconnect")]);
  if (child.connected) child.disconnect();
  child.unref();
  if (reply === "started") return;
  const error: ErrorInfo | undefined = reply;
  throw new BehestError(
    error?.type ?? "internal_error",
    error?.message ?? "The job's process ended before the job began.",
    {
      suggestion: error?.suggestion ?? "Run it without --detach to see why.",
    },
  );
}
