// The systems that can be given a chore. Each takes the request and `{ cwd, home }`, does the chore in `cwd`, and gives
// `{ status, output, did }`. The status is "ran", "failed" or "declined", and `did` is the plan or command, for reading.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { open } from "../../src/index.ts";
import { brief } from "./phrases/harness.ts";

/** Runs a shell command that can change only `cwd`, and has no network. */
export function runShell(command, cwd) {
  const walls = ["--ro-bind", "/", "/", "--dev", "/dev", "--tmpfs", "/tmp", "--bind", cwd, cwd, "--unshare-all"];
  const bash = ["--proc", "/proc", "--die-with-parent", "--chdir", cwd, "bash", "-c", command];
  const options = { env: { PATH: process.env.PATH }, encoding: "utf8", input: "", timeout: 20_000 } as const;
  const { status, stdout, error } = spawnSync("bwrap", [...walls, ...bash], options);
  if (error?.code === "ENOENT") throw new Error("The chores need bubblewrap (bwrap) on the PATH.");
  return { status: status === 0 ? "ran" : "failed", output: stdout, did: command };
}

/** A result's values, one to a line, as a person would read them off the screen. */
const textOf = (value) =>
  typeof value === "object" && value !== null ? Object.values(value).map(textOf).join("\n") : String(value ?? "");

/** Asks behest, with these settings, and runs the plan as someone would who approves it. */
export async function askAndRun(query, { cwd, home }, config = {}) {
  const rules = [{ match: "sys.run", action: "deny" }];
  writeFileSync(join(home, "config.yaml"), JSON.stringify({ ...config, policy: { paths: [cwd], hosts: [], rules } }));
  const behest = await open({ home, cwd, env: { PATH: process.env.PATH } });
  let did: string | undefined;
  try {
    const { plan } = await behest.ask(query, { fresh: true });
    did = brief(plan, behest.context.catalog);
    const { job } = await behest.execute(plan.id, { yes: true });
    if (job.status !== "succeeded") return { status: "failed", output: job.error?.message ?? job.status, did };
    return { status: "ran", output: textOf(job.output), did };
  } catch (error) {
    const isDeclined = did === undefined && [78, 82, 92].includes(error.code);
    return { status: isDeclined ? "declined" : "failed", output: error.message, did };
  } finally {
    await behest.close();
  }
}

export const SYSTEMS = {
  /** behest with no model. */
  phrases: (query, place) => askAndRun(query, place),
};
