// The package's public face: `open()` gives the library, which behest.ts makes from the table of operations.
// docs/architecture.md has a map of the folders.

export { type Behest, type OpenOptions, open } from "./behest.ts";
export { BehestError, type ErrorInfo, type Fault } from "./core/errors.ts";
export type { Schema } from "./core/schema.ts";
export type { Fields, Value } from "./core/value.ts";
export type { Capability, CapabilityDefinition, Manifest } from "./plan/capability.ts";
export type { Effect } from "./plan/effect.ts";
export type { Job, JobEvent, JobStep, JobSummary } from "./plan/job.ts";
export type { Plan, PlanDefinition } from "./plan/plan.ts";
export type { Step, StepDefinition } from "./plan/step.ts";
