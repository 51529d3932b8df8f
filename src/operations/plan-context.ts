// A stored plan belongs to the folder that it was made in. Whoever shows, runs or continues it from somewhere else gets
// the capabilities of that folder's project, and never those of their own.

import { fileUses } from "../catalog/plan-paths.ts";
import type { Plan } from "../plan/plan.ts";
import type { Context } from "./context.ts";

/** The same caller, with the catalogue of another folder. */
export async function contextInFolder(context: Context, folder: string): Promise<Context> {
  if (folder === context.catalog.options.folder) return context;
  const catalog = context.catalog.with({ folder });
  await catalog.refreshProject();
  return { ...context, catalog };
}

/** The same caller, with the catalogue that a stored plan was checked against, as it is now. */
export async function contextOfPlan(caller: Context, plan: Plan): Promise<Context> {
  let context = await contextInFolder(caller, plan.cwd);
  for (const use of fileUses(plan)) {
    const { withUsedFiles } = await import("./plan-files.ts");
    // A file that has gone or has a fault stays out of the catalogue, and so the plan is stale.
    context = await withUsedFiles(context, [use]).catch(() => context);
  }
  return context;
}
