import { BehestError } from "../../errors.ts";
import { type Fields, mapValues, parseJson, toJson, type Value } from "../../expression/value.ts";
import type { Capability, Input } from "../../plan/capability.ts";
import type { Plan, PlanDefinition } from "../../plan/plan.ts";
import { fields } from "../../plan/shapes.ts";
import { planLink } from "../access.ts";
import { text } from "../input.ts";
import { type Call, type Route, route } from "../route.ts";

const SCALAR = /^(true|false|-?(0|[1-9]\d*)(\.\d+)?)$/;

/** A form has only text, also for numbers and switches. */
function typed(value: Value, { type }: Input): Value {
  const wantsScalar = type === "integer" || type === "number" || type === "boolean";
  return wantsScalar && typeof value === "string" && SCALAR.test(value) ? parseJson(value) : value;
}

/** Senders add fields as they please, so only those that the plan declares are taken. `body` takes them all. */
function valuesFor({ inputs }: Capability, body: Fields): Fields {
  const offered = Object.entries({ body, ...body }).filter(([name]) => Object.hasOwn(inputs, name));
  return mapValues(Object.fromEntries(offered), (value, name) => typed(value, inputs[name] as Input));
}

function callOf({ id, description, inputs }: Capability): PlanDefinition {
  const given = mapValues(inputs, (_, name) => `\${{ inputs[${toJson(name)}] }}`);
  return { description, inputs, steps: [{ id: "hook", use: id, with: given }] };
}

/** The sender learns that the job began, or waits, and nothing of what it does. */
async function deliver({ behest, caller, runs, url, reply }: Call, name: string, body: Fields) {
  if (name !== caller.actor.name)
    throw new BehestError("denied", "This token is another webhook's.", {
      suggestion: `Post to /api/hooks/${caller.actor.name}.`,
    });
  const capability = await behest.inspect(caller.plan as string);
  const inputs = valuesFor(capability, body);
  const { plan } = await behest.plan(callOf(capability), { inputs, piped: Object.keys(inputs) });
  reply.status = 202;
  try {
    const { job } = await runs.start(behest, (observer) => behest.execute(plan.id, observer), { wait: 0 });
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

export const hookRoutes: Route[] = [
  route({
    name: "hooks.deliver",
    at: "POST /api/hooks/:name",
    role: "webhook",
    summary: "Start a webhook's named plan, with the request's body as its inputs",
    input: { name: text, body: fields.default({}) },
    adapt: (body) => ({ body }),
    handle: (call, { name, body }) => deliver(call, name, body),
  }),
];
