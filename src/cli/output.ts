// Prints a command's result or error: as the JSON envelope, in a chosen format, or for people.

import type { Command } from "commander";
import { envelope, type JobFields } from "../core/envelope.ts";
import { type BehestError, toBehestError } from "../core/errors.ts";
import { toJson, type Value } from "../core/value.ts";
import type { Job } from "../plan/job.ts";
import { stdoutIsTerminal, writeToStdout } from "./standard-output.ts";
import { color, notice, showError } from "./views/text.ts";

export interface Output {
  human: boolean;
  envelope: JobFields;
  /** What a person is told last, after the result or the error. */
  tips: string[];
}

interface OutputFlags {
  json?: boolean;
  compact?: boolean;
  human?: boolean;
  events?: boolean;
  format?: string;
  select?: string;
}

export const print = (text: string): void => void (text && writeToStdout(`${text}\n`));

const nameOf = (command: Command): string =>
  command.parent?.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name();

function isHuman({ json, compact, human, events, format }: OutputFlags): boolean {
  if (json || compact || events || format === "json") return false;
  return human || format === "table" || stdoutIsTerminal();
}

/** A job that is left waiting has not gone wrong, and a person has just been shown its preview and how to go on. */
function printError(error: BehestError, { envelope }: Output): void {
  const { job } = (error.data ?? {}) as { job?: Job };
  const wasShown = job?.status === "waiting" && job.id === envelope.job_id;
  if (!wasShown) process.stderr.write(`${showError(error)}\n`);
}

/** Runs a command's work, prints its result or its error in the form that the flags ask for, and sets the exit code. */
export async function present<Data>(
  command: Command,
  view: ((data: NonNullable<Data>) => string | Promise<string>) | undefined,
  work: (output: Output) => Promise<Data>,
): Promise<void> {
  const flags = command.optsWithGlobals<OutputFlags>();
  const output: Output = { human: isHuman(flags), envelope: {}, tips: [] };
  let isEnvelopePrinted = false;
  const printEnvelope = (outcome: { data: unknown } | BehestError) => {
    isEnvelopePrinted = true;
    const whole = { ...envelope(nameOf(command), process.uptime() * 1000, outcome), ...output.envelope };
    print(toJson(whole, flags.compact || flags.events ? undefined : 2));
  };
  try {
    // This comes first, so that a mistake in --select or --format is found before anything has run.
    const ownsFormat = command.options.some(({ long }) => long === "--format") && command.parent;
    const format = ownsFormat ? undefined : flags.format;
    const isCall = command.name() === "run";
    const shape =
      flags.select || format ? (await import("./formats.ts")).shaping(flags.select, format, { isCall }) : undefined;
    const result = await work(output);
    if (result === undefined) return;
    const data = shape ? shape.select(result as Value) : result;
    if (shape?.write) print(await shape.write(data as Value));
    else if (!output.human) printEnvelope({ data });
    else if (view && !flags.select && result !== null) print(await view(result));
    else print((await import("./views/table.ts")).showValue(data as Value));
  } catch (thrown) {
    const error = toBehestError(thrown);
    process.exitCode = error.code;
    if (output.human) printError(error, output);
    else printEnvelope(error);
    if (process.env.BEHEST_DEBUG) console.error(error.cause ?? error);
  } finally {
    for (const text of isEnvelopePrinted ? [] : (output.envelope.notices ?? [])) notice(text);
    for (const tip of output.tips) process.stderr.write(`${color.dim(tip)}\n`);
  }
}
