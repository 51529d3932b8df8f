import { describe, expect, test } from "vitest";
import { sandbox } from "../../support/sandbox.ts";
import { shop } from "../../support/shop.ts";
import { atTerminal, hasTerminal, KEYS } from "../../support/terminal.ts";

const remove = { id: "remove", use: "fs.delete", for_each: ["a.log", "b.log"], with: { path: "${{ item }}" } };
const refund = { id: "refund", use: "shop.order.refund", with: { id: "A-1" } };

/** A sandbox in which these steps have run. `told` is what the person was told besides the result. */
async function after(...steps) {
  const box = sandbox();
  box.writeHome("capabilities/shop.yaml", shop);
  box.write("a.log", "first");
  box.write("b.log", "second");
  const { exitCode, stderr } = await box.cli("execute", box.write("plan.yaml", { steps }), "--yes", "--human");
  expect(exitCode).toBe(0);
  return { ...box, told: stderr };
}

test("with no terminal it shows the reverse plan and needs --yes, and the undo can be undone", async () => {
  const box = await after(remove);
  expect(box.told).toContain("To take it back: behest undo");
  const held = await box.cli("undo");
  expect(held).toMatchObject({
    exitCode: 77,
    command: "undo",
    data: { changes: [{ change: "added" }, { change: "added" }] },
  });
  expect(held.error.suggestion).toContain(`behest undo ${held.data.undoes.id} --yes`);
  expect(box.exists("a.log")).toBe(false);

  const { stdout, stderr } = await box.cli("undo", "--yes", "--human");
  expect(stdout).toBe(`Job ${held.data.undoes.id} is undone.`);
  expect(box.read("a.log")).toBe("first");
  const [, undoId] = /To make the changes again: behest undo (\w+)/.exec(stderr);
  expect((await box.cli("undo", undoId, "--yes")).data.job.status).toBe("succeeded");
  expect(box.exists("a.log")).toBe(false);
});

test("it lists what cannot be undone, and the calls that were written as `undo`", async () => {
  const recharge = { use: "shop.order.refund", with: { id: "minus-A-2" } };
  const box = await after(remove, refund, { ...refund, id: "other", with: { id: "A-2" }, undo: recharge });
  expect(box.told).toContain("To take back what can be: behest undo");
  const { stdout, stderr } = await box.cli("undo", "--yes", "--human");
  expect(stderr).toMatch(/Refund an order\n.*minus-A-2\n\n {2}Cannot be undone\n +· refund: /);
  expect(stdout).toContain("is undone, except for 1 change.");
});

test("undo is not suggested after a change that it cannot take back", async () => {
  expect((await after(refund)).told).not.toContain("behest undo");
});

test("later work gives 82, and --partial undoes the rest", async () => {
  const box = await after(remove);
  box.write("a.log", "later work");
  expect((await box.cli("undo", "--yes")).exitCode).toBe(82);
  expect((await box.cli("undo", "--partial", "--yes")).exitCode).toBe(0);
  expect(["a.log", "b.log"].map(box.read)).toEqual(["later work", "second"]);
});

test("--partial is not suggested when later work blocks all of the undo", async () => {
  const box = await after(remove);
  for (const name of ["a.log", "b.log"]) box.write(name, "later work");
  const { exitCode, error } = await box.cli("undo", "--partial", "--yes");
  expect([exitCode, error.suggestion]).toEqual([
    82,
    "If a later job did that, undo it first. Otherwise put things back as this job left them.",
  ]);
});

describe.skipIf(!hasTerminal)("at a terminal", { timeout: 60_000 }, () => {
  test("it asks, and a stray Enter undoes nothing", async () => {
    const box = await after(remove);
    const first = atTerminal(box, ["undo"]);
    expect(await first.menu()).toMatch(/Undo job \w+.*\+ a\.log/s);
    first.press(KEYS.enter);
    expect(await first.exitCode()).toBe(130);
    expect(box.exists("a.log")).toBe(false);

    const second = atTerminal(box, ["undo"]);
    await second.menu();
    await second.choose("Run");
    expect(await second.exitCode()).toBe(0);
    expect(box.read("b.log")).toBe("second");
  });
});
