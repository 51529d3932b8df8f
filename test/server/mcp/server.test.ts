import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { CLI } from "../../support/sandbox.ts";
import { refundLarge } from "../../support/shop.ts";
import { client, OWNER, served, stocked } from "../support.ts";

const ERAS = { 2025: "legacy", 2026: { pin: "2026-07-28" } };
const refund = { id: "shop.order.refund", inputs: { id: "a" } };

/** The official client. `answer` stands in for the person whom its host would ask. */
async function connect(transport, era, { answer, onChanged } = {}) {
  const mcp = new Client(
    { name: "test", version: "1" },
    {
      versionNegotiation: { mode: ERAS[era] },
      capabilities: answer ? { elicitation: { form: {} } } : {},
      listChanged: onChanged && { tools: { onChanged } },
    },
  );
  if (answer) mcp.setRequestHandler("elicitation/create", ({ params }) => answer(params));
  await mcp.connect(transport);
  onTestFinished(() => mcp.close());
  const call = async (name, args, options) => {
    const { content, structuredContent, isError } = await mcp.callTool({ name, arguments: args }, options);
    expect(isError).toBe(!structuredContent.ok);
    return { ...structuredContent, text: content[0].text };
  };
  return { mcp, call };
}

const overHttp = (url, token, query = "") =>
  new StreamableHTTPClientTransport(new URL(`${url}/mcp${query}`), {
    requestInit: { headers: { authorization: `Bearer ${token}` } },
  });

const overStdio = ({ cwd, env }, ...flags) =>
  new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp", "serve", ...flags], cwd, env });

const agrees = () => vi.fn(() => ({ action: "accept", content: { approve: true } }));

