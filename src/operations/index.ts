// Everything that behest can be asked to do, in one table. The library's methods, the HTTP routes with their OpenAPI
// document, and the plain commands are all made from it.
//
// To add an operation, declare its inputs, role and routes in table/GROUP.ts, and export a handler of the same name from
// handlers/GROUP.ts. For a command, add one line to its group in cli/commands/.

import { withHandlers } from "./operation.ts";
import { catalogOperations } from "./table/catalog.ts";
import { discoveryOperations } from "./table/discovery.ts";
import { executorOperations } from "./table/executor.ts";
import { jobsOperations } from "./table/jobs.ts";
import { manifestsOperations } from "./table/manifests.ts";
import { mcpOperations } from "./table/mcp.ts";
import { openapiOperations } from "./table/openapi.ts";
import { plannerOperations } from "./table/planner.ts";
import { plansOperations } from "./table/plans.ts";
import { pluginsOperations } from "./table/plugins.ts";
import { projectOperations } from "./table/project.ts";
import { repairsOperations } from "./table/repairs.ts";
import { schedulesOperations } from "./table/schedules.ts";
import { settingsOperations } from "./table/settings.ts";
import { skillsOperations } from "./table/skills.ts";
import { sourcesOperations } from "./table/sources.ts";
import { teamOperations } from "./table/team.ts";
import { tokensOperations } from "./table/tokens.ts";
import { undoOperations } from "./table/undo.ts";
import { workerOperations } from "./table/worker.ts";

export const OPERATIONS = {
  catalog: withHandlers(catalogOperations, () => import("./handlers/catalog.ts")),
  manifests: withHandlers(manifestsOperations, () => import("./handlers/manifests.ts")),
  planner: withHandlers(plannerOperations, () => import("./handlers/planner.ts")),
  plans: withHandlers(plansOperations, () => import("./handlers/plans.ts")),
  executor: withHandlers(executorOperations, () => import("./handlers/executor.ts")),
  jobs: withHandlers(jobsOperations, () => import("./handlers/jobs.ts")),
  undo: withHandlers(undoOperations, () => import("./handlers/undo.ts")),
  project: withHandlers(projectOperations, () => import("./handlers/project.ts")),
  schedules: withHandlers(schedulesOperations, () => import("./handlers/schedules.ts")),
  sources: withHandlers(sourcesOperations, () => import("./handlers/sources.ts")),
  openapi: withHandlers(openapiOperations, () => import("./handlers/openapi.ts")),
  mcp: withHandlers(mcpOperations, () => import("./handlers/mcp.ts")),
  discovery: withHandlers(discoveryOperations, () => import("./handlers/discovery.ts")),
  skills: withHandlers(skillsOperations, () => import("./handlers/skills.ts")),
  plugins: withHandlers(pluginsOperations, () => import("./handlers/plugins.ts")),
  repairs: withHandlers(repairsOperations, () => import("./handlers/repairs.ts")),
  settings: withHandlers(settingsOperations, () => import("./handlers/settings.ts")),
  tokens: withHandlers(tokensOperations, () => import("./handlers/tokens.ts")),
  team: withHandlers(teamOperations, () => import("./handlers/team.ts")),
  worker: withHandlers(workerOperations, () => import("./handlers/worker.ts")),
};
