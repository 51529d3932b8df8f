export { type Behest, type OpenOptions, open } from "./behest.ts";
export { BehestError, type ErrorInfo, type Fault } from "./errors.ts";
export type { Schema } from "./expression/schema.ts";
export type { Fields, Value } from "./expression/value.ts";
export type { Capability, CapabilityDefinition, Effect, Manifest } from "./plan/capability.ts";
export type { Job, JobEvent, JobStep, JobSummary } from "./plan/job.ts";
export type { Plan, PlanDefinition, Step, StepDefinition } from "./plan/plan.ts";