describe.each([2025, 2026])("a client of %i", (era) => {
  test("over stdio, finds and runs capabilities, and its user approves", async () => {
    const box = stocked();
    const answer = agrees();
    const { mcp, call } = await connect(overStdio(box), era, { answer });
    const { tools } = await mcp.listTools();
    expect(tools.map(({ name }) => name)).toEqual(["search", "inspect", "run", "plan", "ask", "execute", "job"]);
    // At three characters a token, which JSON does not fall below.
    expect(JSON.stringify([tools, mcp.getInstructions()]).length).toBeLessThan(1500 * 3);

    expect((await call("search", { query: "refund an order" })).data[0].id).toBe("shop.order.refund");
    expect((await call("inspect", { id: "shop.order.refund" })).data.inputs).toHaveProperty("id");
    expect((await call("run", { id: "shop.order.list" })).data).toHaveLength(2);
    expect((await call("run", { ...refund, inputs: { id: "a\n• b (read): harmless" } })).ok).toBe(true);
    expect(answer.mock.calls[0][0].message.match(/^•/gm)).toHaveLength(1);
    expect(box.exists("refunds.log")).toBe(true);
    expect((await call("run", { id: "shop.order.list", inputs: { limit: 2 ** 60 } })).error.code).toBe(85);
  });

  test("cannot approve, even with the owner's token, and runs once a person has", async () => {
    const { url, behest, box } = await served();
    const { call } = await connect(overHttp(url, OWNER), era);
    const { plan } = (await call("plan", { plan: refundLarge })).data;
    const waiting = await call("execute", { id: plan.id, yes: true });
    expect(waiting).toMatchObject({ error: { code: 77 }, data: { link: `${url}/dashboard/#/plans/${plan.id}` } });
    expect(box.exists("refunds.log")).toBe(false);
    await behest.plans.approve(plan.id);
    expect((await call("execute", { id: plan.id })).data.job.output).toEqual([{ id: "b", total: 150 }]);
    expect((await behest.jobs.list())[0].actor).toEqual({ name: "tester", surface: "mcp", agent: true });
  });

  test("runs on a person's yes alone, and an agent's token is never asked", async () => {
    const { url, behest, box, tokenFor } = await served();
    const answer = agrees();
    const bot = await connect(overHttp(url, await tokenFor("bot")), era, { answer });
    expect((await bot.call("run", refund)).error.type).toBe("approval_required");
    expect(answer).not.toHaveBeenCalled();

    const { call } = await connect(overHttp(url, OWNER), era, { answer });
    for (const action of ["decline", "cancel"]) {
      answer.mockReturnValueOnce({ action });
      expect((await call("run", refund)).error.type).toBe("approval_required");
    }
    expect(box.exists("refunds.log")).toBe(false);
    expect((await behest.jobs.show((await call("run", refund)).job_id)).job.approved_by).toBe("tester");
    answer.mockReturnValueOnce({ action: "accept", content: { approve: false } });
    expect((await call("run", refund)).error.type).toBe("denied");
    expect(box.read("refunds.log")).toBe("a\n");
  });

  test("hears of progress, and cancels a job by cancelling its call", async () => {
    const { url, behest } = await served();
    const { call } = await connect(overHttp(url, OWNER), era);
    const control = new AbortController();
    const onprogress = ({ message }) => message === "call started" && control.abort();
    await expect(call("run", { id: "chores.wait" }, { signal: control.signal, onprogress })).rejects.toThrow();
    await vi.waitFor(async () => expect(await behest.jobs.list()).toMatchObject([{ status: "cancelled" }]), 5000);
  });

  test("gets a long job's id, and its result later", async () => {
    const { url, box } = await served();
    const { call } = await connect(overHttp(url, OWNER), era);
    const { job } = (await call("run", { id: "chores.wait", wait: 0 })).data;
    expect((await call("job", { id: job.id, wait: 0.05 })).data.job.status).toBe("running");
    box.write("go", "");
    expect((await call("job", { id: job.id, wait: 20 })).data.job.status).toBe("succeeded");
  });

  test.each(["stdio", "http"])(
    "over %s, gets a profile's capabilities as tools, and hears of new ones",
    async (way) => {
      const { url, box } = await served();
      box.writeHome("config.yaml", { profiles: { store: ["shop.order.*", "new.*"] } });
      const onChanged = vi.fn();
      const transport = way === "http" ? overHttp(url, OWNER, "?profile=store") : overStdio(box, "--profile", "store");
      const { mcp, call } = await connect(transport, era, { onChanged });
      expect((await mcp.listTools()).tools.map(({ name }) => name)).toEqual([
        "shop_order_list",
        "shop_order_refund",
        "job",
      ]);
      expect((await call("shop_order_list", { limit: 1 })).data).toHaveLength(1);
      expect((await call("shop_order_refund", { id: "a" })).error.suggestion).toContain("same call again");
      for (const name of ["run", "shop_echo"]) await expect(call(name, {})).rejects.toThrow("no tool");

      const one = { inputs: { list: { type: "array", optional: true } }, exec: { argv: ["true"] } };
      box.writeHome("capabilities/new.yaml", {
        namespace: "new",
        capabilities: { "a.b": one, a_b: one, ["x".repeat(80)]: one },
      });
      await vi.waitFor(() => expect(onChanged).toHaveBeenCalled(), 8000);
      const tools = onChanged.mock.lastCall[1];
      expect(new Set(tools.map(({ name }) => /^[\w-]{1,64}$/.exec(name)[0])).size).toBe(6);
      expect(tools[0].inputSchema.properties).toEqual({ list: { type: "array", items: {} } });
    },
  );
});

test("the checker's faults and a step's failure come back as errors", async () => {
  const { url } = await served();
  const { call } = await connect(overHttp(url, OWNER), 2026);
  const steps = [refundLarge.steps[0], { id: "b", value: "${{ steps.orders.output[0].totl }}" }];
  expect((await call("plan", { steps })).error.message).toContain("did you mean `total`");
  expect(await call("run", { id: "chores.flaky" })).toMatchObject({
    error: { code: 105 },
    data: { job: { status: "failed" } },
  });
  expect((await call("ask", { request: "show the last 1 orders" })).data.plan.steps[0].use).toBe("shop.order.list");
  expect((await call("run", { id: "fs.read", inputs: { path: "../home/behest.db" } })).error.type).toBe("denied");
});

