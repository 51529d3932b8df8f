import type { JobState } from "../../engine/job-state.ts";
import type { JobEvent, JobStep } from "../../plan/job.ts";
import { eventLines } from "./job-events.ts";
import { firstLine, glyph, needsAttention, remarks, treeRows } from "./job-tree.ts";
import { color, oneLine, plural } from "./text.ts";

/** Progress shows the start of a long command, and `jobs logs` all of it. */
const ACTION_WIDTH = 160;

const FRAME_MS = 80;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const CHILDREN_SHOWN = 8;

interface ProgressView {
  show(event: JobEvent, state: JobState): void;
  close(): void;
}

/** A job's progress on stderr: a live tree at a terminal, plain lines elsewhere. `watching` adds all that steps print. */
export function progress({ watching = false }): ProgressView {
  return process.stderr.isTTY && process.env.TERM !== "dumb" ? liveTree(watching) : plainLines(watching);
}

const isSingleCall = ({ job: { steps } }: JobState) => steps.length === 1 && !steps[0]?.children;

/** What a step prints on stdout becomes its result, and a single call has no progress but its retries. */
function isProgress(event: JobEvent, state: JobState): boolean {
  if (event.type === "step.log") return event.stream !== "stdout";
  return event.type === "step.retrying" || !isSingleCall(state);
}

function plainLines(watching: boolean): ProgressView {
  let unwritten = "";
  const write = () => {
    if (unwritten) process.stderr.write(unwritten);
    unwritten = "";
  };
  return {
    show(event, state) {
      if (!watching && !isProgress(event, state)) return;
      // Events come in batches, and one write for each is much cheaper than one for each line.
      if (!unwritten) queueMicrotask(write);
      unwritten += `${eventLines(event, ACTION_WIDTH).join("\n")}\n`;
    },
    close: write,
  };
}

function lastLine(text: string): string {
  const lines = text.trimEnd().split(/[\r\n]/);
  return lines.at(-1) ?? "";
}

function liveTree(watching: boolean): ProgressView {
  const { stderr } = process;
  const lastPrinted = new Map<string, string>();
  let current: JobState | undefined;
  let above: string[] = [];
  let height = 0;
  let tick = 0;

  const erase = () => (height > 0 ? `\x1b[${height}F\x1b[J` : "");
  function draw(lines: string[]): void {
    // With wrapping off, each line takes one row however wide it is, so the next frame knows how far up to go.
    const text = (list: string[]) => list.map((line) => `${line}\n`).join("");
    stderr.write(`${erase()}${text(above)}\x1b[?7l${text(lines)}\x1b[?7h`);
    above = [];
    height = lines.length;
  }

  function detail({ id, status, error, use, attempts, children }: JobStep): string {
    if (error && !children && /failed|unknown|running/.test(status)) return firstLine(error.message);
    const doing = status === "running" ? (lastPrinted.get(id) ?? attempts.at(-1)?.action) : undefined;
    return oneLine((doing ?? use ?? "").slice(0, stderr.columns));
  }

  function frame({ job }: JobState): string[] {
    const all = treeRows(job.steps, (children) => children.filter(needsAttention).slice(0, CHILDREN_SHOWN));
    const room = Math.max(3, (stderr.rows || 24) - 3);
    const rows = all.length > room ? all.filter(({ step }) => needsAttention(step)).slice(0, room) : all;
    const width = Math.max(0, ...rows.map(({ label }) => label.length));
    const lines = rows.map(({ step, label }) => {
      const mark = step.status === "running" ? glyph("running", SPINNER[tick % SPINNER.length]) : glyph(step.status);
      return [`${mark} ${label.padEnd(width)}`, remarks(step), color.dim(detail(step))].filter(Boolean).join("  ");
    });
    const done = job.steps.filter(({ status }) => status === "succeeded" || status === "skipped").length;
    return rows === all ? lines : [...lines, color.dim(`${done} of ${plural(job.steps.length, "step")} done`)];
  }

  const timer = setInterval(() => {
    tick++;
    if (current) draw(frame(current));
  }, FRAME_MS);
  // The terminal has echoed ^C, and a notice is about to follow it.
  const eraseForNotice = () => {
    stderr.write(erase());
    height = 0;
  };
  process.prependListener("SIGINT", eraseForNotice);

  return {
    show(event, state) {
      current = state;
      if (event.type === "step.finished") lastPrinted.delete(event.step);
      if (event.type !== "step.log") return;
      if (watching || event.stream === "note") above = above.concat(eventLines(event));
      else lastPrinted.set(event.step, lastLine(event.text));
    },
    close() {
      clearInterval(timer);
      process.off("SIGINT", eraseForNotice);
      if (!current) return;
      // A single call needs no summary above its result, and a waiting job has its preview.
      const needsSummary = watching || !(isSingleCall(current) || current.job.status === "waiting");
      const lines = needsSummary ? [...frame(current), color.dim(`job ${current.job.id}`), ""] : [];
      if (lines.length + height + above.length > 0) draw(lines);
    },
  };
}
