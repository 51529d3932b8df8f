import type { Judged, Named, Origin, WorkerInfo, WorkerOptions } from "../engine/temporal/contract.ts";
import { withTemporal } from "../engine/temporal/packages.ts";
import { BehestError } from "../errors.ts";
import { expandPath } from "../home/files.ts";
import { type Capability, gravest, NAME } from "../plan/capability.ts";
import type { Plan, Step } from "../plan/plan.ts";
import { type Context, requirePerson } from "./context.ts";
import { folderFor, verdictOf } from "./gate.ts";
import { concurrencyOf } from "./launching.ts";

/** How long a change to the catalogue or the policy may go unseen. */
const REFRESH_MS = 1000;

/** Runs the steps of Temporal jobs, under this home's catalogue, policy and secrets, until the signal is aborted. */
export async function run(context: Context, options: WorkerOptions = {}): Promise<WorkerInfo> {
  requirePerson(context, "start a worker");
  const { home, catalog } = context;
  const labels = [...new Set(options.labels ?? home.config.temporal?.labels ?? [])];
  const malformed = labels.find((label) => !NAME.test(label));
  if (malformed !== undefined) {
    throw new BehestError("invalid_argument", `No step can ask for the label "${malformed}".`, {
      suggestion: "Use letters, digits, _ and -, and give each label its own --label.",
    });
  }
  const cwd = options.cwd && folderFor(context, { cwd: expandPath(options.cwd, context.cwd) } as Plan, undefined);
  const concurrency = concurrencyOf(context, options);
  let refresh = { at: Date.now(), done: Promise.resolve() };
  const { work } = await withTemporal(() => import("../engine/temporal/worker.ts"));
  return work(home, {
    ...options,
    labels,
    concurrency,
    cwd,
    async admit(named, origin, steps) {
      if (Date.now() - refresh.at > REFRESH_MS) refresh = { at: Date.now(), done: catalog.refresh() };
      await refresh.done;
      refuseDenied(context, origin, steps);
      return ownCapability(context, named);
    },
  });
}

function ownCapability({ catalog }: Context, { id, hash }: Named): Capability {
  const capability = catalog.get(id);
  if (capability?.hash !== hash) {
    throw new BehestError("config_error", capability ? `Its ${id} differs from the plan's.` : `It has no ${id}.`, {
      suggestion: `Give a worker the same ${id} as the client has, for example with \`behest sync\`.`,
    });
  }
  if (capability.steps || catalog.isAvailable(capability)) return capability;
  throw new BehestError("config_error", `It lacks ${capability.requires?.program}, which ${id} needs.`, {
    suggestion: "Install it there, or send the step to other workers with `runs_on`.",
  });
}

/** The job was approved before it was submitted, so only a denial counts here. */
function refuseDenied(context: Context, { actor }: Origin, lineage: Judged[]): void {
  const steps = lineage.reduceRight((inner: Step[], step): Step[] => {
    const effect = gravest(step.effect, context.catalog.get(step.use as string)?.effect ?? "read");
    return [
      { ...step, effect, id: "", needs: [], nested: inner.length > 0 ? { inputs: {}, steps: inner } : undefined },
    ];
  }, []);
  const { action, reasons } = verdictOf(context, { steps, actor } as Plan);
  if (action !== "deny") return;
  throw new BehestError("denied", `Nothing ran: ${reasons.join("; ")}.`, {
    suggestion: "Only a change to the worker's `policy.rules` allows it.",
  });
}
