// Runs git for a built-in that writes. Unlike a read (run.ts), it may start the repository's hooks and reach its remotes.
import { Readable } from "node:stream";
import type { Call } from "../../drivers/driver.ts";
import { runProgram } from "../../drivers/exec/index.ts";
import type { CallWith } from "../builtin.ts";

/** What git does inside a submodule can be neither shown nor taken back. */
const SETTINGS = ["-c", "submodule.recurse=false"];

export async function writeWithGit(
  call: CallWith,
  args: string[],
  options: { cwd: string; stdin?: Buffer; advice?: string },
) {
  const { session } = call;
  session.guard.program("git");
  const stdin = options.stdin && Readable.from(options.stdin);
  await runProgram(
    { ...options, argv: ["git", ...SETTINGS, ...args], env: session.environment(), stdin },
    call as Call,
  );
}
