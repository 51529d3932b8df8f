import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { served } from "./support.ts";

const writeMany = (count) => ({
  steps: [
    {
      id: "put",
      use: "fs.write",
      for_each: Array.from({ length: count }, (_, n) => n),
      with: { path: "${{ item }}.txt", content: "line ${{ item }}\n" },
    },
  ],
});

test("over HTTP, an agent asks for a preview, an owner approves it, and the agent learns the outcome", async () => {
  const { box, as, owner, url } = await served();
  const agent = await as("bot", "agent");
  const { status, data, error } = await agent("POST /api/execute", { plan: writeMany(1), preview: true });
  const { id } = data.job;
  expect([status, error.code, data.link]).toEqual([409, 77, `${url}/dashboard/#/jobs/${id}`]);
  expect(data.job.pending[0].changes).toMatchObject([{ path: "0.txt", change: "added" }]);
  expect((await agent(`GET /api/jobs/${id}/events`)).raw).toContain('"type":"job.waiting"');

  expect((await agent(`POST /api/jobs/${id}/approve`, {})).status).toBe(403);
  expect((await agent(`POST /api/jobs/${id}/resume`, {})).status).toBe(409);
  expect((await owner(`POST /api/jobs/${id}/approve`, { seen: 2 })).status).toBe(409);
  expect(box.exists("0.txt")).toBe(false);

  expect((await owner(`POST /api/jobs/${id}/approve`, { seen: 1 })).status).toBe(200);
  expect((await agent(`GET /api/jobs/${id}`)).data.job.status).toBe("succeeded");
  expect(box.read("0.txt")).toBe("line 0\n");
});

test("a direct call and a request can be previewed, and stopping the server leaves them waiting", async () => {
  const { behest, owner, stop } = await served();
  const direct = await owner("POST /api/run", { id: "fs.mkdir", inputs: { path: "a" }, preview: true });
  const asked = await owner("POST /api/ask", { request: "create the folder drafts", preview: true });
  expect([direct.status, asked.status]).toEqual([409, 409]);
  await stop();
  expect(await behest.jobs.list({ status: "waiting" })).toHaveLength(2);
});

test("over MCP, a preview is brief, and `job` waits for the person's answer", async () => {
  const { behest, url, tokenFor } = await served();
  const headers = { authorization: `Bearer ${await tokenFor("bot", { role: "agent" })}` };
  const mcp = new Client({ name: "test", version: "1" });
  await mcp.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit: { headers } }));
  onTestFinished(() => mcp.close());
  const call = async (name, args) => (await mcp.callTool({ name, arguments: args })).structuredContent;

  const { plan } = (await call("plan", { plan: writeMany(200) })).data;
  const previewed = await call("execute", { id: plan.id, preview: true });
  const { job, link } = previewed.data;
  expect(job).toMatchObject({ status: "waiting", pending_left_out: 180, later: [] });
  expect(previewed.error.suggestion).toContain(link);
  expect(JSON.stringify(previewed).length).toBeLessThan(6000);

  const outcome = call("job", { id: job.id, wait: 60 });
  await behest.jobs.approve(job.id);
  expect((await outcome).data.job.status).toBe("succeeded");
});
