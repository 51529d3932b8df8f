import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { describeFault } from "../../src/core/errors.ts";
import { sandbox } from "../support/sandbox.ts";
import { refundLarge, shop } from "../support/shop.ts";

const ids = (rows) => rows.map(({ id }) => id);
const echo = (word) => ({ effect: "read", description: word, exec: { argv: ["echo", word] } });

test("a file works from the next call on, and stops when it is removed", async () => {
  const box = sandbox();
  const behest = await box.open();
  const file = box.writeHome("capabilities/shop.yaml", shop);
  box.writeHome("plans/refund-large.json", JSON.stringify(refundLarge));
  expect(ids(await behest.list("shop.order"))).toEqual(["shop.order.list", "shop.order.refund"]);
  expect(await behest.inspect("workflow.refund-large")).toMatchObject({ effect: "write", output: { type: "array" } });
  rmSync(file);
  await expect(behest.list("shop")).rejects.toMatchObject({ code: 92 });
  expect(ids(await behest.search("orders", { namespace: "shop" }))).toEqual([]);
});

test("nothing is loaded from the working folder", async () => {
  const box = sandbox();
  box.write("capabilities/shop.yaml", shop);
  box.write(".behest/capabilities/shop.yaml", shop);
  await expect((await box.open()).list("shop")).rejects.toMatchObject({ code: 92 });
});

test("on a clash the user wins, then plugins, then the team, then the bundled one", async () => {
  const box = sandbox();
  const behest = await box.open();
  const manifest = (word) => ({ namespace: "git", capabilities: { log: echo(word) } });
  const source = (kind) => ({
    source: { name: kind, kind, location: "" },
    imported: { manifests: [manifest(kind)], skipped: [] },
  });
  const file = box.writeHome("capabilities/git.yaml", manifest("user"));
  await behest.sources.save([source("plugin"), source("team")]);
  const winners = [];
  for (const next of [
    () => rmSync(file),
    () => behest.sources.enable("plugin", false),
    () => behest.sources.remove("team"),
    () => {},
  ]) {
    winners.push((await behest.inspect("git.log")).origin.layer);
    await next();
  }
  expect(winners).toEqual(["user", "plugin", "team", "bundled"]);
});

test("a bad entry is reported with file, line and cause, and the rest load", async () => {
  const box = sandbox();
  const notices = [];
  const lines = [
    "namespace: mine",
    "capabilities:",
    "  good: { exec: { argv: [echo] } }",
    "  bad:",
    "    efect: read",
    "    exec: { argv: [echo] }",
    "  slip:",
    "    inputs: { name: { type: string } }",
    '    exec: { argv: [echo, "${{ inputs.nme }}"] }',
  ];
  box.writeHome("capabilities/mine.yaml", lines.join("\n"));
  box.writeHome(
    "capabilities/torn.yaml",
    "namespace: torn\ncapabilities:\n  a: { exec: { argv: [echo, ${{ inputs.x }}] } }\n",
  );
  const behest = await box.open({ onNotice: (notice) => notices.push(notice) });
  expect(ids(await behest.list("mine"))).toEqual(["mine.good"]);
  expect(notices).toEqual([
    expect.stringMatching(/mine\.yaml:5: .*did you mean `effect`.*and 1 more/),
    expect.stringMatching(/torn\.yaml:3: .*in quotes/),
  ]);
  expect(behest.context.catalog.faults().map(describeFault)[1]).toMatch(/mine\.yaml:9: .*did you mean `name`/);
});

test("the hash follows what a capability does, not its wording or how its file was saved", async () => {
  const box = sandbox();
  const behest = await box.open();
  const hashOf = async (text) => {
    box.writeHome("capabilities/SHOP.YML", text);
    return (await behest.inspect("shop.order.refund")).hash;
  };
  const changed = (change) =>
    stringify({ ...shop, capabilities: { "order.refund": { ...shop.capabilities["order.refund"], ...change } } });
  const first = await hashOf(changed({}));
  expect(await hashOf(`\uFEFF${changed({}).replaceAll("\n", "\r\n")}`)).toBe(first);
  expect(
    await hashOf(changed({ description: "Pay back", inputs: { id: { description: "Which", type: "string" } } })),
  ).toBe(first);
  expect(await hashOf(changed({ effect: "read" }))).not.toBe(first);
  expect(await hashOf(changed({ inputs: { id: { type: "integer" } } }))).not.toBe(first);
});

test("the config overrides effects and switches capabilities off", async () => {
  const box = sandbox();
  box.writeHome("capabilities/shop.yaml", shop);
  box.writeHome("config.yaml", "# mine\npolicy:\n");
  const behest = await box.open();
  await behest.settings.set("effects.shop.order.*", "destructive");
  expect(await behest.inspect("shop.order.list")).toMatchObject({ effect: "destructive", idempotent: false });
  await behest.settings.enable("shop.echo", false);
  expect(await behest.list("shop")).toMatchObject([{ effect: "destructive" }, { effect: "destructive" }]);
  await expect(behest.inspect("shop.echo")).rejects.toThrow(/switched off/);
  await expect(behest.settings.set("polcy.rules", [])).rejects.toMatchObject({ code: 78 });
  expect(box.read("../home/config.yaml")).toContain("# mine");
});

test("an import skips a bad entry, and one that gives nothing keeps what was there", async () => {
  const behest = await sandbox().open();
  const save = (capabilities) =>
    behest.sources.save([
      {
        source: { name: "x", kind: "plugin", location: "" },
        imported: { manifests: [{ namespace: "x", capabilities }], skipped: [] },
      },
    ]);
  expect(await save({ good: echo("a"), bad: {} })).toEqual({
    added: 1,
    skipped: [{ what: "x.bad", reason: expect.any(String) }],
  });
  expect((await save({ bad: {} })).added).toBe(0);
  expect(ids(await behest.list("x"))).toEqual(["x.good"]);
});
