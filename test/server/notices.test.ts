import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { served } from "./support.ts";

const search = { id: "text.search", inputs: { pattern: "KEY" } };
const failing = {
  steps: [
    { id: "search", use: search.id, with: search.inputs },
    { id: "fail", use: "chores.flaky", needs: ["search"] },
  ],
};
const notices = [expect.stringContaining(".env")];

/** A server in a folder with a credential file, which a search passes over with a notice. */
async function servedWithDotenv() {
  const server = await served();
  server.box.write(".env", "API_KEY=made-up-key-1\n");
  return server;
}

test("HTTP envelopes carry a job's notices, also if it failed, and the OpenAPI document says so", async () => {
  const { owner } = await servedWithDotenv();
  expect(await owner("POST /api/run", search)).toMatchObject({ ok: true, notices });
  expect(await owner("POST /api/execute", { plan: failing })).toMatchObject({ ok: false, notices });
  expect((await owner("GET /openapi.json")).components.schemas.Envelope.properties).toHaveProperty("notices");
});

test("MCP results carry them too", async () => {
  const { url, tokenFor } = await servedWithDotenv();
  const headers = { authorization: `Bearer ${await tokenFor("bot", { role: "agent" })}` };
  const mcp = new Client({ name: "test", version: "1" });
  await mcp.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit: { headers } }));
  onTestFinished(() => mcp.close());
  const call = async (name, args) => (await mcp.callTool({ name, arguments: args })).structuredContent;

  expect(await call("run", search)).toMatchObject({ ok: true, notices });
  const failed = await call("execute", { id: (await call("plan", { plan: failing })).data.plan.id });
  expect(failed).toMatchObject({ ok: false, notices });
  expect(await call("job", { id: failed.job_id, step: "search" })).toMatchObject({ notices });
});
