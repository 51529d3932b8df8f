import type { JobEvent } from "../../plan/job.ts";
import { firstLine, glyph } from "./job-tree.ts";
import { color, oneLine, paint, plural, safeText, showDuration } from "./text.ts";

const cut = (text: string, width: number): string => (text.length > width ? `${text.slice(0, width)}…` : text);

/** An event as lines of a log. A command is cut to `width`. */
export function eventLines(event: JobEvent, width = Number.POSITIVE_INFINITY): string[] {
  const name = "step" in event ? oneLine(event.step) : `job ${event.job_id}`;
  const why = "error" in event && event.error ? `: ${firstLine(event.error.message)}` : "";
  switch (event.type) {
    case "job.started":
      return [`${name} started by ${oneLine(event.actor.name)}`];
    case "job.resumed": {
      const choices = [
        ...event.retry.map((step) => `, retrying ${step}`),
        ...event.skip.map((step) => `, skipping ${step}`),
      ];
      return [`${name} resumed by ${oneLine(event.actor.name + choices.join(""))}`];
    }
    case "job.waiting":
      return [`${name} ${paint("waiting")}`];
    case "job.approved":
      return [`${name} approved by ${oneLine(event.actor.name)}`];
    case "job.finished":
      return [`${name} ${paint(event.status)}`];
    case "step.expanded":
      return [`${glyph("running")} ${name} has ${plural(event.total, "part")}`];
    case "step.started":
      return [
        `${glyph("running")} ${name}${event.attempt > 1 ? ` (attempt ${event.attempt})` : ""}: ${oneLine(cut(event.action, width))}`,
      ];
    case "step.log":
      return safeText(event.text)
        .replace(/\n$/, "")
        .split("\n")
        .map((line) => `  ${color.dim(`${name} ${event.stream === "stderr" ? "!" : "|"}`)} ${line}`);
    case "step.retrying":
      return [`${color.yellow("↻")} ${name} tries again in ${showDuration(event.delay_ms)}${why}`];
    case "step.finished":
      return [`${glyph(event.status)} ${name} ${paint(event.status)}${why}`];
  }
}

const clockTime = (at: string): string => `${new Date(at).toTimeString().slice(0, 8)}${at.slice(19, 23)}`;

export const showEvents = (events: JobEvent[]): string =>
  events.flatMap((event) => eventLines(event).map((line) => `${color.dim(clockTime(event.at))} ${line}`)).join("\n");
