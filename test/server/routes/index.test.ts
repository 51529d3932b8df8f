import { once } from "node:events";
import { expect, test, vi } from "vitest";
import { ROUTES } from "../../../src/server/routes/index.ts";
import { MOST_RUNNING, RunningJobs } from "../../../src/server/running-jobs.ts";
import { unruly } from "../../drivers/mcp/support.ts";
import { sandbox } from "../../support/sandbox.ts";
import { refundLarge } from "../../support/shop.ts";
import { client, OWNER, served } from "../support.ts";

const eventsIn = (raw) => Array.from(raw.matchAll(/^data: (.*)$/gm), ([, json]) => JSON.parse(json));

test("the catalogue is browsed, searched and switched", async () => {
  const { owner } = await served();
  expect((await owner("GET /api/tree")).data).toContainEqual({
    name: "shop",
    description: "The shop's tools",
    count: 3,
  });
  expect((await owner("GET /api/tree/shop")).data).toMatchObject([{ id: "shop.echo" }, { name: "order", count: 2 }]);
  expect((await owner("GET /api/tree/shop/order")).data.map(({ name }) => name)).toEqual(["list", "refund"]);
  expect((await owner("GET /api/command/shop/order/refund")).data.effect).toBe("write");
  expect((await owner("GET /api/search?q=refund+an+order&limit=1")).data).toMatchObject([{ id: "shop.order.refund" }]);
  expect((await owner("GET /api/tree/nothing")).status).toBe(404);

  await owner("PATCH /api/commands/shop.echo", { enabled: false });
  expect((await owner("GET /api/commands?namespace=shop")).data).toHaveLength(2);
  expect((await owner("GET /api/commands?namespace=shop&disabled=true")).data[0]).toMatchObject({ enabled: false });
});

test("a capability is created, replaced and removed, and its neighbours stay", async () => {
  const { owner } = await served();
  const says = (word) => ({ effect: "read", exec: { argv: ["echo", word] } });
  const named = { namespace: "demo", resource: "word", action: "say" };
  expect((await owner("POST /api/commands", { ...named, ...says("one") })).ok).toBe(true);
  expect((await owner("POST /api/commands", { ...named, ...says("two") })).status).toBe(400);
  expect((await owner("POST /api/run", { id: "demo.word.say" })).data).toBe("one");
  await owner("PUT /api/commands/demo.word.say", { definition: says("two") });
  expect((await owner("PUT /api/commands/demo.word.say", { effect: "read" })).status).toBe(422);
  expect((await owner("POST /api/run", { id: "demo.word.say" })).data).toBe("two");
  expect((await owner("POST /api/commands", { id: "../x.y", ...says("out") })).status).toBe(400);

  for (const id of ["demo.word.say", "shop.echo"]) await owner(`DELETE /api/commands/${id}`);
  expect((await owner("GET /api/commands/demo.word.say")).status).toBe(404);
  expect((await owner("GET /api/commands?namespace=shop")).data).toHaveLength(2);
  expect((await owner("DELETE /api/commands/fs.read")).status).toBe(400);
});

test("specs and MCP servers are added, listed and removed", async () => {
  const { owner, url } = await served();
  const document = { openapi: "3.0.0", paths: { "/health": { get: { operationId: "up" } } } };
  expect((await owner("POST /api/specs", { name: "self", document, base_url: url })).data.added).toBe(1);
  expect((await owner("POST /api/run", { id: "self.up" })).data.data.status).toBe("ok");
  const added = await owner("POST /api/mcp", { name: "tools", ...unruly(), env: { API_KEY: "hunter2hunter2" } });
  expect(added.data.added).toBeGreaterThan(0);
  const sources = await owner("GET /api/sources");
  expect(sources.data).toHaveLength(2);
  expect(sources.raw).not.toContain("hunter2");
  for (const path of ["specs/self", "mcp/tools"]) {
    expect((await owner(`DELETE /api/${path}`)).ok).toBe(true);
    expect((await owner(`GET /api/${path}`)).status).toBe(404);
  }
});

test("another behest imports the OpenAPI document whole, and calls the server through it", async () => {
  const { url } = await served();
  const other = await sandbox({ REMOTE_TOKEN: OWNER }).open();
  const report = await other.sources.add({ name: "remote", kind: "openapi", location: `${url}/openapi.json` });
  expect(report).toEqual({ added: ROUTES.length, skipped: [] });
  const { job } = await other.run("remote.run", { id: "shop.order.list", inputs: { limit: 1 } }, { yes: true });
  expect(job.output.data).toEqual([{ id: "a", total: 50 }]);
  expect((await other.run("remote.jobs.list", { limit: 5 })).job.output.data).toHaveLength(1);
});

