// Keeps the credentials that a plan is given out of the stored plan.

import { type Fields, mapValues, textsIn } from "../core/value.ts";
import { withDefaults } from "../plan/arguments.ts";
import type { Capability } from "../plan/capability.ts";
import { passwordsIn, takesPassword } from "../plan/passwords.ts";
import type { Program, Step } from "../plan/step.ts";
import { knownCalls } from "../policy/known-calls.ts";
import { credentialsInData, type Found } from "../secrets/find.ts";
import { withShortMarks } from "../secrets/marks.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { urlPasswordsIn } from "../secrets/url-login.ts";

export interface PlanContents {
  program: Program;
  capabilities: Record<string, Capability | undefined>;
  values: Fields;
  /** The names of the values that were piped in. */
  piped?: string[];
  request?: string;
}

/** Whoever writes a plan chooses what counts as its credentials, so these, which the policy judges, are never masked. */
const JUDGED_FIELDS = new Set([
  "id",
  "use",
  "kind",
  "effect",
  "needs",
  "written_needs",
  "after",
  "on_error",
  "hidden",
  "handler",
  "skipped_with",
]);

function* passwordsOf({ program, capabilities, values }: PlanContents): Generator<Found> {
  const inputs = withDefaults(program.inputs, values);
  yield* passwordsIn(program.inputs, inputs);
  if (!Object.values(capabilities).some((capability) => capability && takesPassword(capability.inputs))) return;
  const job = { program, capabilities, inputs, now: Date.now() };
  for (const { capability, args } of knownCalls(job, { eachItem: true })) yield* passwordsIn(capability.inputs, args);
}

/** Has `secrets` mask a plan's passwords, and the credentials in its request, its arguments and its piped data. */
export function learnCredentials(secrets: Secrets, contents: PlanContents): void {
  const { program, values, piped = [], request } = contents;
  secrets.learn(passwordsOf(contents), "password");
  for (const text of piped.flatMap((name) => [...textsIn(values[name])])) {
    if (!text.includes("://")) continue;
    const passwords = urlPasswordsIn(text).map((password): Found => ["password", password]);
    secrets.learn(passwords, "data");
  }
  const written = program.steps.map((step) => [step.with ?? null, step.value ?? null, step.for_each ?? null]);
  secrets.learn(credentialsInData([request ?? null, withDefaults(program.inputs, values), written]), "data");
}

/** `forActions` masks the commands that a reviewer is shown. */
export function maskProgram(program: Program, secrets: Secrets, forActions: Secrets): Program {
  const maskField = (step: Step, value: unknown, name: string): unknown => {
    if (JUDGED_FIELDS.has(name) || value === undefined) return value;
    if (name === "nested") return maskProgram(step.nested as Program, secrets, forActions);
    if (name === "action" || name === "summary") return withShortMarks(forActions.mask(value as string));
    if (name === "reaches") return mapValues(value as Fields, (part) => forActions.mask(part));
    return secrets.mask(value);
  };
  const maskStep = (step: Step) =>
    mapValues<unknown, unknown>({ ...step }, (value, name) => maskField(step, value, name));
  const { inputs, steps, ...rest } = program;
  // An input's default is masked under the input's name, since a short credential is known only by that.
  const maskedInputs = mapValues(inputs, ({ default: fallback, ...schema }, name) => ({
    ...forActions.mask(schema),
    ...(fallback !== undefined && { default: secrets.mask({ [name]: fallback })[name] }),
  }));
  return {
    ...mapValues(rest, (value) => secrets.mask(value)),
    inputs: maskedInputs,
    steps: steps.map(maskStep) as unknown as Step[],
  };
}
