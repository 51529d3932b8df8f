// Node takes four milliseconds to load the streams behind `process.stdout`, and most commands print one result and end.
// So that result goes straight to the descriptor, unless something has already asked for the stream.

import { fstatSync, writeSync } from "node:fs";
import { EXIT_CODES } from "../core/errors.ts";

const STDOUT = 1;

let hasStream = false;

/** A reader such as `head` may leave early. The job goes on, and ends in a recorded state. */
function reportWriteError(name: "stdout" | "stderr", error: NodeJS.ErrnoException): void {
  if (error.code === "EPIPE" || process.exitCode) return;
  process.exitCode = EXIT_CODES.integration_error;
  if (name === "stdout") process.stderr.write(`error: Cannot write the result: ${error.message}\n`);
}

/** Gives `process.stdout` and `process.stderr` their error handlers, when each is first used. */
export function watchStandardStreams(): void {
  for (const name of ["stdout", "stderr"] as const) {
    const openStream = Object.getOwnPropertyDescriptor(process, name)?.get as () => NodeJS.WriteStream;
    Object.defineProperty(process, name, {
      get() {
        const stream = openStream().on("error", (error) => reportWriteError(name, error));
        Object.defineProperty(process, name, { value: stream });
        hasStream ||= name === "stdout";
        return stream;
      },
    });
  }
}

export const stdoutIsTerminal = (): boolean => fstatSync(STDOUT).isCharacterDevice() && process.stdout.isTTY === true;

/** How many of the bytes the descriptor took. */
function writeDirectly(bytes: Buffer): number {
  try {
    return writeSync(STDOUT, bytes);
  } catch {
    // The stream tries again. It waits if the pipe is only full, and reports any other fault.
    return 0;
  }
}

export function writeToStdout(text: string): void {
  const bytes = Buffer.from(text);
  const written = hasStream ? 0 : writeDirectly(bytes);
  if (written < bytes.length) process.stdout.write(bytes.subarray(written));
}