test("a plan is stored, edited, compared, run with inputs and saved", async () => {
  const { owner, box } = await served();
  const { plan, verdict } = (await owner("POST /api/plans", refundLarge)).data;
  expect(verdict.action).toBe("ask");
  const yaml = (await owner(`GET /api/plans/${plan.id}/export`)).data;
  const edited = (await owner(`PUT /api/plans/${plan.id}`, { plan: yaml.replace("open", "paid") })).data.plan;
  expect((await owner(`GET /api/plans/${edited.id}/diff`)).data.diff).toMatch(/^\+.*paid/m);
  expect((await owner(`POST /api/plans/${edited.id}/execute`)).status).toBe(409);
  const ran = await owner(`POST /api/plans/${edited.id}/execute`, { inputs: { above: 10 }, yes: true });
  expect(ran.data.job.output).toHaveLength(2);
  expect(box.read("refunds.log")).toHaveLength(4);
  expect((await owner(`POST /api/plans/${plan.id}/save`, { name: "refund" })).data.id).toBe("workflow.refund");
  expect((await owner("GET /api/jobs/stats")).raw).toContain("shop.order.refund");
  const faulty = await owner("POST /api/plans", { steps: [{ id: "a", use: "shop.order.lst" }] });
  expect(faulty).toMatchObject({ status: 422, error: { suggestion: expect.stringContaining("shop.order.list") } });
});

test("ask drafts without running, unless it is told to", async () => {
  const { owner } = await served();
  const request = "show the last 1 orders";
  expect((await owner("POST /api/ask", { request })).data).not.toHaveProperty("job");
  expect((await owner("POST /api/ask", { request, yes: true })).data.job.output).toEqual([{ id: "a", total: 50 }]);
});

test("long integers keep their digits both ways", async () => {
  const { owner } = await served();
  const { raw } = await owner("POST /api/execute", '{"steps":[{"id":"n","value":12345678901234567891}]}');
  expect(raw).toContain('"output":12345678901234567891');
});

test("a stream follows a job, and picks up after the last event seen", async () => {
  const { owner, box } = await served();
  const { status, job_id } = await owner("POST /api/run", { id: "chores.wait", wait: 0 });
  expect(status).toBe(202);
  const streaming = owner(`GET /api/jobs/${job_id}/events`);
  // A change of manifests leaves the running job alone.
  box.writeHome("capabilities/chores.yaml", { namespace: "chores", capabilities: {} });
  expect((await owner("GET /api/commands/chores.wait")).status).toBe(404);
  box.write("go", "");
  const all = eventsIn((await streaming).raw);
  expect(all.at(-1)).toMatchObject({ type: "job.finished", status: "succeeded" });
  const rest = await owner(`GET /api/jobs/${job_id}/events`, undefined, { "last-event-id": String(all[1].seq) });
  expect(eventsIn(rest.raw)).toEqual(all.slice(2));
  expect(eventsIn((await owner(`GET /api/jobs/${job_id}/events?after=${all[1].seq}`)).raw)).toEqual(all.slice(2));
});

test("a job is cancelled, and a failed one resumed", async () => {
  const { owner, box } = await served();
  const { job_id } = await owner("POST /api/run", { id: "chores.wait", wait: 0 });
  expect((await owner(`POST /api/jobs/${job_id}/cancel`)).data.job.status).toBe("cancelled");
  expect((await owner(`GET /api/jobs/${job_id}/summary`)).data).toMatchObject({ title: "chores.wait" });
  const failed = await owner("POST /api/run", { id: "chores.flaky" });
  expect(failed).toMatchObject({ status: 424, error: { code: 105 }, data: { job: { status: "failed" } } });
  expect((await owner("GET /api/jobs?status=failed")).data).toMatchObject([{ id: failed.job_id }]);
  box.write("go", "");
  expect((await owner(`POST /api/jobs/${failed.job_id}/resume`)).data.job.status).toBe("succeeded");
});

test("stopping the server cancels its jobs, and their callers hear of it", async () => {
  const { owner, behest, stop } = await served();
  const waiting = owner("POST /api/run", { id: "chores.wait" });
  await vi.waitFor(async () => expect(await behest.jobs.list()).toHaveLength(1), 5000);
  await stop();
  expect((await waiting).error.code).toBe(130);
  expect(await behest.jobs.list()).toMatchObject([{ status: "cancelled" }]);
});

