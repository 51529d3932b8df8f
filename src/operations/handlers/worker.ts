import { isAbsolute } from "node:path";
import { BehestError } from "../../core/errors.ts";
import { type Capability, NAME } from "../../plan/capability.ts";
import { authorizeOnWorker } from "../../policy/gate.ts";
import type { CapabilityVersion, WorkerInfo, WorkerOptions } from "../../temporal/contract.ts";
import { withTemporal } from "../../temporal/packages.ts";
import { existingFolder } from "../checked-plan.ts";
import type { Context } from "../context.ts";
import { concurrencyOf } from "../launch.ts";
import { contextInFolder } from "../plan-context.ts";
import type { WorkerInputs } from "../table/worker.ts";

/** How long a change to the catalogue or the policy may go unseen. */
const REFRESH_MS = 1000;

/** Runs the steps of Temporal jobs, under this home's catalogue, policy and secrets, until the signal is aborted. */
export async function run(
  context: Context,
  options: WorkerInputs["run"] & Pick<WorkerOptions, "signal" | "onReady">,
): Promise<WorkerInfo> {
  const { home, catalog } = context;
  const labels = [...new Set(options.labels ?? home.config.temporal?.labels ?? [])];
  const malformed = labels.find((label) => !NAME.test(label));
  if (malformed !== undefined) {
    throw new BehestError("invalid_argument", `No step can ask for the label "${malformed}".`, {
      suggestion: "Use letters, digits, _ and -, and give each label its own --label.",
    });
  }
  const cwd = options.cwd && existingFolder(context, options.cwd);
  const concurrency = concurrencyOf(context, options);
  let refresh = { at: Date.now(), done: Promise.resolve() };
  const { runWorker } = await withTemporal(() => import("../../temporal/worker.ts"));
  return runWorker(home, {
    ...options,
    labels,
    concurrency,
    cwd,
    async admit(named, origin, steps) {
      if (Date.now() - refresh.at > REFRESH_MS) refresh = { at: Date.now(), done: catalog.refresh() };
      await refresh.done;
      const inFolder = await contextInFolder(context, cwd ?? origin.cwd);
      const { withUsedFiles } = await import("../plan-files.ts");
      const files = isAbsolute(named.id) ? [{ file: named.id, path: [] }] : [];
      const worker = await withUsedFiles(inFolder, files).catch(() => inFolder);
      authorizeOnWorker(worker, origin.actor, steps);
      return ownCapability(worker, named);
    },
  });
}

function ownCapability({ catalog }: Context, { id, hash }: CapabilityVersion): Capability {
  const capability = catalog.get(id);
  if (capability?.hash !== hash) {
    throw new BehestError("config_error", capability ? `Its ${id} differs from the plan's.` : `It has no ${id}.`, {
      suggestion:
        catalog.trustAdvice ?? `Give a worker the same ${id} as the client has, for example with \`behest sync\`.`,
    });
  }
  if (capability.steps || catalog.isAvailable(capability)) return capability;
  throw new BehestError("config_error", `It lacks ${capability.requires?.program}, which ${id} needs.`, {
    suggestion: "Install it there, or send the step to other workers with `runs_on`.",
  });
}
