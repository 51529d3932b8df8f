import { once } from "node:events";
import type { Readable } from "node:stream";
import { execa, type Options } from "execa";
import { restoringVariables, SELF_REGISTERING, signalGroup, watch, watchdogPipe } from "../../platform/watchdog.ts";

/** How long a program has after SIGTERM before it gets SIGKILL. */
const STOP_GRACE_MS = 2000;
/** How long to go on reading after a program has ended, when something that it left behind holds its output open. */
const OUTPUT_GRACE_MS = 500;

export interface ProcessOptions {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  stdin?: Readable | string;
  signal: AbortSignal;
  /** If it throws, the program is stopped. */
  onOutput(stream: "stdout" | "stderr", chunk: Buffer): void;
}

export interface ProcessExit {
  code: number | null;
  signal: string | null;
  /** A process that the program started still had its output open, so reading was given up. */
  leftBehind: boolean;
}

/**
 * Runs a program in a process group of its own, with no terminal. On abort, the whole group ends before this throws.
 */
export async function runProcess({ argv, cwd, env, stdin, signal, onOutput }: ProcessOptions): Promise<ProcessExit> {
  signal.throwIfAborted();
  const [file = "", ...args] = [...SELF_REGISTERING, ...restoringVariables(env), ...argv];
  const stdio = [stdin === undefined ? "ignore" : "pipe", "pipe", "pipe", watchdogPipe()] as Options["stdio"];
  const child = execa(file, args, { cwd, env, stdio, extendEnv: false, detached: true, buffer: false, reject: false });
  const { pid } = child;
  if (pid === undefined) throw (await child).cause;
  const release = watch(pid, { registersItself: true });

  let failure: { reason: unknown } | undefined;
  let leftBehind = false;
  let killTimer: NodeJS.Timeout | undefined;
  let drainTimer: NodeJS.Timeout | undefined;
  const stop = (reason: unknown, how: NodeJS.Signals = "SIGTERM") => {
    if (failure) return;
    failure = { reason };
    signalGroup(pid, how);
    killTimer = setTimeout(signalGroup, STOP_GRACE_MS, pid, "SIGKILL");
  };
  const abort = () => stop(signal.reason);
  signal.addEventListener("abort", abort);

  for (const stream of ["stdout", "stderr"] as const) {
    child[stream]?.on("data", (chunk) => {
      try {
        if (!failure || signal.aborted) onOutput(stream, chunk);
      } catch (error) {
        stop(error);
      }
    });
  }
  if (child.stdin) {
    // A program need not read its input, so a closed pipe is no error. But if the input's source fails, the program is
    // killed at once, so that it does not take the part that it got for the whole.
    child.stdin.on("error", () => {});
    if (typeof stdin === "string") child.stdin.end(stdin);
    else stdin?.on("error", (error) => stop(error, "SIGKILL")).pipe(child.stdin);
  }
  const stopReading = () => {
    leftBehind = true;
    child.stdout?.destroy();
    child.stderr?.destroy();
  };
  child.once("exit", () => {
    // The extra turn of the event loop reads what is already in the pipes, however busy the runner has been.
    drainTimer = setTimeout(() => setImmediate(stopReading), failure ? STOP_GRACE_MS : OUTPUT_GRACE_MS);
  });

  try {
    const [code, endedBy] = await once(child, "close");
    if (failure) throw failure.reason;
    return { code, signal: endedBy, leftBehind };
  } finally {
    if (failure) signalGroup(pid, "SIGKILL");
    clearTimeout(killTimer);
    clearTimeout(drainTimer);
    signal.removeEventListener("abort", abort);
    if (typeof stdin === "object") stdin.destroy();
    release();
  }
}