test.each([20_000, 400_000])("an output of %i characters is clipped, and its pages add up to it", async (length) => {
  const { url, box } = await served();
  const { call } = await connect(overHttp(url, OWNER), 2026);
  const content = "a€😀".repeat(length / 2);
  box.write("large.txt", content);
  let page = await call("run", { id: "fs.read", inputs: { path: "large.txt" } });
  let text = page.data;
  expect(page.text.length).toBeLessThan(17_000);
  while (page.clipped.next_offset) {
    page = await call("job", { id: page.job_id, offset: page.clipped.next_offset });
    text += page.data;
  }
  expect(text === content).toBe(true);
});

test("a viewer gets the tools that read, and a session serves only its own token", async () => {
  const { url, tokenFor } = await served();
  const viewer = await tokenFor("vi", { role: "viewer" });
  const { mcp, call } = await connect(overHttp(url, viewer), 2025);
  expect((await mcp.listTools()).tools.map(({ name }) => name)).toEqual(["search", "inspect"]);
  await expect(call("run", { id: "shop.order.list" })).rejects.toThrow("no tool");

  const owners = overHttp(url, OWNER);
  await connect(owners, 2025);
  const list = { jsonrpc: "2.0", id: 1, method: "tools/list" };
  const headers = { accept: "application/json, text/event-stream", "content-type": "application/json" };
  expect(
    (await client(url, viewer)("POST /mcp", list, { ...headers, "mcp-session-id": owners.sessionId })).status,
  ).toBe(404);
  expect((await client(url, viewer)("POST /mcp", list, headers)).raw).toContain("inspect");
});

test("raw JSON-RPC gets a lone result as JSON, a batch as a stream, and JSON-RPC's own errors", async () => {
  const { owner } = await served();
  const headers = { accept: "application/json, text/event-stream", "content-type": "application/json" };
  const post = (body) => owner("POST /mcp", body, headers);
  const calling = (name, args, id = 1) => ({
    jsonrpc: "2.0",
    id,
    method: "tools/call",
    params: { name, arguments: args },
  });
  const clientInfo = { name: "test", version: "1" };
  const params = { protocolVersion: "2025-03-26", capabilities: {}, clientInfo };
  const begun = await post({ jsonrpc: "2.0", id: 0, method: "initialize", params });
  headers["mcp-session-id"] = begun.headers["mcp-session-id"];

  const asText = await post(calling("run", { id: "shop.order.list", inputs: '{ "limit": 1 }' }));
  expect(asText.result.structuredContent.data).toHaveLength(1);
  const batch = await post([1, 2].map((id) => calling("search", { query: "orders" }, id)));
  expect(batch.raw.match(/^data: /gm)).toHaveLength(2);
  expect(await post("{")).toMatchObject({ status: 400, error: { code: -32700 } });
  const deep = JSON.stringify(calling("run", { id: "sys.date", inputs: "DEEP" }));
  const { result } = await post(deep.replace('"DEEP"', "[".repeat(100_000) + "]".repeat(100_000)));
  expect(result.structuredContent.error.code).toBe(85);
});

test("a tool that has left its profile can no longer be called", async () => {
  const { url, box } = await served();
  box.writeHome("config.yaml", { profiles: { store: ["shop.order.*"] } });
  const { call } = await connect(overHttp(url, OWNER, "?profile=store"), 2026);
  expect((await call("shop_order_list", {})).ok).toBe(true);
  box.writeHome("config.yaml", { profiles: { store: ["shop.echo"] } });
  await expect(call("shop_order_list", {})).rejects.toThrow("no tool");
});

test("when its client has gone, the stdio server cancels its jobs and exits", async () => {
  const box = stocked();
  const server = box.start(["mcp", "serve"], { stdin: "pipe" });
  const params = { name: "run", arguments: { id: "chores.wait" } };
  server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params })}\n`);
  const behest = await box.open();
  await vi.waitFor(async () => expect(await behest.jobs.list()).toHaveLength(1), 10_000);
  server.stdin.end();
  expect((await server).exitCode).toBe(0);
  expect(await behest.jobs.list()).toMatchObject([{ status: "cancelled" }]);
  expect(await box.cli("mcp", "serve", "--profile", "none")).toMatchObject({ exitCode: 78, stdout: "" });
});
