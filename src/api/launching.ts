import { checkEngine, type Launch, type Observer, type Started, start } from "../engine/launch.ts";
import { BehestError } from "../errors.ts";
import type { Fields } from "../expression/value.ts";
import type { Plan } from "../plan/plan.ts";
import { newId, rememberLast } from "../store/ids.ts";
import type { Context } from "./context.ts";
import { admit } from "./gate.ts";

const DEFAULT_CONCURRENCY = 8;

export interface ExecuteOptions extends Observer {
  inputs?: Fields;
  /** Approves the plan. An agent cannot. */
  yes?: boolean;
  /** Where it runs, in place of the plan's own folder. */
  cwd?: string;
  /** How many steps run at once. */
  concurrency?: number;
  engine?: string;
  /** Runs the job in a process of its own, and gives it as it stands once it has begun. */
  detach?: boolean;
}

export function concurrencyOf({ home }: Context, options: { concurrency?: number }): number {
  const concurrency = options.concurrency ?? home.config.concurrency ?? DEFAULT_CONCURRENCY;
  if (Number.isInteger(concurrency) && concurrency >= 1) return concurrency;
  throw new BehestError("invalid_argument", `The concurrency must be a whole number from 1 up, not ${concurrency}.`, {
    suggestion: "Try --concurrency 8.",
  });
}

/** Takes a plan through the gate. The options are checked first, as the gate may use up an approval. */
export function clear(context: Context, plan: Plan, options: ExecuteOptions): Launch {
  const { inputs, yes, cwd, engine = "local" } = options;
  const concurrency = concurrencyOf(context, options);
  checkEngine(engine);
  return {
    ...admit(context, plan, { inputs, yes, cwd }),
    id: newId(),
    root: context.root,
    actor: context.actor,
    concurrency,
    engine,
  };
}

export async function launch(context: Context, plan: Plan, options: ExecuteOptions): Promise<Started> {
  const { home, actor, cwd } = context;
  const cleared = clear(context, plan, options);
  const started = options.detach ? await launchDetached(context, cleared) : await start(home, cleared, options);
  if (actor.surface === "cli" && !actor.agent) rememberLast(home.db, "job", cwd, started.id);
  return started;
}

async function launchDetached({ home }: Context, cleared: Launch): Promise<Started> {
  const [{ detach }, { currentRow, replay }] = await Promise.all([
    import("../engine/detach.ts"),
    import("../engine/history.ts"),
  ]);
  await detach(home, cleared);
  const { job } = replay(home, currentRow(home, cleared.id), cleared.plan);
  return { id: job.id, done: Promise.resolve({ job }) };
}
