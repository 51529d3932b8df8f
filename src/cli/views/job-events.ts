import type { ContinueCause, JobEvent, StepWait } from "../../plan/job.ts";
import { firstLine, glyph } from "./job-tree.ts";
import { color, localTime, oneLine, paint, plural, safeText, showDuration } from "./text.ts";

const cut = (text: string, width: number): string => (text.length > width ? `${text.slice(0, width)}…` : text);

const CONTINUED: Record<ContinueCause, string> = {
  time: "was due, and was continued by",
  reject: "rejected by",
  cancel: "cancelled by",
  resume: "resumed by",
};

function describeWait({ question, wakes_at, deadline }: StepWait, at: string): string {
  if (question !== undefined) return deadline ? `expires at ${localTime(deadline)}` : `asks: ${oneLine(question)}`;
  const pause = showDuration(Math.max(0, Date.parse(wakes_at ?? at) - Date.parse(at)));
  return deadline ? `is not ready, and is called again in ${pause}` : `waits ${pause}`;
}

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
    case "job.continued":
      return [`${name} ${CONTINUED[event.cause]} ${oneLine(event.actor.name)}`];
    case "job.stopping": {
      const cause = event.failure ? `${event.failure.path} failed` : "it was cancelled";
      return [oneLine(`${event.within ?? name} is stopping, as ${cause}`)];
    }
    case "step.waiting":
      return [`${glyph("waiting")} ${name} ${describeWait(event, event.at)}${why}`];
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