test("past its limit of running jobs, the server refuses more", async () => {
  const runs = new RunningJobs();
  const untilCancelled = ({ signal }) => once(signal, "abort");
  const start = () => runs.start(undefined, untilCancelled, { wait: 0 });
  for (let count = 0; count < MOST_RUNNING; count++) start();
  await expect(start()).rejects.toMatchObject({ status: 429, retryable: true });
  await runs.stop();
});

test("a malformed policy refuses everything until it is corrected", async () => {
  const { owner, box, url } = await served();
  box.writeHome("config.yaml", "policy: { rules: [{ action: maybe }] }");
  expect((await owner("POST /api/run", { id: "shop.order.list" })).error.code).toBe(78);
  expect((await owner("POST /api/run", "{")).error.code).toBe(85);
  expect((await client(url)("POST /api/session", { code: "x" })).raw).not.toContain("maybe");
  box.writeHome("config.yaml", "");
  expect((await owner("POST /api/run", { id: "shop.order.list" })).ok).toBe(true);
});

test("a webhook starts its one plan, with the fields that the plan declares", async () => {
  const { url, box, behest, tokenFor, owner } = await served();
  const steps = [{ id: "note", value: "${{ inputs.ref }} ${{ inputs.times }} ${{ inputs.body.extra }}" }];
  const inputs = { ref: { type: "string" }, times: { type: "integer", default: 1 }, body: { type: "object" } };
  box.writeHome("plans/note.yaml", { inputs, steps });
  const token = await tokenFor("ci", { plan: "note" });
  const started = await client(url)(`POST /api/hooks/ci?token=${token}`, {
    ref: "${{ 1 + 1 }}",
    extra: "x",
    name: "y",
  });
  expect(started).toMatchObject({ status: 202, data: { status: "started" } });
  const { job } = await behest.jobs.watch(started.job_id);
  expect(job).toMatchObject({ output: "${{ 1 + 1 }} 1 x", actor: { name: "ci", surface: "webhook", agent: true } });

  const hook = client(url, token);
  const form = await hook("POST /api/hooks/ci", "ref=a+b&times=3&extra=y", {
    "content-type": "application/x-www-form-urlencoded",
  });
  expect((await behest.jobs.watch(form.job_id)).job.output).toBe("a b 3 y");
  expect((await hook("POST /api/hooks/ci", {})).status).toBe(422);
  expect((await hook("POST /api/hooks/other", { ref: "a" })).status).toBe(403);
  expect((await owner("POST /api/hooks/ci", { ref: "a" })).status).toBe(403);
  expect((await client(url)(`GET /api/me?token=${OWNER}`)).status).toBe(401);
});

test("a webhook's body is piped data, so sending it on waits for a person", async () => {
  const { url, box, behest, tokenFor } = await served();
  const steps = [{ id: "send", use: "http.get", with: { url: `${url}/health?\${{ inputs.text }}` } }];
  box.writeHome("plans/relay.yaml", { inputs: { text: { type: "string" } }, steps });
  box.writeHome("config.yaml", { policy: { rules: [{ action: "allow" }] } });
  const { data } = await client(url, await tokenFor("ci", { plan: "relay" }))("POST /api/hooks/ci", { text: "x" });
  expect(data.status).toBe("waiting");
  expect((await behest.plans.show(data.plan_id)).verdict.reasons.join()).toContain("sends data to");
  expect(await behest.jobs.list()).toEqual([]);
});

test("a whole manifest can be posted, and is defined whole or not at all", async () => {
  const { owner } = await served();
  const say = (word) => ({ effect: "read", exec: { argv: ["echo", word] } });
  const post = (capabilities) => owner("POST /api/commands", { namespace: "talk", capabilities });
  expect((await post({ hello: say("hello"), bad: { exec: {} } })).status).toBe(422);
  expect((await post({ hello: say("hello"), bye: say("bye") })).data.ids).toEqual(["talk.hello", "talk.bye"]);
  expect((await post({ other: say("other"), bye: say("again") })).status).toBe(400);
  expect((await owner("GET /api/commands/talk.other")).status).toBe(404);

  const changed = { namespace: "talk", capabilities: { bye: say("farewell") } };
  expect((await owner("PUT /api/commands/talk.hello", changed)).status).toBe(400);
  await owner("PUT /api/commands/talk.bye", changed);
  expect((await owner("POST /api/run", { id: "talk.bye" })).data).toBe("farewell");
});
