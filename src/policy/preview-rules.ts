// Which calls of a previewed job may be made before a person has seen them.

import { isAbsolute, sep } from "node:path";
import type { Fields } from "../core/value.ts";
import type { Home } from "../home/home.ts";
import { expandPath, expandTilde, isInside, realPath } from "../home/paths.ts";
import type { Actor } from "../plan/actor.ts";
import { withDefaults } from "../plan/arguments.ts";
import { type Capability, namespaceOf } from "../plan/capability.ts";
import { type Effect, gravest } from "../plan/effect.ts";
import { withFormat } from "../plan/formatted-arguments.ts";
import type { Plan } from "../plan/plan.ts";
import type { PreviewMode } from "../plan/preview.ts";
import type { PlanStep, Step } from "../plan/step.ts";
import type { Guard } from "./guard.ts";
import { knownCalls, type PendingJob } from "./known-calls.ts";
import { whyScriptAsks } from "./scripts.ts";
import { judgeByRules } from "./verdict.ts";

/** The bundled reads that look at nothing but their arguments, the paths among those, the working folder and the repository. */
const LOCAL_NAMESPACES = ["fs", "text", "data", "git", "tasks", "script"];

interface JobContext {
  home: Home;
  actor: Actor;
  cwd: string;
  guard: Guard;
}

export interface ReadyCall {
  /** The path of its step, without the indexes of items. */
  step: string;
  capability: Capability;
  args(): Fields;
}

function isLocalRead(capability: Capability, args: Fields, cwd: string): boolean {
  if (capability.origin.layer !== "bundled" || !LOCAL_NAMESPACES.includes(namespaceOf(capability.id))) return false;
  const folder = realPath(cwd);
  // For `link/..`, behest drops both parts, while a program follows the link first.
  const readings = (path: string) => [expandPath(path, cwd), isAbsolute(path) ? path : cwd + sep + path];
  const paths = withFormat(capability.inputs, withDefaults(capability.inputs, args), "path").map(expandTilde);
  return paths.flatMap(readings).every((path) => isInside(folder, realPath(path)));
}

/** Whether each read of a job is a bundled one inside its folder, as far as can be told before it starts. */
export function readsOnlyLocally(job: PendingJob, cwd: string): boolean {
  for (const { capability, args } of knownCalls(job, { eachItem: true })) {
    if (capability.effect === "read" && !capability.steps && !isLocalRead(capability, args, cwd)) return false;
  }
  return true;
}

/** A named plan's own share of its effect. It is more than a read only if it is declared graver than its steps. */
const ownEffect = ({ effect, nested }: PlanStep): Effect =>
  nested.steps.some((inner) => inner.effect === effect) ? "read" : effect;

export class PreviewRules {
  readonly #job: JobContext;
  readonly #plan: Plan;
  /** For each step, by its path: its effect, and whether the rules ask about it or about a plan around it. */
  readonly #steps = new Map<string, { effect: Effect; isAsked: boolean }>();

  constructor(job: JobContext, plan: Plan) {
    this.#job = job;
    this.#plan = plan;
    this.#judgeSteps(plan.steps, []);
  }

  effectOf(step: string): Effect {
    return this.#steps.get(step)?.effect ?? "unknown";
  }

  /** Whether a call may be made though nobody has approved the job. */
  mayRunEarly(call: ReadyCall, mode: PreviewMode): boolean {
    if (this.effectOf(call.step) !== "read" || this.#steps.get(call.step)?.isAsked) return false;
    if (mode === "local_reads" && !isLocalRead(call.capability, call.args(), this.#job.cwd)) return false;
    return !this.#asks(call);
  }

  /** Whether an approved job waits again before a call that its preview could not show. */
  mustBeShown(call: ReadyCall): boolean {
    // A script's changes are shown only by its run, whatever effect the settings give it.
    const isDestructive = this.effectOf(call.step) === "destructive" || call.capability.builtin === "script.change";
    return isDestructive || this.#asks(call);
  }

  /** What a person must be told before approving this call of a script, if anything. */
  questionOnScript(capability: Capability): string | undefined {
    return whyScriptAsks(this.#job.home, capability, this.#job.cwd);
  }

  /** An agent can read its job's preview, so a diff must not show it a file that the rules keep it from reading. */
  mayShowContent(): boolean {
    const read: Step = { kind: "call", id: "read", use: "fs.read", effect: "read", needs: [] };
    return !this.#job.actor.agent || this.#allows(read);
  }

  #asks(call: ReadyCall): boolean {
    return this.questionOnScript(call.capability) !== undefined || this.#asksForCredentials(call);
  }

  #asksForCredentials({ capability, args }: ReadyCall): boolean {
    const { guard } = this.#job;
    if (!guard.needsConsent) return false;
    const given = withDefaults(capability.inputs, args());
    try {
      return guard.credentialQuestions(capability, given).length > 0;
    } catch {
      // The guard will stop this call whatever anyone approves.
      return false;
    }
  }

  #allows(step: Step): boolean {
    return judgeByRules(this.#job, { steps: [step], actor: this.#plan.actor }).action === "allow";
  }

  #judgeSteps(steps: Step[], around: PlanStep[]): void {
    for (const step of steps) {
      const path = [...around, step].map(({ id }) => id).join("/");
      const effect = gravest(step.effect, ...around.map(ownEffect));
      // The step is judged alone, inside the plans that it is nested in.
      const wrap = (inner: Step, outer: PlanStep): Step => ({
        ...outer,
        effect,
        nested: { inputs: {}, steps: [inner] },
      });
      const isAsked = step.kind === "call" && effect === "read" && !this.#allows(around.reduceRight(wrap, step));
      this.#steps.set(path, { effect, isAsked });
      if (step.kind === "plan") this.#judgeSteps(step.nested.steps, [...around, step]);
    }
  }
}
