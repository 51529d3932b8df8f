import { coerceFields } from "../../core/coerce.ts";
import { BehestError } from "../../core/errors.ts";
import { type Fields, mapValues, toJson } from "../../core/value.ts";
import { requireCapability } from "../../operations/find-capability.ts";
import type { Capability } from "../../plan/capability.ts";
import type { Plan, PlanDefinition } from "../../plan/plan.ts";
import { planLink } from "../public-error.ts";
import type { Route, RouteCall } from "../route.ts";

/** Senders add fields as they please, so only those that the plan declares are taken. `body` takes them all. */
function valuesFor({ inputs }: Capability, body: Fields): Fields {
  const offered = Object.entries({ body, ...body }).filter(([name]) => Object.hasOwn(inputs, name));
  // A form has only text, also for numbers and switches.
  return coerceFields(Object.fromEntries(offered), inputs);
}

function callOf({ id, description, inputs }: Capability): PlanDefinition {
  const given = mapValues(inputs, (_, name) => `\${{ inputs[${toJson(name)}] }}`);
  return { description, inputs, steps: [{ id: "hook", use: id, with: given }] };
}

/** The sender learns that the job began, or waits, and nothing of what it does. */
async function deliver(call: RouteCall, name: string, body: Fields) {
  const { caller, runningJobs, url, reply } = call;
  if (name !== caller.actor.name)
    throw new BehestError("denied", "This token is another webhook's.", {
      suggestion: `Post to /api/hooks/${caller.actor.name}.`,
    });
  // The token can call no operation. On its behalf, the server plans and runs its one named plan as an agent would.
  const behest = call.behest.as({ role: "agent" });
  await behest.context.catalog.refresh();
  const capability = requireCapability(behest.context.catalog, caller.plan as string);
  const inputs = valuesFor(capability, body);
  const { plan } = await behest.plan(callOf(capability), { inputs, piped: Object.keys(inputs) });
  reply.status = 202;
  try {
    const { job } = await runningJobs.start(behest, (observer) => behest.execute(plan.id, observer), { wait: 0 });
    reply.job_id = job.id;
    return { status: "started", job_id: job.id };
  } catch (error) {
    if (!(error instanceof BehestError) || error.data === undefined) throw error;
    if (error.type !== "approval_required")
      throw new BehestError(error.type, error.message, { suggestion: error.suggestion });
    const { id } = (error.data as { plan: Plan }).plan;
    return { status: "waiting", plan_id: id, link: planLink(url, id) };
  }
}

export const webhookRoute: Route = {
  name: "hooks.deliver",
  at: "POST /api/hooks/:name",
  role: "webhook",
  summary: "Start a webhook's named plan, with the request's body as its inputs",
  inputs: { name: { type: "string" }, body: { type: "object", default: {} } },
  adapt: (body) => ({ body }),
  handle: (call, { name, body }) => deliver(call, name as string, body as Fields),
};
