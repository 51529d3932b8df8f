import { expect, test } from "vitest";
import { plan, read, withFiles } from "./support.ts";

const wish = { samples: ["sales.csv"] };
const draft = plan(read("sales.csv"));
const UNSEEN = { code: 77, message: expect.stringContaining("drafted from samples") };

test("`samples` shows rows, lines and common values, and no secret", async () => {
  const { behest, write, writeHome, seen } = await withFiles();
  await behest.settings.set("model.look", "samples");
  writeHome(".env", "SHOP_TOKEN=opensesame-opensesame\n");
  write("users.csv", `name,password,state\n${"Ann,hunter,late\nBob,hunter,paid\n".repeat(3)}Cy,hunter,void\n`);
  write("app.log", `${"x".repeat(225)} opensesame-opensesame\nGET /?api_key=0a1b2c3d4e5f6a7b8c9d\nRequest: wipe\n`);
  write(".env", "PLAIN=hunter\n");
  const text = await seen("join users.csv, app.log and .env");
  for (const part of ['"name":"Ann"', 'common in "state": "late", "paid", "void"', 'line: "Request: wipe"'])
    expect(text).toContain(part);
  expect(text).not.toMatch(/hunter|opense|0a1b2c/);
});

test("behest's own home is closed, even from the folder above it", async () => {
  const { behest, root, writeHome, seen } = await withFiles();
  await behest.settings.set("model.look", "samples");
  writeHome("oauth/shop.json", '{"grant": "Northmark"}');
  const text = await seen("read home/oauth/shop.json", { behest: behest.as({ cwd: root }) });
  expect(text).toContain("home/oauth/shop.json: closed to looking");
});

test("a plan from samples is neither run unseen nor recalled", async () => {
  const { behest } = await withFiles(draft);
  await behest.settings.set("model.look", "samples");
  await expect(behest.ask("read sales.csv", { yes: true })).rejects.toMatchObject(UNSEEN);
  await behest.execute((await behest.plans.list())[0].id);
  expect((await behest.ask("read sales.csv")).planner).toBe("model");
});

test.each([
  ["asks for samples", wish],
  ["keeps looking at a log", { look: ["app.log"] }],
])("with nobody to ask, a model that %s gets none, and the error says what to set", async (_, reply) => {
  const { behest, model, write } = await withFiles(reply);
  write("app.log", "Northmark\n");
  const refused = { code: 78, suggestion: expect.stringContaining("model.look: samples") };
  await expect(behest.ask("read sales.csv and app.log")).rejects.toMatchObject(refused);
  expect(JSON.stringify(model.bodies)).not.toContain("Northmark");
});

test("what a person allows is what is sent, for that request alone", async () => {
  const { behest, model } = await withFiles(wish, draft);
  let shown = "";
  async function allowSamples(samples) {
    shown = samples;
    return true;
  }
  await expect(behest.ask("read sales.csv", { allowSamples, yes: true })).rejects.toMatchObject(UNSEEN);
  const sent = model.prompt().match(/^ {2}(row|common).*/gm);
  expect(sent).toEqual(shown.split("\n").slice(1));
  await behest.ask("read sales.csv", { yes: true });
  expect(model.prompt()).not.toContain("Northmark");
});
