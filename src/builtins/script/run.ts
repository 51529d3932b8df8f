// Runs a script to its end, in the sandbox or without one, and says what went wrong if it fails.

import { join } from "node:path";
import { Readable } from "node:stream";
import { CallFailure } from "../../core/call-failure.ts";
import { BehestError, messageOf } from "../../core/errors.ts";
import { OutputReader } from "../../drivers/exec/output-reader.ts";
import { type ProcessOptions, runProcess } from "../../drivers/exec/process.ts";
import { FileSecrets } from "../../drivers/file-secrets.ts";
import { osPath } from "../../home/file-names.ts";
import { showSize } from "../../plan/preview-wording.ts";
import { findProgram } from "../../platform/programs.ts";
import {
  type Command,
  cleanEnvironment,
  HELPERS,
  type SandboxView,
  sandboxCommand,
} from "../../policy/sandbox/command.ts";
import { forgetProof } from "../../policy/sandbox/proof.ts";
import { interpreterOf } from "../../policy/scripts.ts";
import type { BuiltinCall } from "../builtin.ts";
import { contentOf } from "../files/content.ts";
import { LIMITS } from "./limits.ts";
import { filesNamedBy } from "./named-files.ts";

export type ScriptCall = BuiltinCall<"script.read" | "script.change">;

/** How much of what a script printed is quoted in an error, and in a notice. */
const EXCERPT_CHARACTERS = { error: 2000, notice: 300 };

const endOf = (text: string, length: number): string => (text.length > length ? `…${text.slice(-length)}` : text);

/** The interpreter's command line. In each language the arguments are where a script in a file would find them. */
function scriptArgv({ args }: ScriptCall): string[] {
  const { script, language } = args;
  const withScript = {
    bash: ["-c", "--", script, "script"],
    python: ["-c", script],
    node: [`--eval=${script}`, "--", "script"],
  };
  return [interpreterOf(args) as string, ...withScript[language], ...args.args.map(String)];
}

export function sandboxed(call: ScriptCall, bubblewrap: string, view: SandboxView): Command {
  const { argv, env } = sandboxCommand(bubblewrap, view, scriptArgv(call), call.session.home.inherited);
  if (!view.shared.some(({ overlay }) => overlay)) return { argv, env };
  return { argv, env: { ...env, PYTHONPATH: HELPERS, NODE_OPTIONS: `--require ${HELPERS}/move-folders.cjs` } };
}

export function unsandboxed(call: ScriptCall): Command {
  const { inherited } = call.session.home;
  const env = { ...cleanEnvironment(inherited), PATH: inherited.PATH ?? "", HOME: inherited.HOME ?? "" };
  return { argv: scriptArgv(call), env };
}

function refuseUnstartable({ args }: ScriptCall, { argv, env }: Command): void {
  const interpreter = interpreterOf(args) as string;
  if (!findProgram(interpreter, env)) {
    throw new CallFailure(`The program ${interpreter} is not among those that a script can use.`, {
      suggestion: "Install it with the system's package manager. A script does not see your home folder.",
    });
  }
  // Node gives a program its arguments in UTF-8 alone.
  const unsendable = argv.find((word) => typeof osPath(word) !== "string");
  if (unsendable === undefined) return;
  throw new CallFailure(
    `The name ${unsendable} is not UTF-8, so it can be neither given to a script nor hidden from it.`,
    {
      suggestion: "Rename it with fs.move.",
    },
  );
}

function startFailure(error: unknown): CallFailure {
  const isTooLong = (error as NodeJS.ErrnoException).code === "E2BIG";
  return new CallFailure(
    `Cannot start the script: ${isTooLong ? "it or its arguments are too long" : messageOf(error)}.`,
    {
      suggestion: "Pass large or binary data as stdin.",
    },
  );
}

/** Gives each part of the script's standard output to `write`. It throws unless the script exits with 0. */
export async function runScript(call: ScriptCall, command: Command, write: (chunk: Buffer) => void): Promise<void> {
  const { session, signal, args } = call;
  refuseUnstartable(call, command);
  // The script may print a copy of a key from the project's .env, or one from a settings file. Both must be masked.
  const fileSecrets = new FileSecrets(session.secrets, session.cwd);
  fileSecrets.learnProject();
  for (const path of filesNamedBy(args, session.cwd)) fileSecrets.learnFile(join(session.cwd, path));
  const readers = { stdout: new OutputReader(call, "stdout"), stderr: new OutputReader(call, "stderr") };
  let printedBytes = 0;
  const onOutput: ProcessOptions["onOutput"] = (stream, chunk) => {
    printedBytes += chunk.length;
    if (printedBytes > LIMITS.outputBytes) {
      throw new CallFailure(`The script was stopped, as it printed more than ${showSize(LIMITS.outputBytes)}.`, {
        suggestion: "Have it print less, or write a file with script.change.",
      });
    }
    if (stream === "stdout") write(chunk);
    readers[stream].read(chunk);
  };
  const stdin = args.stdin === undefined ? undefined : Readable.from(contentOf(call, args.stdin));
  const ending = await runProcess({ ...command, cwd: session.cwd, stdin, signal, onOutput }).catch((error) => {
    throw error instanceof BehestError || signal.aborted ? error : startFailure(error);
  });

  const errors = session.secrets.redact(readers.stderr.tail.trim());
  if (ending.code === 0) {
    // A shell goes on after a command has failed, so this may be the only sign of that.
    const excerpt = endOf(errors, EXCERPT_CHARACTERS.notice).replace(/\s*\n\s*/g, " | ");
    if (excerpt) call.log("notice", `The script exited with 0, and wrote to stderr: ${excerpt}`);
    return;
  }
  // It may be the sandbox that failed, if the machine's settings have changed.
  forgetProof(session.home);
  const how = ending.code === null ? `was ended by ${ending.signal}` : `exited with code ${ending.code}`;
  const excerpt = endOf(errors || session.secrets.redact(readers.stdout.tail.trim()), EXCERPT_CHARACTERS.error);
  const advice = call.capability.builtin === "script.read" ? " Only script.change can change files." : "";
  throw new CallFailure(`The script ${how}${excerpt ? `: ${excerpt}` : "."}`, {
    suggestion: `Correct the script. It sees only the working folder, and has no network.${advice}`,
  });
}
