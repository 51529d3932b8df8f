import { type Fault, toBehestError } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import type { Schema } from "../core/schema.ts";
import { didYouMean } from "../core/suggest.ts";
import type { Fields, Value } from "../core/value.ts";
import { typeOf } from "../expression/types.ts";
import type { Capability, Lookup } from "./capability.ts";
import type { KnownInputs } from "./known-inputs.ts";
import type { Handler, Step } from "./step.ts";

export interface CheckEnvironment {
  lookup: Lookup;
  /** The ids to suggest from, for one that does not exist. Those that are switched off are among them. */
  ids?: () => string[];
  /** Hides secrets in the arguments that are shown, before quoting changes them past finding. */
  mask?: (args: Fields) => Fields;
  /** What one of the plan's own calls gives, where more is known of that than its capability is trusted to say. */
  outputOf?: (capability: Capability, context: StepContext) => Schema | undefined;
}

/** The types of the names that a template can read. */
export type TypeScope = Record<string, Schema>;

/** What one check has found so far, in a plan and in the plans nested in it. */
export class CheckState {
  readonly faults: Fault[] = [];
  readonly hashes: Record<string, string> = {};
  /** The named plans that the check is inside at the moment. */
  readonly within: string[] = [];
  stepsLeft: number = LIMITS.steps;
  /** The handlers of the plan that is being checked, by their ids. */
  handlers = new Map<string, Handler>();
  /** Inside a plan that can roll itself back: the written `undo` calls that have been checked so far. */
  undoCalls: Step[] | undefined;

  constructor(readonly environment: CheckEnvironment) {}

  fault(place: string, message: string, suggestion?: string): void {
    // A handler is checked as one of the steps, but its author wrote it in another list.
    const written = place.replace(/^steps(?=\.([\w-]+))/, (steps, id) => this.handlers.get(id) ?? steps);
    this.faults.push({ place: [...this.within, written].join(" › "), message, suggestion });
  }

  report(prefix: string, faults: Fault[]): void {
    for (const { place, message, suggestion } of faults) {
      this.fault([prefix, place].filter(Boolean).join("."), message, suggestion);
    }
  }

  /** Gives the result of `work`, or records what it throws as a fault. */
  attempt<T>(place: string, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      const { message, suggestion } = toBehestError(error, "validation_error");
      this.fault(place, message, suggestion || undefined);
      return undefined;
    }
  }

  find(place: string, id: string): Capability | undefined {
    const { lookup, ids } = this.environment;
    const capability = lookup(id);
    if (capability) return capability;
    // A plan file's id is its absolute path.
    if (id.startsWith("/"))
      return void this.fault(place, `there is no plan in ${id}`, "check the path, and that file's own faults");
    // A suggestion reads the whole catalogue, so a plan with thousands of faults gets only the first few.
    const known = this.faults.length < 20 ? (ids?.() ?? []) : [];
    if (known.includes(id)) return void this.fault(place, `${id} is switched off`, "see `disabled` in config.yaml");
    const nearest = didYouMean(id, known);
    const advice = /\.ya?ml$/.test(id) ? `for a file, write ./${id}` : nearest;
    // An id has a dot and no spaces, so anything else is most likely a command line.
    const forProgram = /^\S+\.\S+$/.test(id) ? "" : ", or start a program with sys.run";
    this.fault(place, `there is no capability \`${id}\``, advice ?? `find one with \`behest search\`${forProgram}`);
    return undefined;
  }

  /** Types a template, and notes on its owner the optional fields that it reads. */
  type(place: string, template: Value, scope: TypeScope, owner: { optional?: string[] }): Schema {
    const { type, faults, optional } = typeOf(template, scope);
    this.report(place, faults);
    if (optional.length > 0) owner.optional = [...new Set([...(owner.optional ?? []), ...optional])];
    return type;
  }
}

/** A step, with what its templates can read and what is known of the plan's inputs. */
export interface StepContext {
  step: Step;
  scope: TypeScope;
  knownInputs: KnownInputs;
  /** The steps before it that can be skipped, or fail and let the job go on. */
  mayBeNull: ReadonlySet<string>;
}
