import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { execa } from "execa";
import { Server as ProxyServer } from "proxy-chain";
import { describe, expect, onTestFinished, test } from "vitest";
import { proxyFor } from "../../../src/drivers/http/proxy.ts";
import { findProgram } from "../../../src/platform/programs.ts";
import { Store } from "../../../src/temporal/store.ts";
import { completion } from "../../support/model.ts";
import { loopback, sandbox } from "../../support/sandbox.ts";

const variables = (values) => ({ variable: (name) => values[name] });

/** A real proxy. It alone can reach `shop.test`, because it takes every name to mean this machine. */
async function realProxy() {
  const hosts = [];
  const dnsLookup = (_host, { all }, done) =>
    all ? done(null, [{ address: "127.0.0.1", family: 4 }]) : done(null, "127.0.0.1", 4);
  const server = new ProxyServer({
    host: "127.0.0.1",
    port: 0,
    prepareRequestFunction({ username, password, hostname }) {
      hosts.push(hostname);
      return { requestAuthentication: username !== "ann" || password !== "p@ss word", dnsLookup };
    },
  });
  await server.listen();
  onTestFinished(() => server.close(true));
  const host = `127.0.0.1:${server.port}`;
  return { hosts, host, url: `http://ann:p%40ss%20word@${host}` };
}

/** One server for every kind of call: a plain request, an OpenAPI document, a model and an MCP tool. */
function answer({ url, body }) {
  if (url === "/api.json") return { openapi: "3.0.3", paths: { "/ping": { get: { operationId: "ping" } } } };
  if (url === "/v1/chat/completions") return completion("In short.");
  if (url !== "/mcp") return { pong: true };
  const { id, method } = JSON.parse(body || "{}");
  const result = {
    initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } },
    "tools/list": { tools: [{ name: "hello", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: "Hello." }] },
  }[method];
  return result && { jsonrpc: "2.0", id, result };
}

