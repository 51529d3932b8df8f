import type { Behest } from "../behest.ts";
import { BehestError, toBehestError } from "../core/errors.ts";
import type { Home } from "../home/home.ts";
import type { JobSummary } from "../plan/job.ts";
import type { Plan } from "../plan/plan.ts";
import { Secrets } from "../secrets/secrets.ts";
import { Refusal } from "./refusal.ts";

export const planLink = (url: string, id: string): string => `${url}/dashboard/#/plans/${id}`;
export const jobLink = (url: string, id: string): string => `${url}/dashboard/#/jobs/${id}`;

function redactor(home: Home): (text: string) => string {
  try {
    const secrets = new Secrets(home);
    return (text) => secrets.redact(text);
  } catch {
    // The settings are malformed, so nothing has run that could have met a secret.
    return (text) => text;
  }
}

/** Any error as a caller may see it: without secrets, and with the link to a plan or a job that waits. */
export function publicError({ context }: Behest, thrown: unknown, url: string, next?: string): BehestError {
  if (thrown instanceof Refusal) return thrown;
  const { type, message, suggestion, retryable, data, cause } = toBehestError(thrown);
  if (type === "internal_error") context.home.notify(cause instanceof Error ? String(cause.stack) : message);
  const redact = redactor(context.home);
  const { plan, job, schedule } = ((type === "approval_required" && data) || {}) as {
    plan?: Plan;
    job?: JobSummary;
    schedule?: object;
  };
  if (job?.status === "waiting") {
    const link = jobLink(url, job.id);
    const advice = context.actor.agent
      ? `A person must approve it at ${link} or with \`behest jobs approve ${job.id}\`. The job then goes on by itself.`
      : `Review it at ${link}, or approve it with POST /api/jobs/${job.id}/approve.`;
    return new BehestError(type, redact(message), { suggestion: advice, data: { ...(data as object), link } });
  }
  // A plan that is meant for a schedule waits for no approval, and its own advice is the right one.
  if (!plan || schedule)
    return new BehestError(type, redact(message), { suggestion: redact(suggestion), retryable, data });
  const link = planLink(url, plan.id);
  const advice = context.actor.agent
    ? `A person must approve it at ${link} or with \`behest plans approve ${plan.id}\`. Then ${next ?? `execute ${plan.id}`}.`
    : `Review it at ${link}, or send the same request with "yes": true.`;
  return new BehestError(type, redact(message), { suggestion: advice, data: { ...(data as object), link } });
}
