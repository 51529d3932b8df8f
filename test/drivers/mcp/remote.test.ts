import { createHash } from "node:crypto";
import { readdirSync, statSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { join } from "node:path";
import { createMcpHandler, inputRequired, McpServer } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { loopback, sandbox } from "../../support/sandbox.ts";
import { call, failureOf, leaks } from "./support.ts";

/** A 2025 server's reply. Its one tool gives back the request that it came in. */
function answer(request) {
  const { id, method } = JSON.parse(request.body);
  const result = {
    initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } },
    "tools/list": { tools: [{ name: "echo", inputSchema: { type: "object", properties: { id: {} } } }] },
    "tools/call": { content: [{ type: "text", text: `got ${request.headers.authorization} ${request.body}` }] },
  }[method];
  return result && { jsonrpc: "2.0", id, result };
}

const serve = (request, response) =>
  request.method === "POST" ? (answer(request) ?? response.writeHead(202).end()) : response.writeHead(405).end();

test("a header's key is sent and stored only in .env, and big integers keep their digits", async () => {
  const { url, requests } = await loopback(serve);
  const box = sandbox();
  const added = await box.cli("mcp", "add", "far", "--url", url, "--header", "Authorization: Bearer k-12345678");
  expect(added.data.added).toBe(1);
  const job = await call(await box.open(), "far.echo", { id: 9007199254740993n });
  expect(job.output).toContain('"id":9007199254740993}');
  expect(new Set(requests.map(({ headers }) => headers.authorization))).toEqual(new Set(["Bearer k-12345678"]));
  expect(leaks(box.home, "k-12345678")).toBe(false);
});

test.each([
  [1, "succeeded"],
  [9, "failed"],
])("a session that expires %i times is opened again once", async (expiries, status) => {
  let calls = 0;
  const { url } = await loopback((request, response) => {
    if (request.body.includes("tools/call") && ++calls <= expiries) return response.writeHead(404).end();
    return serve(request, response.setHeader("mcp-session-id", `s${calls}`));
  });
  const behest = await sandbox().open();
  await behest.mcp.add("far", { url });
  expect((await call(behest, "far.echo")).status).toBe(status);
  expect(calls).toBe(2);
});

test.each([
  ["10m", "succeeded"],
  ["5m", "failed"],
])("a call that is silent for 320 seconds, in a step with a timeout of %s, has %s", async (timeout, status) => {
  const { url } = await loopback((request, response) => {
    if (request.body.includes("tools/call")) vi.advanceTimersByTime(320_000);
    return serve(request, response);
  });
  const behest = await sandbox().open();
  await behest.mcp.add("far", { url });
  // Node's own `fetch` gives up at 300 seconds, by a clock that cannot be faked. So it must not be used at all.
  vi.stubGlobal("fetch", undefined);
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers().unstubAllGlobals());
  const { job } = await behest.execute({ steps: [{ id: "slow", use: "far.echo", timeout }] }, { yes: true });
  expect(job.status).toBe(status);
});

test("an old server is reached over SSE without being named as one", async () => {
  let events: ServerResponse;
  const { url } = await loopback((request, response) => {
    if (request.method === "GET") {
      events = response.writeHead(200, { "content-type": "text/event-stream" });
      return void events.write("event: endpoint\ndata: /messages\n\n");
    }
    if (request.url !== "/messages") return response.writeHead(405).end();
    if (answer(request)) events.write(`data: ${JSON.stringify(answer(request))}\n\n`);
    return response.writeHead(202).end();
  });
  const behest = await sandbox().open();
  await behest.mcp.add("old", { url });
  expect((await call(behest, "old.echo")).output).toMatch(/^got/);
});