/** That server behind TLS, with a certificate for `shop.test` from an authority that is made here. */
async function privateServer(folder) {
  const issue = (name, ...flags) => {
    const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", `${name}.key`];
    const args = ["req", "-x509", ...key, "-subj", `/CN=${name}`, "-out", `${name}.pem`, ...flags];
    execFileSync("openssl", args, { cwd: folder, stdio: "ignore" });
  };
  issue("authority");
  issue("shop", "-CA", "authority.pem", "-CAkey", "authority.key", "-addext", "subjectAltName=DNS:shop.test");
  const [key, cert] = ["shop.key", "shop.pem"].map((name) => readFileSync(join(folder, name)));
  const server = createServer({ key, cert }, async (request, response) => {
    const reply = answer({ url: request.url, body: await text(request) });
    if (!reply) return response.writeHead(request.method === "POST" ? 202 : 405).end();
    response.setHeader("content-type", "application/json").end(JSON.stringify(reply));
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `https://shop.test:${server.address().port}`, authority: join(folder, "authority.pem") };
}

describe.skipIf(!findProgram("openssl", process.env))("through a proxy, to a server with a private authority", () => {
  async function setUp() {
    const box = sandbox();
    const [proxy, server] = [await realProxy(), await privateServer(box.root)];
    box.writeHome(".env", `HTTPS_PROXY=${proxy.url}\nOPENAI_BASE_URL=${server.url}/v1\n`);
    const commands = [
      ["http", "get", `${server.url}/ping`],
      ["openapi", "add", "shop", `${server.url}/api.json`],
      ["mcp", "add", "far", "--url", `${server.url}/mcp`],
      ["llm", "summarize", "A long text.", "--yes"],
    ];
    return { box, proxy, server, commands };
  }

  test("a request, an import, an operation, an MCP tool and the model all work", async () => {
    const { box, proxy, server, commands } = await setUp();
    const outputs = [];
    for (const command of [...commands, ["shop", "ping"], ["far", "hello", "--yes"]]) {
      const { error, data } = await box.cli(...command, { env: { NODE_EXTRA_CA_CERTS: server.authority } });
      expect(error, command.join(" ")).toBeUndefined();
      outputs.push(data.added ?? data.output ?? data);
    }
    expect(outputs).toEqual([{ pong: true }, 1, 1, "In short.", { pong: true }, "Hello."]);
    expect(new Set(proxy.hosts)).toEqual(new Set(["shop.test"]));
  });

  test("each names NODE_EXTRA_CA_CERTS if the authority is not known", async () => {
    const { box, commands } = await setUp();
    for (const command of commands) {
      const { exitCode, stdout } = await box.cli(...command);
      expect([exitCode, stdout], command.join(" ")).toEqual([105, expect.stringContaining("NODE_EXTRA_CA_CERTS")]);
    }
  });
});

test("Temporal's S3 store goes through the proxy, states an upload's length, and tries again when S3 is busy", async () => {
  const { url, requests } = await loopback(({ method }, response) => {
    if (requests.length === 1) return response.writeHead(503).end("<Code>SlowDown</Code>");
    return response.end(method === "GET" ? requests[1].body : "");
  });
  const box = sandbox({
    HTTP_PROXY: (await realProxy()).url,
    AWS_ENDPOINT_URL: url.replace("127.0.0.1", "shop.test"),
    AWS_ACCESS_KEY_ID: "key-id",
    AWS_SECRET_ACCESS_KEY: "key-secret",
  });
  box.writeHome("config.yaml", { temporal: { store: "s3://bucket" } });
  const { codec } = new Store((await box.open()).context.home);
  const data = Buffer.from("0123456789".repeat(250_000));
  const [decoded] = await codec.decode(await codec.encode([{ metadata: {}, data }]));
  expect(data.equals(decoded.data)).toBe(true);
  expect(requests.map(({ method }) => method)).toEqual(["PUT", "PUT", "GET"]);
  expect(requests[1].headers).toMatchObject({
    "content-length": "2500000",
    authorization: expect.stringMatching(/^AWS4-HMAC/),
  });
});

describe("a write", () => {
  async function post(env, url) {
    const { job } = await (await sandbox(env).open()).run(
      "http.request",
      { method: "POST", url, body: "hi" },
      { yes: true },
    );
    return job;
  }

  test("reaches a plain server through the proxy, which keeps its password to itself", async () => {
    const [proxy, { url, requests }] = [await realProxy(), await loopback(answer)];
    expect((await post({ http_proxy: proxy.url }, url.replace("127.0.0.1", "shop.test"))).status).toBe("succeeded");
    expect(requests).toEqual([expect.objectContaining({ method: "POST", body: "hi" })]);
    expect(requests[0].headers).not.toHaveProperty("proxy-authorization");
  });

  test.each(["http", "https"])(
    "over %s that the proxy refuses has plainly failed, and shows no password",
    async (scheme) => {
      const proxy = await realProxy();
      const job = await post({ ALL_PROXY: `http://ann:wrong-word@${proxy.host}` }, `${scheme}://shop.test:1/`);
      expect(job.steps[0]).toMatchObject({ status: "failed", error: { message: expect.stringContaining("407") } });
      expect(JSON.stringify(job)).not.toContain("wrong-word");
    },
  );
});

describe("the choice of a proxy", () => {
  const PROXY = "http://proxy.test:3128";

  test.each([
    ["http://localhost:11434", "", false],
    ["http://app.localhost", "", false],
    ["http://127.0.0.2", "", false],
    ["http://[::1]:8080", "", false],
    ["http://192.0.2.7", "192.0.2.0/24", false],
    ["http://192.0.2.7", "192.0.3.0/24, 2.7, 192.0.2.7/99", true],
    ["http://[2001:db8::1]", "2001:db8::/32", false],
    ["http://[2001:db8::1]", "[2001:db8::1]", false],
    ["http://shop.test:8080", "shop.test:8080", false],
    ["http://shop.test", "shop.test:8080", true],
    ["http://a.shop.test", "*.shop.test", false],
  ])("for %s with NO_PROXY=%s", (url, NO_PROXY, isProxied) => {
    expect(proxyFor(new URL(url), variables({ HTTP_PROXY: PROXY, NO_PROXY }))?.origin).toBe(
      isProxied ? PROXY : undefined,
    );
  });

  test("goes by the request's scheme, takes a bare host, and refuses SOCKS", () => {
    const url = new URL("https://shop.test");
    expect(proxyFor(url, variables({ HTTP_PROXY: PROXY }))).toBeUndefined();
    expect(proxyFor(url, variables({ HTTPS_PROXY: "proxy.test:3128" })).origin).toBe(PROXY);
    expect(() => proxyFor(url, variables({ ALL_PROXY: "socks5://proxy.test" }))).toThrow("ALL_PROXY");
  });

  test.skipIf(!findProgram("curl", process.env))("is curl's, for each pairing of a name and a list", async () => {
    const [proxy, direct] = [await loopback(() => true), await loopback(() => false)];
    const { port } = new URL(direct.url);
    for (const host of ["shop.test", "api.shop.test", "myshop.test"]) {
      for (const no_proxy of ["*", "shop.test", ".shop.test", "SHOP.test", "other.test, api.shop.test", "hop.test"]) {
        const env = { http_proxy: proxy.url, no_proxy };
        const args = ["-qs", "--resolve", `${host}:${port}:127.0.0.1`, `http://${host}:${port}`];
        const { stdout } = await execa("curl", args, { env: { ...env, PATH: process.env.PATH }, extendEnv: false });
        const isProxied = proxyFor(new URL(`http://${host}:${port}`), variables(env)) !== undefined;
        expect(String(isProxied), `${host} with ${no_proxy}`).toBe(stdout);
      }
    }
  });
});
