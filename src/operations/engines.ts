import { BehestError } from "../core/errors.ts";
import type { Engine, JobObserver, Launch, Resumption, RollBack, StartedJob } from "../engine/launch.ts";
import type { Home } from "../home/home.ts";
import { loadTemporalEngine } from "../temporal/index.ts";

const ENGINES: Record<string, () => Promise<Engine>> = {
  local: () => import("../engine/runner.ts"),
  temporal: loadTemporalEngine,
};

export function checkEngine(name: string): asserts name is Launch["engine"] {
  if (Object.hasOwn(ENGINES, name)) return;
  throw new BehestError("invalid_argument", `There is no engine ${name}.`, {
    suggestion: `Use one of: ${Object.keys(ENGINES).join(", ")}.`,
  });
}

export async function startOnEngine(
  home: Home,
  launch: Launch,
  observer: JobObserver,
  resumption?: Resumption,
): Promise<StartedJob> {
  const engine = (await ENGINES[launch.engine]?.()) as Engine;
  const rollBack: RollBack = async (request) => (await import("./own-rollback.ts")).rollBack(engine, launch, request);
  const started = await engine.start(home, launch, observer, resumption, rollBack);
  // A server may start a job and never wait for it. Its failure must not end that process.
  started.done.catch(() => {});
  return started;
}
