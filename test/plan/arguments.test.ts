import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { library } from "../support/library.ts";

test("a number that is given for a text is refused with the advice to quote it", async () => {
  const { behest } = await library();
  const steps = [{ id: "open", use: "fs.chmod", with: { path: "a", mode: 755 } }];
  await expect(behest.plan({ steps })).rejects.toThrow("expected string, but got 755; put it in quotes");
});

test("an address may have letters beyond ASCII, and is sent with them encoded", async () => {
  const { call } = await library();
  const server = createServer((request, response) => response.end(request.url)).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}/café?q=東`;
  expect(await call("http.get", { url })).toBe("/caf%C3%A9?q=%E6%9D%B1");
  await expect(call("http.get", { url: "café.example" })).rejects.toThrow("expected a whole address");
});

test("of two inputs that stand in for each other, the check wants exactly one", async () => {
  const { behest } = await library();
  const plan = (args) =>
    behest.plan({
      steps: [
        { id: "a", value: "x" },
        { id: "n", use: "text.count", with: args },
      ],
    });
  await expect(plan({ path: ".", text: "x" })).rejects.toThrow("cannot be given with `text`");
  await expect(plan({})).rejects.toThrow("is required, unless `text` is given");
  const { plan: unsure } = await plan({ path: ".", text: "${{ steps.a.output }}" });
  expect((await behest.execute(unsure.id)).job.error.message).toContain("cannot be given with `text`");
});
