import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { forecastCalls, plantTree, randomCall, readTree } from "../../support/changes.ts";
import { library } from "../../support/library.ts";
import { loopback } from "../../support/sandbox.ts";
import { seeded } from "../../support/trees.ts";

const SEEDS = Array.from({ length: Number(process.env.SEEDS ?? 8) }, (_, index) => index + 1);

/** Generated calls, without those that would fail or whose outcome is known only when they run. */
async function callsThatSucceed(behest, calls) {
  const { forecasts } = await forecastCalls(behest, calls);
  const isDoubtful = ({ problem, uncertain, changes }, index) =>
    problem ||
    uncertain ||
    (/replace|append|convert/.test(calls[index][0]) && changes.some(({ bytes }) => bytes === undefined));
  const first = forecasts.findIndex(isDoubtful);
  return first < 0 ? calls : callsThatSucceed(behest, calls.toSpliced(first, 1));
}

const isArchive = (content = "") => ["PK", "\x1f\x8b"].some((signature) => content.startsWith(signature));

/** A tree without its times, and without archives' content, which holds times. */
const contentOf = (tree) =>
  [...tree].map(([path, { mtime, content, ...rest }]) => [path, rest, isArchive(content) ? "" : content]);

test.each([
  ["one after another", true],
  ["with no order written", false],
])("a job whose steps run %s does what its preview showed, and can be undone and redone", async (_name, isOrdered) => {
  const { behest, cwd } = await library();
  const { url } = await loopback(() => [{ n: 3 }]);
  for (const seed of SEEDS) {
    const [here, twin] = ["job", "twin"].map((name) => {
      const root = join(cwd, `${name}-${seed}`);
      mkdirSync(root);
      plantTree(root, seeded(seed * 104_729));
      return Object.assign(behest.as({ cwd: root }), { tree: () => readTree(root) });
    });
    const before = here.tree();
    const [random, known] = [seeded(seed * 31), [...before.keys()]];
    const calls = await callsThatSucceed(
      here,
      Array.from({ length: 14 }, () => randomCall(random, known, url)),
    );
    const steps = calls.map(([use, args], index) => {
      const after = isOrdered && index > 0 ? [`s${index - 1}`] : [];
      return { id: `s${index}`, use, with: args, after };
    });

    const { job } = await here.execute({ steps }, { preview: true });
    expect(job.pending, `seed ${seed}`).toMatchObject((await forecastCalls(here, calls)).forecasts);
    expect(here.tree()).toEqual(before);

    // property.test.ts shows that these calls, made one at a time, do what their forecasts say.
    for (const [id, args] of calls) await twin.run(id, args, { yes: true });
    const { job: approved } = await here.jobs.approve(job.id, { yes: true });
    expect(approved.error, `seed ${seed}`).toBeUndefined();
    const changed = here.tree();
    expect(contentOf(changed), `seed ${seed}`).toEqual(contentOf(twin.tree()));

    async function undo(id) {
      const { plan } = await here.undo.plan(id);
      const { job: undoing } = await here.execute(plan.id, { yes: true });
      expect(undoing.error, `seed ${seed}`).toBeUndefined();
      return undoing.id;
    }

    const undoId = await undo(job.id);
    expect(here.tree(), `seed ${seed}`).toEqual(before);
    await undo(undoId);
    expect(here.tree(), `seed ${seed}`).toEqual(changed);
  }
});
