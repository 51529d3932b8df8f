import { type JobStep, wentWrong } from "../../plan/job.ts";
import type { Step } from "../../plan/step.ts";
import { EffectBadge, Mark, number, took } from "../parts/labels.tsx";

/** How far its items or nested steps are, or else which attempt it is at. */
export function progressOf({ status, children, attempts, error }: JobStep, definition?: Step): string {
  if (!children) {
    // The calls of an `until` are no retries, and one that fails only means "not yet".
    if (definition?.until) return attempts.length > 1 ? `${number(attempts.length)} calls` : "";
    if (status === "running" && error) return `attempt ${attempts.length} failed`;
    return attempts.length > 1 ? `${attempts.length} attempts` : "";
  }
  const failed = children.filter(wentWrong).length;
  const done = children.filter((child) => child.status === "succeeded" || child.status === "skipped").length;
  return `${number(done)}/${number(children.length)}${failed > 0 ? `, ${number(failed)} failed` : ""}`;
}

export const jobNodeHeight = (): number => 76;

export function jobNode(definition: Step, step: JobStep) {
  const { kind, use, effect, handler } = definition;
  const content = (
    <>
      <span class="line">
        <Mark status={step.status} />
        <strong>{step.id}</strong>
        {use && <EffectBadge effect={effect} />}
      </span>
      <span class="line muted">
        <span>{use ?? kind}</span>
        {handler}
      </span>
      <span class="line muted">
        <span>{progressOf(step, definition) || step.status}</span>
        {took(step)}
      </span>
    </>
  );
  return { tint: step.status, content };
}
