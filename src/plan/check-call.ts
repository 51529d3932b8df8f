import { hasExpression } from "../expression/template.ts";
import { mismatch } from "../expression/types.ts";
import { type Fields, own } from "../expression/value.ts";
import { describeCall, openAddresses } from "./action.ts";
import { checkArguments, withDefaults } from "./arguments.ts";
import { type Capability, type Effect, gravest } from "./capability.ts";
import { checkPaths } from "./check-slips.ts";
import type { Checking, Scope } from "./checking.ts";
import type { Step } from "./plan.ts";
import { carriesData, type Foresight, preview } from "./preview.ts";

/** A step, with what its templates can read and what is known of the plan's inputs. */
export interface Site {
  step: Step;
  scope: Scope;
  foresight: Foresight;
  /** The steps before it that can be skipped, or fail and let the job go on. */
  mayBeNull: ReadonlySet<string>;
}

/** A call's arguments as far as they are known. */
export interface Foreseen {
  args: Fields;
  /** The ones that hold ‹placeholders›. */
  pending: Set<string>;
}

export function checkWith(
  checking: Checking,
  place: string,
  { inputs }: Capability,
  templates: Fields,
  site: Site,
): Foreseen {
  const args: Fields = {};
  const pending = new Set<string>();
  for (const [name, template] of Object.entries(templates)) {
    const at = `${place}.${name}`;
    const faultsBefore = checking.faults.length;
    const type = hasExpression(template) ? checking.type(at, template, site.scope, site.step) : {};
    const typed = checking.faults.length === faultsBefore;
    const seen = typed ? checking.attempt(at, () => preview(template, site.foresight)) : undefined;
    args[name] = seen?.value ?? null;
    if (seen?.known) continue;
    pending.add(name);
    const problem = seen && mismatch(type, own(inputs, name) ?? {});
    if (problem) checking.fault(at, problem);
  }
  checking.report(place, checkArguments(inputs, args, pending));
  return { args: withDefaults(inputs, args), pending };
}

/** A value that is not known yet is taken to be the worst that it could be. */
function effectOf(capability: Capability, { args, pending }: Foreseen): Effect {
  const raised = Object.entries(capability.inputs).flatMap(([name, { raises }]) => {
    if (typeof raises === "string") return args[name] ? raises : [];
    return pending.has(name) ? Object.values(raises ?? {}) : (own(raises, String(args[name])) ?? []);
  });
  return gravest(capability.effect, ...raised);
}

/** The arguments that a step's output or piped data can end up in. */
export function dataArguments({ step, foresight }: Site, { pending }: Foreseen): Set<string> {
  const itemIsData = step.for_each !== undefined && carriesData(step.for_each, foresight);
  return new Set([...pending].filter((name) => carriesData(step.with?.[name] ?? null, foresight, itemIsData)));
}

/** Fills in a step's effect, real command and reach. Gives its arguments, unless they are at fault. */
export function checkCall(checking: Checking, capability: Capability, site: Site): Foreseen | undefined {
  const { step } = site;
  const place = `steps.${step.id}`;
  if ((step.retry?.attempts ?? 1) > 1 && !capability.idempotent) {
    const advice = "remove `retry`, or mark the capability `idempotent: true` if that is so";
    checking.fault(`${place}.retry`, `${capability.id} is not idempotent, so a retry could do it twice`, advice);
  }
  const faultsBefore = checking.faults.length;
  const foreseen = checkWith(checking, `${place}.with`, capability, step.with ?? {}, site);
  if (checking.faults.length > faultsBefore) return undefined;

  const { args, pending } = foreseen;
  checking.hashes[capability.id] = capability.hash;
  step.effect = effectOf(capability, foreseen);
  if (step.effect === "destructive") checkPaths(checking, capability, site);
  if (capability.hidden) step.hidden = true;
  checking.attempt(`${place}.with`, () => {
    step.action = describeCall(capability, checking.surroundings.conceal?.(args) ?? args, pending);
    const hosts = capability.steps ? [] : openAddresses(capability, args, pending);
    if (hosts.length > 0) step.reaches = { hosts, carries_data: dataArguments(site, foreseen).size > 0 || undefined };
    if (capability.uses_model) step.reaches = { ...step.reaches, model: true };
  });
  return foreseen;
}
