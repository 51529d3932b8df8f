// Runs git for a built-in that writes. Unlike a read (run.ts), it may start the repository's hooks and reach its remotes.
import { Readable } from "node:stream";
import type { Call } from "../../drivers/driver.ts";
import { runProgram } from "../../drivers/exec/index.ts";
import type { CallWith } from "../builtin.ts";

/** What git does inside a submodule can be neither shown nor taken back. */
const SETTINGS = ["-c", "submodule.recurse=false"];

/** It runs in the working folder, so that git leaves that folder in place even if it removes every file there. */
export async function writeWithGit(call: CallWith, args: string[], options: { stdin?: Buffer; advice?: string }) {
  const { session } = call;
  session.guard.program("git");
  const argv = ["git", ...SETTINGS, ...args];
  const stdin = options.stdin && Readable.from(options.stdin);
  await runProgram({ argv, cwd: session.cwd, env: session.environment(), stdin, advice: options.advice }, call as Call);
}
