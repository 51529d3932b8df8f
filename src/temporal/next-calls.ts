// What a person is shown beside the question of a job on Temporal: the calls that follow their answer. The files are
// the workers', so what the calls would change in them is not known here.

import { toBehestError } from "../core/errors.ts";
import { mapValues, type Value } from "../core/value.ts";
import { Session } from "../drivers/session.ts";
import { describeAttempt } from "../engine/attempt.ts";
import { replay } from "../engine/history.ts";
import { lookAhead } from "../engine/look-ahead.ts";
import { progressOf, schedulerSetup } from "../engine/prepare.ts";
import { withoutIndexes } from "../engine/step-paths.ts";
import { clipAction } from "../engine/stored-values.ts";
import type { Home } from "../home/home.ts";
import type { PendingCall } from "../plan/preview.ts";
import { alreadyMasked } from "../secrets/masked.ts";
import { findCapability } from "../store/catalog.ts";
import type { JobRow } from "../store/jobs.ts";
import { readPlan } from "../store/plans.ts";

export function nextCalls(home: Home, row: JobRow): { pending?: PendingCall[]; later?: string[]; notices?: string[] } {
  const plan = readPlan(home.db, row.plan_id);
  const state = replay(home, row, plan);
  const { id, cwd, actor, inputs, zone = "UTC", engine, started_at } = state.job;
  const session = new Session({ home, cwd, actor, root: cwd });
  const pending: PendingCall[] = [];
  const later = new Set<string>();
  try {
    const capabilities = mapValues(plan.hashes, (_, used) => findCapability(home.db, used) ?? refuseUnknown(used));
    const progress = progressOf({ state, cause: "resume" }, (output) => session.secrets.unmask(output) as Value);
    const launch = { id, plan, capabilities, inputs: alreadyMasked(inputs), cwd, root: cwd, actor, zone, engine };
    const setup = schedulerSetup(session, { ...launch, concurrency: 1 }, started_at, progress);
    for (const next of lookAhead(setup, Date.now())) {
      if (next.type !== "call") {
        later.add(withoutIndexes(next.step));
        continue;
      }
      const { step, capability, args } = next;
      const action = clipAction(describeAttempt(capability, session.maskArguments(capability, args)));
      pending.push({ step, use: capability.id, effect: state.definitionOf(step)?.effect ?? "unknown", action });
    }
    return { pending, later: [...later] };
  } catch (error) {
    // A secret that only the workers have, for one, is no reason to keep the question from being asked.
    return { notices: [`What comes next cannot be shown. ${session.secrets.redact(toBehestError(error).message)}`] };
  }
}

function refuseUnknown(id: string): never {
  throw new Error(`This home has no capability ${id}.`);
}
