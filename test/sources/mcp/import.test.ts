import { expect, test } from "vitest";
import { readServers, toServer } from "../../../src/sources/mcp/client-config.ts";
import { loopback, sandbox } from "../../support/sandbox.ts";

const page = (name, nextCursor) => ({ result: { tools: [{ name, inputSchema: { type: "object" } }], nextCursor } });

test.each([
  ["a cursor", page("b"), ["odd.a", "odd.b"]],
  ["the end, and starts again", page("a", ""), ["odd.a"]],
  ["the end, and refuses it", { error: { code: -32602, message: "Invalid cursor" } }, ["odd.a"]],
])('a server that means `nextCursor: ""` as %s is listed whole', async (_, second, ids) => {
  const { url } = await loopback((request, response) => {
    const { id, method, params } = JSON.parse(request.body || "{}");
    if (id === undefined) return response.writeHead(request.method === "POST" ? 202 : 405).end();
    if (method === "tools/list") return { jsonrpc: "2.0", id, ...(params.cursor === "" ? second : page("a", "")) };
    const serverInfo = { name: "odd", version: "1" };
    return { jsonrpc: "2.0", id, result: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo } };
  });
  const behest = await sandbox().open();
  await behest.mcp.add("odd", { url });
  expect((await behest.list("odd")).map(({ id }) => id)).toEqual(ids);
});

test("a client's settings give every server: its own and each project's", async () => {
  const box = sandbox();
  const projects = {
    "/a": { mcpServers: { db: { command: "one" } } },
    "/b": { mcpServers: { db: { command: "two" } } },
  };
  const file = box.write("settings.json", JSON.stringify({ mcpServers: { top: { command: "top" } }, projects }));
  expect(readServers(file)).toEqual({
    top: { command: "top" },
    db: { command: "one", cwd: "/a" },
    "db-2": { command: "two", cwd: "/b" },
  });
  const entry = { command: "bin${/}server", env: { UNSET: null, PORT: 1 } };
  const { command, env } = toServer(entry, file, (await box.open()).context.home);
  expect({ command, env }).toEqual({ command: "bin/server", env: { PORT: "1" } });
});
