import type { Shown } from "../api/plans.ts";
import type { Behest } from "../behest.ts";
import { withoutCredentials } from "../catalog/sources/team/credentials.ts";
import { Secrets } from "../drivers/secrets.ts";
import { BehestError, toBehestError } from "../errors.ts";
import type { Home } from "../home/home.ts";
import { namespaceOf } from "../plan/capability.ts";
import type { Plan } from "../plan/plan.ts";
import { Refusal } from "./refusal.ts";

// What the HTTP API and MCP both keep from their callers.

/** An agent reads only its own plans. With `handed`, also a person's that it has been given the whole id of. */
export async function readablePlan(behest: Behest, reference: string, { handed = false } = {}): Promise<Shown> {
  if (!behest.context.actor.agent) return behest.plans.show(reference);
  const shown = await behest.plans.show(reference).catch((error: BehestError) => {
    if (error.type !== "invalid_argument" && error.type !== "resource_not_found") throw error;
  });
  const author = shown?.plan.actor;
  if (shown && author?.agent && author.name === behest.context.actor.name) return shown;
  // The answer to a prefix says nothing of others' plans, or their ids could be found a digit at a time.
  if (shown?.plan.id !== reference)
    throw new BehestError("resource_not_found", `You have no plan ${reference}.`, { suggestion: "Give its whole id." });
  if (handed && !author?.agent) return shown;
  throw new BehestError("denied", `Plan ${reference} is someone else's.`, {
    suggestion: "An agent can use only its own plans.",
  });
}

/** A capability's id or a stored plan's, and never a file's name: no request makes the server read a plan file. */
export async function runnable(behest: Behest, reference: string): Promise<string> {
  if (reference.includes(".")) return (await behest.inspect(reference)).id;
  return (await readablePlan(behest, reference, { handed: true })).plan.id;
}

export const scrubbed = <T>({ context }: Behest, value: T, namespace: string): T =>
  withoutCredentials(value, namespace, new Secrets(context.home));

export const inspection = async (behest: Behest, id: string) =>
  scrubbed(behest, await behest.inspect(id), namespaceOf(id));

export const planLink = (url: string, id: string): string => `${url}/dashboard/#/plans/${id}`;

function redactor(home: Home): (text: string) => string {
  try {
    const secrets = new Secrets(home);
    return (text) => secrets.redact(text);
  } catch {
    // The settings are malformed, so nothing has run that could have met a secret.
    return (text) => text;
  }
}

/** Any error as a caller may see it: without secrets, and with the link to a plan that waits. */
export function publicError({ context }: Behest, thrown: unknown, url: string, next?: string): BehestError {
  if (thrown instanceof Refusal) return thrown;
  const { type, message, suggestion, retryable, data, cause } = toBehestError(thrown);
  if (type === "internal_error") context.home.notify(cause instanceof Error ? String(cause.stack) : message);
  const redact = redactor(context.home);
  const plan = type === "approval_required" ? (data as { plan?: Plan } | undefined)?.plan : undefined;
  if (!plan) return new BehestError(type, redact(message), { suggestion: redact(suggestion), retryable, data });
  const link = planLink(url, plan.id);
  const advice = context.actor.agent
    ? `A person must approve it at ${link} or with \`behest plans approve ${plan.id}\`. Then ${next ?? `execute ${plan.id}`}.`
    : `Review it at ${link}, or send the same request with "yes": true.`;
  return new BehestError(type, redact(message), { suggestion: advice, data: { ...(data as object), link } });
}
