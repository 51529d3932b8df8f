import { chmodSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { loopback, sandbox } from "../support/sandbox.ts";

const page = readFileSync(new URL("../../docs/guides/recipes.md", import.meta.url), "utf8");
const blocks = [...page.matchAll(/^```yaml\n(.*?)^```/gms)].map(([, block]) => block);
const blockWith = (words) => blocks.find((block) => block.includes(words));

async function run(box, words, inputs) {
  const behest = await box.open();
  const { job } = await behest.execute(box.write("recipe.yaml", blockWith(words)), { yes: true, inputs });
  return { behest, job };
}

test("release notes are written, and rolled back", async () => {
  const box = sandbox();
  const commit = (subject) => box.git("commit", "--allow-empty", "-m", subject);
  box.git("init", "--quiet");
  commit("feat: start");
  box.git("tag", "v1.0");
  for (const subject of ["feat: add a cart", "fixture for tests", "fix(cart): round totals"]) commit(subject);
  const { behest, job } = await run(box, "release notes", { tag: "v1.0" });
  expect(box.read("NOTES.md")).toBe("## Features\n\n- feat: add a cart\n\n## Fixes\n\n- fix(cart): round totals\n");
  await behest.execute((await behest.jobs.rollback(job.id)).plan.id, { yes: true });
  expect(box.exists("NOTES.md")).toBe(false);
});

test("a spreadsheet's contacts are tidied", async () => {
  const box = sandbox();
  box.write("contacts.csv", "\ufeffName;Email\r\n Ann ;ANN@example.com\r\nBob;\r\nAnn;ann@example.com \r\n");
  await run(box, "contacts", { file: "contacts.csv" });
  expect(box.read("clean.csv")).toBe("Name,Email\nAnn,ann@example.com\n");
});

test("the addresses that are down are listed", async () => {
  const box = sandbox();
  const { url } = await loopback((request, response) => response.writeHead(Number(request.url.slice(1))).end());
  box.write("urls.txt", `${url}/200\r\n\r\n${url}/503\r\n`);
  expect((await run(box, "urls.txt")).job.output).toMatchObject([{ url: `${url}/503`, status: 503 }]);
});

test("a script runs over many files, and a resume does only the rest", async () => {
  const box = sandbox();
  const script = box.write("thumbnail", '#!/bin/sh\ntest -s "$1" && basename "$1" >> made.txt\n');
  chmodSync(script, 0o755);
  box.writeHome("capabilities/my.yaml", blockWith("# manifest").replace("~/bin/thumbnail", script));
  box.write("cat.jpg", "picture");
  box.write("dog.jpg", "");
  const { behest, job } = await run(box, "every photo");
  expect(job.status).toBe("failed");
  box.write("dog.jpg", "picture");
  await behest.jobs.resume(job.id);
  expect(box.read("made.txt")).toBe("cat.jpg\ndog.jpg\n");
});
