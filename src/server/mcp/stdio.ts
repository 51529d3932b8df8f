import { once } from "node:events";
import type { Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Behest } from "../../behest.ts";
import { untilStopSignal } from "../daemon.ts";
import { RunningJobs } from "../running-jobs.ts";
import { dashboardAddress } from "../running-servers.ts";
import { openProfile, watchCatalog } from "./profile.ts";
import { createServer } from "./server.ts";

/** Serves until the client closes stdin or a signal comes, and then cancels its jobs. */
export async function serveOverStdio(behest: Behest, profileName?: string): Promise<void> {
  const { home, actor } = behest.context;
  const profile = profileName === undefined ? undefined : await openProfile(behest, profileName);
  const runningJobs = new RunningJobs();
  let server: Server | undefined;
  const handle = serveStdio(
    () => {
      server = createServer({
        behest,
        runningJobs,
        name: actor.name,
        role: "owner",
        profile,
        url: () => dashboardAddress(home),
      });
      return server;
    },
    { onerror: (error) => home.notify(error.message) },
  );
  const unwatch = profile && watchCatalog(behest, () => server?.sendToolListChanged().catch(() => {}));
  // The transport stops reading when the pipe breaks or a message is too large.
  await Promise.race([
    untilStopSignal(),
    ...["end", "close", "pause"].map((event) => once(process.stdin, event)),
  ]).catch(() => {});
  unwatch?.();
  await runningJobs.stop();
  await handle.close();
}
