import { expect, test } from "vitest";
import { lab, step } from "../support/lab.ts";

test("--text finds words as they were written, in any case and order, and ids", async () => {
  const behest = await lab().open();
  const run = async (definition, inputs = {}) => (await behest.execute(definition, { yes: true, inputs })).job;
  const titled = await run({ description: "Échec du déploiement, Straße ΟΔΟΣ", steps: [step("zebra", "look")] });
  const given = await run(
    { inputs: { note: { type: "object" } }, steps: [step("a", "look")] },
    { note: { path: "C:\\temp\\new", said: 'a "quoted" word' } },
  );
  const { job: command } = await behest.run("lab.look", { name: "it's 100%_done" });
  const { job: builtin } = await behest.run("data.count", { rows: [{ says: 'x"y\\z' }] });
  const { job: failed } = await behest.run("lab.flaky", {}, { yes: true });
  const cases = [
    ["échec", [titled]],
    ["ÉCHEC".normalize("NFD"), [titled]],
    ["STRASSE οδος", [titled]],
    ["zebra   déploiement", [titled]],
    ["zebra quoted", []],
    ['"quoted"', [given]],
    ["c:\\temp\\new", [given]],
    ["it's", [command]],
    ["100%_", [command]],
    ["1%e", []],
    ['x"y\\z', [builtin]],
    ["yet not", [failed]],
    [failed.id, [failed]],
    [titled.id.slice(0, 8).toUpperCase(), [titled]],
    [`${titled.id} échec`, [titled]],
    [" ", [failed, builtin, command, given, titled]],
  ];
  for (const [text, jobs] of cases) {
    const found = await behest.jobs.list({ text });
    expect(
      found.map(({ id }) => id),
      text,
    ).toEqual(jobs.map(({ id }) => id));
    expect((await behest.jobs.stats({ text })).jobs, text).toBe(jobs.length);
  }
});
