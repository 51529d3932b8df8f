import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { loopback } from "../support/sandbox.ts";
import { served } from "./support.ts";

const list = { id: "list", use: "pages.list" };
const failing = { steps: [list, { id: "fail", use: "chores.flaky", needs: ["list"] }] };
const notices = [expect.stringContaining("pages")];

/** A server with a list that has more pages than behest fetches, which is a notice. */
async function withEndlessList() {
  const { url } = await loopback((request, response) => {
    const page = Number(request.url.split("=")[1] ?? 1);
    response.setHeader("link", `</?page=${page + 1}>; rel="next"`);
    return [page];
  });
  const server = await served();
  server.box.writeHome("capabilities/pages.yaml", {
    namespace: "pages",
    capabilities: {
      list: { description: "List", effect: "read", http: { url, paginate: { max_pages: 2 } } },
    },
  });
  return server;
}

test("HTTP envelopes carry a job's notices, also if it failed, and the OpenAPI document says so", async () => {
  const { owner } = await withEndlessList();
  expect(await owner("POST /api/run", { id: "pages.list" })).toMatchObject({ ok: true, notices });
  expect(await owner("POST /api/execute", { plan: failing })).toMatchObject({ ok: false, notices });
  expect((await owner("GET /openapi.json")).components.schemas.Envelope.properties).toHaveProperty("notices");
});

test("MCP results carry them too", async () => {
  const { url, tokenFor } = await withEndlessList();
  const headers = { authorization: `Bearer ${await tokenFor("bot", { role: "agent" })}` };
  const mcp = new Client({ name: "test", version: "1" });
  await mcp.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit: { headers } }));
  onTestFinished(() => mcp.close());
  const call = async (name, args) => (await mcp.callTool({ name, arguments: args })).structuredContent;

  expect(await call("run", { id: "pages.list" })).toMatchObject({ ok: true, notices });
  const failed = await call("execute", { id: (await call("plan", { plan: failing })).data.plan.id });
  expect(failed).toMatchObject({ ok: false, notices });
  expect(await call("job", { id: failed.job_id, step: "list" })).toMatchObject({ notices });
});
