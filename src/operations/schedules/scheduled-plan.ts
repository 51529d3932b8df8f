// The one exact plan that a schedule approves. It holds the schedule's inputs and its folder.

import { BehestError } from "../../core/errors.ts";
import { suggest } from "../../core/suggest.ts";
import { type Fields, own } from "../../core/value.ts";
import { mismatch } from "../../expression/types.ts";
import { checkPlan } from "../../plan/check.ts";
import { type Inputs, isRequired } from "../../plan/inputs.ts";
import { definitionOf } from "../../plan/plan.ts";
import { Secrets } from "../../secrets/secrets.ts";
import { hasPlan, type StoredPlan } from "../../store/plans.ts";
import { capabilitiesOf, checkAndMask, existingFolder, findPlan } from "../checked-plan.ts";
import type { Context } from "../context.ts";
import { inputsOf } from "../handlers/plans.ts";
import { contextOfPlan } from "../plan-context.ts";
import { planFrom } from "../plan-sources.ts";
import type { SchedulesInputs } from "../table/schedules.ts";

/** A named plan can be given without `workflow.` before it. */
export function planReference({ catalog, home }: Context, reference: string): string {
  const named = `workflow.${reference}`;
  if (catalog.get(reference) || hasPlan(home.db, reference)) return reference;
  // A word that can be no id is taken for a name even if there is no such plan, so that the error speaks of names.
  const canBeOnlyName = /^[\w-]+$/.test(reference) && !/^([0-9a-f]+|last)$/i.test(reference);
  return canBeOnlyName || catalog.get(named) ? named : reference;
}

/** Throws unless the plan has this input, with a value for the first run. */
function checkPreviousInput(name: string, declared: Inputs, values: Fields): void {
  const input = own(declared, name);
  if (!input) {
    throw new BehestError("validation_error", `The plan has no input \`${name}\` to take its previous output.`, {
      suggestion: `Declare it under \`inputs\`; ${suggest(name, Object.keys(declared))}`,
    });
  }
  if (!isRequired(input) || Object.hasOwn(values, name)) return;
  throw new BehestError(
    "validation_error",
    `\`${name}\` needs a value for the first run, which has no previous output.`,
    {
      suggestion: `Make it optional, give it a default, or add --input ${name}=….`,
    },
  );
}

function checkPreviousType({ catalog }: Context, plan: StoredPlan, name: string): void {
  const { type } = checkPlan(definitionOf(plan), { lookup: catalog.get });
  const reason = mismatch(type, plan.inputs[name] ?? {});
  if (reason === undefined) return;
  throw new BehestError("validation_error", `The plan's output does not fit its input \`${name}\`: ${reason}.`, {
    suggestion: "Give that input the type of the plan's `output`.",
  });
}

interface Changes {
  inputs: Fields;
  cwd: string;
  previous: string | undefined;
}

/** The previous output differs from run to run, so like piped data it is judged as if it could be anything. */
function withChanges(context: Context, base: StoredPlan, { inputs, cwd, previous }: Changes): StoredPlan {
  const piped = new Set([...(base.piped ?? []), ...(previous === undefined ? [] : [previous])]);
  const isUnchanged = Object.keys(inputs).length === 0 && cwd === base.cwd && piped.size === (base.piped?.length ?? 0);
  if (isUnchanged) return base;
  const secrets = new Secrets(context.home);
  const plan = secrets.unmask(base);
  const { request, model, doubts } = plan;
  const planner = plan.planner === "direct" ? "author" : plan.planner;
  const parent = hasPlan(context.home.db, base.id) ? base.id : undefined;
  return checkAndMask({ ...context, cwd }, definitionOf(plan), {
    inputs: { ...plan.values, ...inputs },
    piped: [...piped],
    provenance: { planner, request, model, doubts, parent },
    secrets,
  });
}

/** The plan for a new schedule, checked and perhaps not yet stored. */
export async function planToSchedule(context: Context, input: SchedulesInputs["add"]): Promise<StoredPlan> {
  const { inputs = {}, previous } = input;
  const source = typeof input.plan === "string" ? planReference(context, input.plan) : input.plan;
  const stored = typeof source === "string" && !/[./]/.test(source) ? findPlan(context, source) : undefined;
  if (stored?.planner === "rollback") {
    throw new BehestError("invalid_argument", `Plan ${stored.id} undoes one job, so it cannot run again and again.`, {
      suggestion: `Run it once with \`behest execute ${stored.id}\`.`,
    });
  }
  if (stored) capabilitiesOf(await contextOfPlan(context, stored), stored);
  if (previous !== undefined) {
    const declared = typeof source === "string" ? await inputsOf(context, { plan: source }) : source.inputs;
    checkPreviousInput(previous, declared ?? {}, { ...stored?.values, ...inputs });
  }

  // The plan of a capability has only the inputs that are required or given, and null gives one without a value.
  const given = previous === undefined ? inputs : { [previous]: null, ...inputs };
  const base = stored ?? (await planFrom(context, source, { inputs: given }));
  const cwd = existingFolder(context, input.cwd ?? base.cwd);
  const inFolder = await contextOfPlan(context, { ...base, cwd });
  const plan = withChanges(inFolder, base, { inputs: stored ? inputs : {}, cwd, previous });
  if (previous !== undefined) checkPreviousType(inFolder, plan, previous);
  return plan;
}
