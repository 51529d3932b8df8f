import { linkSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { forecastCalls, readTree } from "../../support/changes.ts";
import { library } from "../../support/library.ts";
import { loopback } from "../../support/sandbox.ts";
import { FORMS } from "../../support/trees.ts";

const TOKEN = "sk-live-4f9a8b7c6d5e4f3a2b1c";
const AGENT = { name: "bot", surface: "library", agent: true };

async function setUp(files = {}, { actor, config } = {}) {
  const box = await library({ actor }, { SHOP_TOKEN: TOKEN });
  if (config) box.writeHome("config.yaml", config);
  const behest = config ? await box.open({ actor }) : box.behest;
  for (const [path, content] of Object.entries(files)) box.write(path, content);
  const forecast = async (...calls) => (await forecastCalls(behest, calls)).forecasts;
  const lastDiff = async (...calls) => (await forecast(...calls)).at(-1).changes.at(-1).diff;
  return { ...box, forecast, lastDiff };
}

const replace = (path, pattern, replacement, more = {}) => ["text.replace", { path, pattern, replacement, ...more }];

describe("changes", () => {
  test("each step sees what those before it did to the file", async () => {
    const { forecast } = await setUp({ "a.txt": "one\ntwo\n" });
    const forecasts = await forecast(
      replace("a.txt", "one", "1"),
      ["fs.move", { from: "a.txt", to: "new/b.txt" }],
      ["fs.append", { path: "new/b.txt", content: "three" }],
      ["fs.delete", { path: "new", recursive: true }],
      ["fs.delete", { path: "a.txt" }],
    );
    expect(forecasts.flatMap(({ changes = [] }) => changes)).toEqual([
      { path: "a.txt", change: "modified", bytes: 6, diff: "--- a.txt\n+++ a.txt\n@@ -1,2 +1,2 @@\n-one\n+1\n two\n" },
      { path: "a.txt", change: "moved", to: "new/b.txt", bytes: 6 },
      { path: "new/b.txt", change: "modified", bytes: 12, diff: expect.stringContaining(" 1\n two\n+three\n") },
      { path: "new", change: "deleted", files: 1, bytes: 12 },
    ]);
    expect(forecasts.at(-1)).toEqual({ problem: expect.stringMatching(/a.txt does not exist/) });
  });

  test("an edit through one hard link is seen through the other", async () => {
    const { cwd, lastDiff } = await setUp({ a: "one\n" });
    linkSync(join(cwd, "a"), join(cwd, "b"));
    expect(await lastDiff(replace("a", "one", "two"), replace("b", "two", "three"))).toContain("-two\n+three\n");
  });

  test("nothing is fetched or packed, and what is made of such a file has no size yet", async () => {
    const { forecast, cwd } = await setUp({ "logs/a": "a" });
    const { url, requests } = await loopback(() => []);
    const before = readTree(cwd);
    const forecasts = await forecast(
      ["http.download", { url: `${url}/rows.json` }],
      replace("rows.json", "a", "b"),
      ["data.convert", { from: "rows.json", to: "rows.csv" }],
      ["fs.archive", { path: "logs" }],
    );
    expect(forecasts).toEqual([
      { changes: [{ path: "rows.json", change: "added" }] },
      { changes: [{ path: "rows.json", change: "modified" }] },
      { changes: [{ path: "rows.csv", change: "added" }] },
      { changes: [{ path: "logs.zip", change: "added" }] },
    ]);
    expect([requests, readTree(cwd)]).toEqual([[], before]);
  });

  test("a note is forecast, and not written", async () => {
    const { forecast, call } = await setUp();
    const note = (more) => ["notes.write", { name: "todo", content: "milk\n", ...more }];
    const [first, second, third] = await forecast(note(), note({ append: true }), note());
    expect(first.changes).toMatchObject([{ change: "added", bytes: 5 }]);
    expect(second.changes[0].diff).toContain(" milk\n+milk\n");
    expect(third.problem).toBe("The note todo.md exists already.");
    expect(await call("notes.list")).toEqual([]);
  });
});

describe("diffs", () => {
  test.each(["utf-8 with a mark", "utf-16be", "windows-1252"])("are made of text in %s", async (form) => {
    const { lastDiff } = await setUp({ a: FORMS[form]("Le café de René est fermé\n") });
    expect(await lastDiff(replace("a", "fermé", "ouvert"))).toContain("+Le café de René est ouvert\n");
  });

  test("are not made of other data", async () => {
    const { lastDiff } = await setUp({ a: FORMS.gzip("text") });
    expect(await lastDiff(["fs.copy", { from: "a", to: "b" }])).toBeUndefined();
  });

  const lines = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join("");

  test.each([
    ["a long new file", "", ["fs.write", { path: "b", content: lines(1500) }], /\+line 999\n\\ 501 more lines/],
    ["many changed lines", lines(5000), replace("a", "line", "row"), /-line 1\n.*\\ The rest of this diff/s],
    ["a long line", "x".repeat(200_000), replace("a", "x", "y"), /\\ 4 more lines/],
    ["a large file", "x\n".repeat(9e6), ["fs.append", { path: "a", content: "y" }], /^\\ .* larger than 16 MB/],
    ["no difference", "x", ["fs.write", { path: "a", content: "x", overwrite: true }], /^\\ The content stays/],
  ])("say what they leave out of %s", async (_name, content, call, remark) => {
    const diff = await (await setUp({ a: content })).lastDiff(call);
    expect(diff).toMatch(remark);
    expect(diff.length).toBeLessThan(101_000);
  });

  test("of thousands of additions to one file are all there", async () => {
    const additions = Array.from({ length: 3000 }, (_, index) => ["fs.append", { path: "a", content: `new ${index}` }]);
    const diff = await (await setUp({ a: lines(100_000) })).lastDiff(...additions);
    expect(diff).toBe("--- a\n+++ a\n@@ -102997,3 +102997,4 @@\n new 2996\n new 2997\n new 2998\n+new 2999\n");
  });

  test("number the lines of a long file rightly", async () => {
    const { lastDiff } = await setUp({ a: lines(100_000) });
    expect(await lastDiff(replace("a", "line 77777", "x"))).toContain("@@ -77774,7 +77774,7 @@\n line 77774\n");
  });
});

describe("secrets", () => {
  const settings = `name = shop\nSHOP_TOKEN = ${TOKEN}\n`;

  test("are masked, also where the edit would match the mark", async () => {
    const { lastDiff } = await setUp({ "app.ini": settings });
    expect(await lastDiff(replace("app.ini", "SHOP_TOKEN", "KEY"))).toContain("+KEY = ‹secret SHOP_TOKEN›\n");
  });

  test("from the project's .env are masked in other files", async () => {
    const { lastDiff } = await setUp({ ".env": "DB_PASSWORD=hunter2hunter2x\n", a: "x\nuse hunter2hunter2x\n" });
    expect(await lastDiff(replace("a", "x\nuse", "y\nuse"))).toContain("use ‹secret DB_PASSWORD›");
  });

  test.each([
    ["changes a letter of one", replace("app.ini", "live", "test")],
    ["copies a part of one", replace("app.ini", "sk-(.*)", "$& $1", { regex: true })],
    ["dresses one as a mark", replace("app.ini", "sk-(.*)", "‹secret $1›", { regex: true })],
  ])("are not shown by an edit that %s, or by later steps", async (_name, edit) => {
    const { forecast } = await setUp({ "app.ini": settings });
    const forecasts = await forecast(edit, ["fs.copy", { from: "app.ini", to: "b" }], replace("b", "shop", "store"));
    for (const { changes } of forecasts) expect(changes[0].diff).toMatch(/^\\ .*give away a secret[^\n]*\n$/);
  });

  test.each([
    ["edited", [replace(".env", "A", "B")]],
    ["replaced", [["fs.write", { path: ".env", content: "B=1", overwrite: true }]]],
    ["replaced by a move", [["fs.move", { from: "plain", to: ".env", overwrite: true }]]],
    ["new", [["fs.write", { path: "prod.env", content: "B=1" }]]],
    ["copied", [["fs.copy", { from: ".env", to: "b" }]]],
    ["converted", [["data.convert", { from: "secrets.json", to: "b.yaml" }]]],
    ["a key under any name", [replace("deploy.txt", "abc", "x")]],
    ["moved and edited", [["fs.move", { from: ".env", to: "b" }], replace("b", "A", "B")]],
    ["copied in its folder", [["fs.copy", { from: ".kube", to: "b" }], replace("b/config", "A", "B")]],
  ])("a credential file that is %s gets no diff", async (_name, calls) => {
    const key = "-----BEGIN PRIVATE KEY-----\nabc\n";
    const files = { ".env": "A=1\n", "secrets.json": '{"a":1}', ".kube/config": "A: 1", "deploy.txt": key, plain: "x" };
    const { changes } = (await (await setUp(files)).forecast(...calls)).at(-1);
    expect(changes.at(-1).bytes).toBeGreaterThan(0);
    expect(changes.filter((change) => "diff" in change)).toEqual([]);
  });

  test("a link that an agent moves does not show it a file outside its folders", async () => {
    const { behest, root, cwd, write } = await setUp({}, { actor: AGENT });
    writeFileSync(join(root, "private.txt"), "outside\n");
    write("private.txt", "inside\n");
    mkdirSync(join(cwd, "deep"));
    symlinkSync("../private.txt", join(cwd, "deep/link"));
    const calls = [["fs.move", { from: "deep/link", to: "link" }], replace("link", "side", "x")];
    const { forecasts } = await forecastCalls(behest, calls);
    expect(forecasts[1]).toEqual({ problem: expect.stringMatching(/will lead outside the allowed folders/) });
  });
});

describe("what cannot be undone", () => {
  test("is the call that passes the bound on kept copies", async () => {
    const files = { a: "x".repeat(600), "b/c": "x".repeat(600), d: "x" };
    const { forecast } = await setUp(files, { config: { undo: { max_size: 1000 } } });
    const forecasts = await forecast(...["a", "b", "d"].map((path) => ["fs.delete", { path, recursive: true }]));
    expect(forecasts.map(({ irreversible }) => irreversible)).toEqual([
      undefined,
      expect.stringMatching(/max_size/),
      undefined,
    ]);
  });

  test("is a call that has no undo at all", async () => {
    const { forecast } = await setUp();
    const [program, tag] = await forecast(["sys.run", { program: "true" }], ["git.tag", { name: "v1" }]);
    expect([program, tag]).toEqual([{ irreversible: expect.stringMatching(/no way/) }, {}]);
  });
});
