import { statSync } from "node:fs";
import { isAbsolute } from "node:path";
import { isBlob } from "../../core/blob.ts";
import { CallFailure } from "../../core/call-failure.ts";
import { BehestError, messageOf } from "../../core/errors.ts";
import { type Fields, mapValues, toText, type Value } from "../../core/value.ts";
import { osPath } from "../../home/file-names.ts";
import { expandPath } from "../../home/paths.ts";
import { buildArgv } from "../../plan/argv.ts";
import type { Exec, Parser } from "../../plan/capability.ts";
import { type Filler, inputsRead, soleInput } from "../../plan/fill-templates.ts";
import { withFormat } from "../../plan/formatted-arguments.ts";
import { findProgram } from "../../platform/programs.ts";
import { choosesProgram } from "../../policy/guard.ts";
import type { Call, DriverResult } from "../driver.ts";
import { adviceOnComplaint, argumentsAdvice } from "../program-advice.ts";
import { OutputReader } from "./output-reader.ts";
import { type ProcessExit, type ProcessOptions, runProcess } from "./process.ts";

/** `EX_TEMPFAIL` in sysexits.h. */
const TRY_AGAIN = 75;
/** How much of what a program printed is quoted in its error. */
const EXCERPT_CHARACTERS = 2000;

/** A program to start, with every value filled in. */
export interface Launch extends Omit<ProcessOptions, "signal" | "onOutput"> {
  parse?: Parser;
  okCodes?: number[];
  /** What to do if it exits with another code. */
  advice?: string;
  /** Its error quotes stdout as well as stderr. Test runners and compilers report their failures there. */
  failsOnStdout?: boolean;
}

/** Runs the program of an `exec` capability, and gives its parsed output. */
export async function callExec(exec: Exec, call: Call): Promise<DriverResult> {
  return runProgram(await prepare(exec, call), call);
}

/** Runs a program that the guard has allowed. What it prints goes to the job's log. */
export async function runProgram(launch: Launch, call: Call): Promise<DriverResult> {
  const { session, signal } = call;
  const { parse = "text", okCodes = [0] } = launch;
  const [program = ""] = launch.argv;
  const spool = session.blobs.spool();
  const readers = {
    stdout: new OutputReader(call, "stdout", parse === "binary"),
    stderr: new OutputReader(call, "stderr"),
  };
  const onOutput: ProcessOptions["onOutput"] = (stream, chunk) => {
    if (stream === "stdout") spool.write(chunk);
    readers[stream].read(chunk);
  };
  try {
    const ending = await runProcess({ ...launch, signal, onOutput });
    if (ending.leftBehind) call.log("note", `${program} left a process running; its further output is not read.`);
    const stderr = readers.stderr.tail;
    if (ending.code === null || !okCodes.includes(ending.code)) {
      const streams = [readers.stdout.tail.trim(), stderr.trim()].filter(Boolean);
      const printed = launch.failsOnStdout ? streams.join("\n") : (streams.at(-1) ?? "");
      throw exitFailure(program, ending, session.secrets.redact(printed), launch.advice);
    }
    return { result: await spool.finish(parse), exit_code: ending.code, stderr: stderr.trimEnd() };
  } catch (error) {
    if (error instanceof BehestError) throw error;
    if (signal.aborted) throw new CallFailure(`${program} was stopped.`, { outcomeUnknown: true });
    const isTooLong = (error as NodeJS.ErrnoException).code === "E2BIG";
    throw new CallFailure(`Cannot start ${program}: ${isTooLong ? "its arguments are too long" : messageOf(error)}.`, {
      suggestion: isTooLong ? "Pass large data as stdin or in a file." : "Check the program and its working folder.",
    });
  } finally {
    spool.discard();
  }
}

/** A program that is too old fails with a word on some flag, which does not tell the user what to do. */
const versionAdvice = ({ id, requires }: Call["capability"]): string | undefined =>
  requires?.version &&
  `${id} needs ${requires.program} ${requires.version} or later. Check which version is installed.`;

