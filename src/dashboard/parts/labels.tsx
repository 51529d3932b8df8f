import { safeText, showDuration } from "../../core/text.ts";
import type { Actor } from "../../plan/actor.ts";
import type { Effect } from "../../plan/effect.ts";
import type { JobStatus, StepStatus } from "../../plan/job.ts";
import { Icon } from "./icon.tsx";

export const number = (count: number): string => count.toLocaleString("en");

export const EffectBadge = ({ effect, count }: { effect: Effect; count?: number }) => (
  <span class={`badge is-${effect}`}>{count === undefined ? effect : `${number(count)} ${effect}`}</span>
);

export const Status = ({ status }: { status: JobStatus | StepStatus }) => (
  <span class={`status is-${status}`}>
    <Icon name={status} />
    {status}
  </span>
);

/** Shows a status as an icon alone. */
export const Mark = ({ status }: { status: JobStatus | StepStatus }) => (
  <span class="mark" role="img" aria-label={status} title={status}>
    <Icon name={status} />
  </span>
);

export const Who = ({ actor: { name, agent, surface } }: { actor: Actor }) => (
  <>
    {safeText(name)}{" "}
    <span class="hint">
      {agent && "agent "}via {surface}
    </span>
  </>
);

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

const relative = new Intl.RelativeTimeFormat("en");
const absolute = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

export function Time({ at, exact }: { at: string; exact?: boolean }) {
  const age = Date.now() - Date.parse(at);
  const unit = UNITS.find(([, size]) => Math.abs(age) >= size);
  const whole = absolute.format(new Date(at));
  // The server's clock may be a little ahead of the browser's.
  const soon = age < -5000 ? "within a minute" : "just now";
  const ago = unit ? relative.format(-Math.trunc(age / unit[1]), unit[0]) : soon;
  return (
    <time dateTime={at} title={whole}>
      {exact ? whole : ago}
    </time>
  );
}

export interface Timed {
  status: JobStatus | StepStatus;
  started_at?: string;
  duration_ms?: number;
}

/** How long it took, or has taken so far. */
export function spanOf({ status, started_at, duration_ms }: Timed): number | undefined {
  if (status !== "running" || !started_at) return duration_ms;
  return Math.max(0, Date.now() - Date.parse(started_at));
}

export function took(timed: Timed): string {
  const span = spanOf(timed);
  return span === undefined ? "" : showDuration(span);
}

/** Shows untrusted text, and highlights each ‹placeholder› for a value that is known only at run time. */
export const Marked = ({ text }: { text: string }) => (
  <>
    {safeText(text)
      .split(/(‹[^‹›]*›)/)
      .map((part, at) => (at % 2 === 1 ? <var key={at}>{part}</var> : part))}
  </>
);

/** Shows a command. It wraps and is never clipped, so that a reviewer sees all of it. */
export const Command = ({ text }: { text: string }) => (
  <pre class="command">
    <Marked text={text} />
  </pre>
);

/** Shows one of behest's messages, with the parts in backticks formatted as code. */
export const Prose = ({ text }: { text: string }) => (
  <>
    {safeText(text)
      .split(/`([^`\n]+)`/)
      .map((part, at) => (at % 2 === 1 ? <code key={at}>{part}</code> : part))}
  </>
);
