import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { client, OWNER, stocked } from "./support.ts";

test("a background server is started, signed in to, reloaded and stopped", async () => {
  const box = stocked();
  const { url, port, pid } = (await box.cli("serve", "-d", "--port", "0")).data;
  onTestFinished(() => box.cli("serve", "stop"));
  expect((await box.cli("serve", "-d", "--port", String(port))).exitCode).toBe(78);

  const { data, stdout } = await box.cli("serve", "status");
  expect(data).toMatchObject({ running: true, pid });
  expect(stdout).not.toContain(OWNER);
  const { token } = (await client(url)("POST /api/session", { code: data.sign_in.split("/").at(-1) })).data;
  const { job_id } = await client(url, token)("POST /api/run", { id: "chores.wait", wait: 0 });

  expect((await box.cli("serve", "reload")).ok).toBe(true);
  expect((await box.cli("serve", "stop")).data.stopped).toMatchObject([{ pid }]);
  expect((await (await box.open()).jobs.show(job_id)).job.status).toBe("cancelled");
  expect((await box.cli("serve", "logs")).data.join("\n")).toMatch(/listening.*reloaded.*stopped/s);
});

test("a server that was killed is not taken to be running", async () => {
  const box = stocked();
  const server = box.start(["serve", "--port", "0", "--compact"]);
  const [line] = await once(server.stdout, "data");
  expect((await client(JSON.parse(line).data.url)("GET /health")).status).toBe(200);
  server.kill("SIGKILL");
  await server;
  expect((await box.cli("serve", "status")).data).toEqual({ running: false });
});