async function prepare(exec: Exec, call: Call): Promise<Launch> {
  const { session, capability } = call;
  const filler = session.filler(call);
  const [named = "", ...args] = buildArgv(exec, filler);
  refuseUnsendableNames(args);
  const folder = toText(filler.fill(exec.cwd ?? null));
  const isFolderFromInput = folder !== "" && inputsRead(exec.cwd ?? null, capability).length > 0;
  const cwd = isFolderFromInput ? session.guard.path(folder) : expandPath(folder, session.cwd);
  if (cwd !== session.cwd) checkPathsFrom(cwd, exec, call);
  const env = session.environment({ ...variablesOf(exec.env, filler), ...variablesOf(exec.env_from, filler) });
  const program = named.includes("/") ? expandPath(named, cwd) : named;
  session.guard.program(program, choosesProgram(capability));
  // These checks are made once in a job, however many steps run the program.
  await session.shared(`exec ${program} ${cwd} ${env.PATH}`, () => {
    if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
      throw new CallFailure(`There is no folder ${cwd} to run ${named} in.`, {
        suggestion: "Create it, or name another.",
      });
    }
    if (!findProgram(program, env)) throw cannotStart(program, capability.requires?.install);
  });
  const stdin = await stdinOf(filler.fill(exec.stdin ?? null), call);
  const okCodes = (filler.fill(exec.ok_codes ?? null) ?? undefined) as number[] | undefined;
  const advice = soleInput(exec.ok_codes)
    ? `If that code means success, list it in \`${soleInput(exec.ok_codes)}\`.`
    : argumentsAdvice(capability.id);
  return {
    argv: [program, ...args],
    cwd,
    env,
    stdin,
    parse: exec.parse,
    okCodes,
    advice: versionAdvice(capability) ?? advice,
  };
}

const variablesOf = (template: Value | undefined, { fill }: Filler): Record<string, string> =>
  mapValues((fill(template ?? null) ?? {}) as Fields, toText);

/** Node gives a program its arguments in UTF-8 alone, so the program would look for another file. */
function refuseUnsendableNames(args: string[]): void {
  if (args.every((argument) => typeof osPath(argument) === "string")) return;
  throw new CallFailure("An argument holds a file name that is not UTF-8, which cannot be given to a program.", {
    suggestion: "Name its folder instead, or rename it with fs.move.",
  });
}

export function cannotStart(program: string, install: string | undefined): CallFailure {
  const isPath = program.includes("/");
  if (isPath && statSync(program, { throwIfNoEntry: false })?.isFile()) {
    return new CallFailure(`The program ${program} is not executable.`, {
      suggestion: "Run `chmod +x` on it, or run its interpreter with it as an argument.",
    });
  }
  const advice = [
    ...(program.includes(" ") ? ["Give the program's name alone, and each argument as an item of its own."] : []),
    isPath
      ? "Check the path; a relative one starts from the folder that the program runs in."
      : "Check its name, install it, or add its folder to PATH.",
  ];
  return new CallFailure(`The program ${program} ${isPath ? "does not exist" : "is not installed"}.`, {
    suggestion: install ? `Install it: ${install}` : advice.join(" "),
  });
}

/** Checks relative path arguments again from the program's own folder, because there they name other files. */
function checkPathsFrom(cwd: string, exec: Exec, { capability, args, session }: Call): void {
  const folders = inputsRead(exec.cwd ?? null, capability);
  const others = Object.fromEntries(Object.entries(args).filter(([name]) => !folders.includes(name)));
  for (const path of withFormat(capability.inputs, others, "path")) {
    if (!isAbsolute(path)) session.guard.path(`${cwd}/${path}`);
  }
}

async function stdinOf(value: Value, { session }: Call): Promise<ProcessOptions["stdin"]> {
  if (!isBlob(value)) return value === null ? undefined : toText(session.blobs.loadAll(value));
  await session.blobs.measure(value);
  return session.blobs.read(value);
}

function exitFailure(
  program: string,
  { code, signal }: ProcessExit,
  printed: string,
  advice: string | undefined,
): CallFailure {
  const ending = code === null ? `was ended by ${signal}` : `exited with code ${code}`;
  const excerpt = printed.length > EXCERPT_CHARACTERS ? `…${printed.slice(-EXCERPT_CHARACTERS)}` : printed;
  return new CallFailure(`${program} ${ending}${excerpt ? `: ${excerpt}` : "."}`, {
    suggestion: adviceOnComplaint(excerpt) ?? advice,
    retryable: code === TRY_AGAIN,
    outcomeUnknown: code === null,
  });
}
