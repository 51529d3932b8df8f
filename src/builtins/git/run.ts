// Runs git to read a repository, in a way that starts no program which the repository's own settings name.
import { execFile } from "node:child_process";
import { CallFailure } from "../../core/call-failure.ts";
import { adviceOnComplaint, argumentsAdvice } from "../../drivers/program-advice.ts";
import { findProgram } from "../../platform/programs.ts";
import type { CallWith } from "../builtin.ts";

const MAX_OUTPUT_BYTES = 64 * 2 ** 20;

/** Even a read can start the file monitor, and the hook that hears of a refreshed index. */
const NO_PROGRAMS = ["--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"];
/** A partial clone would fetch what it lacks, through whatever ssh command or helper it names. */
const NO_FETCHING = { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "none" };

/** What running git needs of a call. The checks before a job have no call, and give just this. */
export type GitCaller = Pick<CallWith, "session" | "signal" | "log"> & { capability: { id: string } };

/** A caller outside any step, for a preview or for the check before an undo. */
export const callerFor = (session: GitCaller["session"], id: string): GitCaller => ({
  session,
  capability: { id },
  signal: new AbortController().signal,
  log() {},
});

export interface GitOptions {
  /** By default the job's working folder. */
  cwd?: string;
  input?: Buffer;
  env?: Record<string, string>;
  maxBytes?: number;
}

export interface GitResult {
  succeeded: boolean;
  stdout: Buffer;
  /** What git said if it failed. */
  complaint: string;
}

/** For a question that git may answer by failing, such as one asked outside a repository. */
export function tryGit({ session, signal }: GitCaller, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const env = session.environment({ ...NO_FETCHING, ...options.env });
  const git = findProgram("git", env);
  if (!git) {
    throw new CallFailure("The program git is not installed.", {
      suggestion: "Install it: https://git-scm.com/downloads",
    });
  }
  const { cwd = session.cwd, input, maxBytes = MAX_OUTPUT_BYTES } = options;
  const settings = { cwd, env, signal, encoding: "buffer", maxBuffer: maxBytes } as const;
  return new Promise((resolve, reject) => {
    const child = execFile(git, [...NO_PROGRAMS, ...args], settings, (error, stdout, stderr) => {
      if (signal.aborted) return reject(signal.reason);
      if (error?.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") {
        const message = `git printed more than ${maxBytes / 2 ** 20} MiB.`;
        return reject(new CallFailure(message, { suggestion: "Narrow the step with `path`." }));
      }
      const said = stderr.toString().trim().slice(-2000);
      const complaint = said ? `git exited with code ${error?.code}: ${said}` : (error?.message ?? "");
      resolve({ succeeded: !error, stdout, complaint });
    });
    // git may end without reading its input, and its exit code then says why.
    child.stdin?.on("error", () => {}).end(input);
  });
}

/** What git prints. If it fails, so does the step. */
export async function readGit(call: GitCaller, args: string[], options: GitOptions = {}): Promise<Buffer> {
  call.session.guard.program("git");
  const { succeeded, stdout, complaint } = await tryGit(call, args, options);
  if (succeeded) return stdout;
  throw new CallFailure(complaint, {
    suggestion: /promisor|lazy fetch/.test(complaint)
      ? "This is a partial clone, and a read never fetches. Run the same git command once in a shell."
      : (adviceOnComplaint(complaint) ?? argumentsAdvice(call.capability.id)),
  });
}
