import { type Job, type JobStep, type JobSummary, timelineSpan } from "../../plan/job.ts";
import { shortenMarks } from "../../secrets/marks.ts";
import { firstLine, glyph, needsAttention, remarks, treeRows } from "./job-tree.ts";
import { showValue, table } from "./table.ts";
import { color, indent, localTime, oneLine, paint, plural, safeText, showDuration } from "./text.ts";

const TIMELINE_WIDTH = 24;
const CHILDREN_SHOWN = 20;
/** An `until` can make thousands of attempts. */
const ERRORS_SHOWN = 10;

const jobsTable = (jobs: JobSummary[]): string =>
  table(
    jobs.map(({ id, status, started_at, duration_ms, actor, title, failed_items }) => ({
      id,
      status: failed_items ? `${status}, ${plural(failed_items, "item")} failed` : status,
      started: localTime(started_at),
      took: duration_ms === undefined ? "" : showDuration(duration_ms),
      by: actor.surface === "cli" ? actor.name : `${actor.name} (${actor.surface})`,
      title,
    })),
  );

export function showJobs(jobs: JobSummary[]): string {
  const waiting = jobs.find(({ status }) => status === "waiting");
  const tip = waiting && color.dim(`To see what a job waits to do: behest jobs show ${waiting.id}`);
  return [jobsTable(jobs), tip].filter(Boolean).join("\n");
}

/** When a step ran, as a bar across the job's own span. */
function bar(job: Job, span: number, { started_at, duration_ms, status }: JobStep): string {
  if (!started_at) return " ".repeat(TIMELINE_WIDTH);
  const began = Date.parse(job.started_at);
  const cell = (ms: number) => Math.min(TIMELINE_WIDTH, Math.max(0, Math.round((ms / span) * TIMELINE_WIDTH)));
  const offset = Date.parse(started_at) - began;
  const from = Math.min(cell(offset), TIMELINE_WIDTH - 1);
  const length = Math.max(1, cell(offset + (duration_ms ?? (status === "running" ? span : 0))) - from);
  return " ".repeat(from) + paint(status, "█".repeat(length)) + " ".repeat(TIMELINE_WIDTH - from - length);
}

function showAnswer({ output }: JobStep): string {
  const { by, at } = output as { by: string; at: string };
  return oneLine(`approved by ${by}, ${localTime(at)}`);
}

function showSteps(job: Job): string {
  // The items that wait are in the preview below.
  const isTooMuch = (children: JobStep[]) => children.length > CHILDREN_SHOWN || job.status === "waiting";
  const pick = (children: JobStep[]) =>
    isTooMuch(children) ? children.filter(needsAttention).slice(0, CHILDREN_SHOWN) : children;
  const rows = treeRows(job.steps, pick);
  const span = timelineSpan(job, Date.now());
  const width = rows.reduce((widest, { label }) => Math.max(widest, label.length), 0);
  return rows
    .flatMap(({ step, label }) => {
      const margin = `${/^ */.exec(label)?.[0]}    `;
      const errors = step.attempts.map(
        ({ attempt, error }) => error && `${step.attempts.length > 1 ? `attempt ${attempt}: ` : ""}${error.message}`,
      );
      const hasOwnError = step.error?.message !== step.attempts.at(-1)?.error?.message;
      if (hasOwnError && !step.children?.some(needsAttention)) errors.push(step.error?.message);
      const action = step.attempts.at(-1)?.action ?? step.question;
      return [
        `${glyph(step.status)} ${label.padEnd(width)}  ${color.dim("│")}${bar(job, span, step)}${color.dim("│")}  ${remarks(step)}`.trimEnd(),
        ...(action ? [margin + color.dim(oneLine(action))] : []),
        ...(step.question !== undefined && step.status === "succeeded" ? [margin + showAnswer(step)] : []),
        ...errors.slice(-ERRORS_SHOWN).flatMap((error) => (error ? margin + color.red(firstLine(error)) : [])),
      ];
    })
    .join("\n");
}

/** A job's whole record. */
export function showJob({ job }: { job: Job }): string {
  const { actor, usage, error } = job;
  const tokens =
    usage && `, ${plural(usage.calls, "call")}, ${usage.prompt_tokens} + ${usage.completion_tokens} tokens`;
  const facts = {
    plan: job.plan_id,
    started: `${localTime(job.started_at)} by ${actor.name} through ${actor.surface}${actor.agent ? " (an agent)" : ""}`,
    folder: job.cwd,
    ...(job.engine !== "local" && { engine: job.engine }),
    ...(job.model && { model: job.model + (tokens ?? "") }),
    ...(job.approved_by && { "approved by": job.approved_by }),
    ...(Object.keys(job.inputs).length > 0 && { inputs: job.inputs }),
  };
  const took = job.duration_ms === undefined ? "" : ` in ${showDuration(job.duration_ms)}`;
  const sections = [
    `${color.bold(`Job ${job.id}`)} ${paint(job.status)}${took}: ${oneLine(job.title)}\n${showValue(facts)}`,
    showSteps(job),
    error && `${color.bold("error")}\n${indent(safeText(`${error.message}\n${error.suggestion}`.trim()))}`,
    job.notices && `${color.bold("notices")}\n${indent(job.notices.map(oneLine).join("\n"))}`,
    job.output !== null && `${color.bold("output")}\n${indent(showValue(shortenMarks(job.output)))}`,
  ];
  return sections.filter(Boolean).join("\n\n");
}
