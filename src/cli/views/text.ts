import { styleText } from "node:util";
import { safeText } from "../../core/text.ts";
import type { Effect } from "../../plan/effect.ts";
import type { JobStatus, StepStatus } from "../../plan/job.ts";
import { stdoutIsTerminal } from "../standard-output.ts";

export { plural, safeText, showDuration } from "../../core/text.ts";

const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
/** The same views go to both streams, so both must be terminals. */
const isAtTerminal = (): boolean => TERM !== "dumb" && stdoutIsTerminal() && process.stderr.isTTY === true;
const hasColor = !NO_COLOR && (FORCE_COLOR ? !/^(0|false)$/.test(FORCE_COLOR) : isAtTerminal());

const style =
  (name: Parameters<typeof styleText>[0]) =>
  (text: string): string =>
    hasColor ? styleText(name, text, { validateStream: false }) : text;

export const color = {
  bold: style("bold"),
  dim: style("dim"),
  inverse: style("inverse"),
  red: style("red"),
  green: style("green"),
  yellow: style("yellow"),
  magenta: style("magenta"),
  cyan: style("cyan"),
};

/** As `safe`, on one line, so that it cannot pose as a line of ours. */
export const oneLine = (text: string): string => safeText(text).replaceAll("\n", "\\n").replaceAll("\t", " ");

export const indent = (text: string, by = "  "): string => text.replace(/^(?=.)/gm, by);

const PAINT: Record<Effect | JobStatus | StepStatus, (text: string) => string> = {
  read: color.green,
  write: color.yellow,
  unknown: color.magenta,
  destructive: color.red,
  pending: color.dim,
  running: color.cyan,
  waiting: color.yellow,
  succeeded: color.green,
  failed: color.red,
  skipped: color.dim,
  blocked: color.dim,
  cancelled: color.yellow,
  interrupted: color.yellow,
};

/** Text in the colour of an effect or a status; by default its own name. */
export const paint = (kind: keyof typeof PAINT, text: string = kind): string => PAINT[kind](text);

export const EFFECT_MARKS: Record<Effect, string> = { read: "○", write: "+", unknown: "?", destructive: "!" };

/** Prints a paragraph that is not the command's result. */
export const say = (text: string): void => void process.stderr.write(`${text}\n\n`);

export function showError({ message, suggestion }: { message: string; suggestion: string }): string {
  const advice = suggestion && !message.includes(suggestion) ? `\n${color.dim(safeText(suggestion))}` : "";
  return `${color.red("error:")} ${safeText(message)}${advice}`;
}

export function notice(message: string): void {
  process.stderr.write(`${color.yellow("note:")} ${safeText(message)}\n`);
}

export const isPainted = (text: string): text is keyof typeof PAINT => Object.hasOwn(PAINT, text);

/** A stored time in the local zone, to the minute. */
export function localTime(iso: string): string {
  const time = new Date(iso);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}