test("a server of the 2026 revision alone is reached, and its request for input is no success", async () => {
  const build = () => {
    const server = new McpServer({ name: "new", version: "1" });
    server.registerTool("double", { inputSchema: z.object({ n: z.number() }) }, ({ n }) => ({
      content: [],
      structuredContent: [n * 2],
    }));
    server.registerTool("ask", {}, () => inputRequired({ requestState: "later" }));
    return server;
  };
  const handler = createMcpHandler(build, { legacy: "reject" });
  const { url } = await loopback(async ({ method, headers, body }, response) => {
    const reply = await handler.fetch(new Request(url, { method, headers, body: body || undefined }));
    return response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  });
  const behest = await sandbox().open();
  await behest.mcp.add("new", { url });
  expect((await call(behest, "new.double", { n: 4 })).output).toEqual([8]);
  expect(failureOf(await call(behest, "new.ask")).message).toContain("asked for more input");
});

/** An MCP server that is also its own authorisation server, and accepts only the newest token. */
async function protectedServer() {
  const state = { issued: 0, access: undefined, refresh: undefined, challenge: undefined };
  const { url } = await loopback((request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, url);
    const form = new URLSearchParams(request.body);
    if (pathname === "/resource") return { resource: `${url}/mcp`, authorization_servers: [url] };
    if (pathname === "/register") return { ...JSON.parse(request.body), client_id: "client" };
    if (pathname === "/.well-known/oauth-authorization-server") {
      return {
        issuer: url,
        authorization_endpoint: `${url}/authorize`,
        token_endpoint: `${url}/token`,
        registration_endpoint: `${url}/register`,
        response_types_supported: ["code"],
        code_challenge_methods_supported: ["S256"],
      };
    }
    if (pathname === "/authorize") {
      state.challenge = query.get("code_challenge");
      return response
        .writeHead(302, { location: `${query.get("redirect_uri")}?code=c&state=${query.get("state")}` })
        .end();
    }
    if (pathname === "/token") {
      const proof = createHash("sha256")
        .update(form.get("code_verifier") ?? "")
        .digest("base64url");
      if (proof !== state.challenge && form.get("refresh_token") !== state.refresh) {
        return response.writeHead(400).end('{"error":"invalid_grant"}');
      }
      Object.assign(state, { access: `access-token-${++state.issued}`, refresh: `refresh-token-${state.issued}` });
      return { token_type: "Bearer", access_token: state.access, refresh_token: state.refresh };
    }
    if (request.headers.authorization === `Bearer ${state.access}`) return serve(request, response);
    return response.writeHead(401, { "www-authenticate": `Bearer resource_metadata="${url}/resource"` }).end();
  });
  return { url: `${url}/mcp`, state };
}

test("OAuth: sign in, refresh an expired token, and name the command when that fails", async () => {
  const { url, state } = await protectedServer();
  const box = sandbox();
  const behest = await box.open();
  const needsLogin = { type: "config_error", suggestion: expect.stringContaining("behest mcp login far") };
  await expect(behest.mcp.add("far", { url })).rejects.toMatchObject(needsLogin);

  const onUrl = async (address) => {
    const stray = await fetch(`${new URL(address).searchParams.get("redirect_uri")}?code=other&state=other`);
    expect(stray.status).toBe(404);
    expect(await (await fetch(address)).text()).toContain("return to behest");
  };
  expect((await behest.mcp.login("far", { onUrl })).added).toBe(1);
  const [file] = readdirSync(join(box.home, "oauth"));
  expect(statSync(join(box.home, "oauth", file)).mode & 0o777).toBe(0o600);

  state.access = "expired";
  expect((await call(behest, "far.echo")).output).toMatch(/^got Bearer/);
  expect(state.issued).toBe(2);
  expect(leaks(box.home, "access-token-")).toBe(false);

  state.access = state.refresh = "revoked";
  expect(failureOf(await call(behest, "far.echo"))).toMatchObject(needsLogin);
  await behest.mcp.logout("far");
  expect(readdirSync(join(box.home, "oauth"))).toEqual([]);
});

test("an address that answers with other JSON is said not to speak MCP", async () => {
  const { url } = await loopback(() => ({ hello: "world" }));
  const behest = await sandbox().open();
  await expect(behest.mcp.add("far", { url })).rejects.toThrow("not an MCP message");
});
