import { countStatuses, type JobStep, type StepStatus } from "../../plan/job.ts";
import { color, localTime, oneLine, paint, showDuration } from "./text.ts";

const GLYPHS: Record<StepStatus, string> = {
  pending: "○",
  running: "●",
  waiting: "◇",
  succeeded: "✓",
  failed: "✗",
  skipped: "-",
  blocked: "⊘",
  cancelled: "■",
  unknown: "?",
};

export const glyph = (status: StepStatus, symbol = GLYPHS[status]): string => paint(status, symbol);

export const firstLine = (text: string): string => oneLine(text.trim().split("\n", 1)[0] ?? "");

export interface TreeRow {
  step: JobStep;
  /** Its own name, indented under its parent's. */
  label: string;
}

/** Steps in the order of the plan, each with those of its children that `pick` chooses. */
export function treeRows(
  steps: JobStep[],
  pick: (children: JobStep[]) => JobStep[],
  parent = "",
  depth = 0,
): TreeRow[] {
  return steps.flatMap((step) => [
    { step, label: "  ".repeat(depth) + oneLine(step.id.slice(parent.length).replace(/^\//, "")) },
    ...treeRows(pick(step.children ?? []), pick, step.id, depth + 1),
  ]);
}

export const needsAttention = ({ status, wakes_at, question, children }: JobStep): boolean =>
  status === "waiting"
    ? Boolean(wakes_at ?? question ?? children?.some(needsAttention))
    : /^(running|failed|unknown)$/.test(status);

/** What there is to say of a step beside its name: progress, time, attempts, and why it did not succeed. */
export function remarks(step: JobStep): string {
  const { status, children, attempts, error, started_at, duration_ms, wakes_at, handler } = step;
  const counts = step.item_statuses ?? countStatuses(children ?? []);
  const count = (...statuses: StepStatus[]) => statuses.reduce((sum, wanted) => sum + (counts[wanted] ?? 0), 0);
  const total = Object.values(counts).reduce((sum, many) => sum + many, 0);
  const time = duration_ms ?? (status === "running" && started_at ? Date.now() - Date.parse(started_at) : undefined);
  const waiting = status === "running" && error !== undefined;
  const parts = [
    /^(pending|running|succeeded)$/.test(status) ? "" : paint(status),
    wakes_at ? color.dim(`until ${localTime(wakes_at)}`) : "",
    children ? `${count("succeeded", "skipped", "failed")}/${total}` : "",
    ...(["failed", "unknown"] as const).map((kind) => {
      const many = count(kind);
      return many > 0 ? paint(kind, `${many} ${kind}`) : "";
    }),
    time === undefined ? "" : color.dim(showDuration(time)),
    attempts.length > 1 || waiting
      ? color.yellow(`attempt ${attempts.length}${waiting ? " failed, will retry" : ""}`)
      : "",
    handler ? color.dim(`(${handler})`) : "",
  ];
  return parts.filter(Boolean).join("  ");
}
