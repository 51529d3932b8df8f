import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { BODY_BYTES } from "../../src/server/body.ts";
import { partsOf } from "../../src/server/route.ts";
import { ROUTES } from "../../src/server/routes/index.ts";
import { leaks } from "../drivers/mcp/support.ts";
import { refundLarge } from "../support/shop.ts";
import { client, OWNER, served } from "./support.ts";

const lineOf = (route) => route.at.replace(/:\w+/g, "x");
const refund = { id: "shop.order.refund", inputs: { id: "a" } };

test("only health and the OpenAPI document answer without a token", async () => {
  const { url } = await served();
  const open = [];
  for (const line of [...ROUTES.map(lineOf), "POST /mcp", "GET /api/nothing"]) {
    const statuses = [(await client(url)(line)).status, (await client(url, "wrong")(line)).status];
    if (statuses.some((status) => status !== 401)) open.push(line);
  }
  expect(open).toEqual(["GET /health", "GET /openapi.json"]);
});

test("a viewer only reads, an agent only plans and runs, and a webhook does neither", async () => {
  const { as, behest, url, tokenFor, box } = await served();
  box.writeHome("plans/refund.yaml", refundLarge);
  const reachable = async (api, routes) => {
    const names = [];
    for (const route of routes) if ((await api(lineOf(route))).status !== 403) names.push(route.name);
    return names;
  };
  const guarded = ROUTES.filter(({ role }) => role !== "anyone");
  const changing = guarded.filter((route) => partsOf(route).method !== "GET");
  expect(await reachable(await as("vi", "viewer"), changing)).toEqual(["session.remove"]);
  expect(await reachable(await as("bot", "agent"), changing)).toEqual([
    ...["run", "ask", "plans.create", "plans.execute", "execute", "jobs.cancel", "jobs.resume", "jobs.replay"],
    "jobs.rollback",
    "undo.plan",
    "session.remove",
  ]);
  expect(await reachable(client(url, await tokenFor("x", { plan: "refund" })), guarded)).toEqual(["hooks.deliver"]);
  expect((await behest.tokens.list()).map(({ name }) => name).sort()).toEqual(["bot", "vi", "x"]);
});

test("a foreign Host or Origin is refused, and the public address is not foreign", async () => {
  const { owner, url } = await served({ publicUrl: "https://team.example/" });
  const status = async (headers, line = "GET /api/tree") => (await owner(line, undefined, headers)).status;
  for (const line of ["GET /api/tree", "GET /health", "GET /dashboard/", "POST /mcp"]) {
    for (const host of ["other.example", "localhost.other.example", "127.0.0.1.other.example:80"])
      expect(await status({ host }, line)).toBe(403);
    for (const origin of ["https://other.example", "null", "http://127.0.0.1:1", "http://team.example"])
      expect(await status({ origin }, line)).toBe(403);
  }
  expect(await status({ origin: url })).toBe(200);
  expect(await status({ host: "localhost:9000", origin: "http://localhost:9000" })).toBe(200);
  expect(await status({ host: "team.example", origin: "https://team.example" })).toBe(200);
  expect((await owner("POST /api/run", refund)).data.link).toMatch(
    /^https:\/\/team.example\/dashboard\/#\/plans\/\w+$/,
  );
});

test("pages cannot be framed, and no path leaves the dashboard's folder", async () => {
  const { url } = await served();
  const { headers } = await client(url)("GET /dashboard/");
  expect(headers["content-security-policy"]).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
  for (const path of ["..%2fcli.cjs", "%2e%2e/cli.cjs", "../cli.cjs"])
    expect((await client(url)(`GET /dashboard/${path}`)).status).toBeOneOf([400, 404]);
});

test("a token is stored hashed, and stops at once when it is revoked or expires", async () => {
  const { owner, url, box } = await served();
  const { token } = (await owner("POST /api/tokens", { name: "bot" })).data;
  const brief = (await owner("POST /api/tokens", { name: "brief", role: "viewer", expires: "1h" })).data.token;
  expect((await client(url, token)("GET /api/me")).data).toMatchObject({ name: "bot", role: "agent" });
  expect(leaks(box.home, token)).toBe(false);
  for (const name of ["bot", "tester", "dashboard", "a b"])
    expect((await owner("POST /api/tokens", { name })).status).toBe(400);

  await owner("DELETE /api/tokens/bot");
  expect((await client(url, token)("GET /api/me")).status).toBe(401);
  expect((await client(url, brief)("GET /api/me")).status).toBe(200);
  vi.setSystemTime(Date.now() + 3_601_000);
  const { status } = await client(url, brief)("GET /api/me").finally(() => vi.useRealTimers());
  expect(status).toBe(401);
});

test("with no BEHEST_TOKEN, the owner's is made and kept private", async () => {
  const { url, box, owner } = await served({ variables: { BEHEST_TOKEN: "" } });
  const file = join(box.home, "server", "token");
  expect(statSync(file).mode & 0o077).toBe(0);
  expect((await client(url, readFileSync(file, "utf8").trim())("GET /api/me")).data.role).toBe("owner");
  expect((await owner("GET /api/me")).status).toBe(401);
});

test("a sign-in code works once, and is no token itself", async () => {
  const { url, behest, tokenFor } = await served();
  const code = await behest.tokens.invite();
  expect((await client(url, code)("GET /api/me")).status).toBe(401);
  const browser = client(url, (await client(url)("POST /api/session", { code })).data.token);
  for (const other of [code, OWNER, await tokenFor("bot")])
    expect((await client(url)("POST /api/session", { code: other })).status).toBe(403);
  const { job_id } = await browser("POST /api/run", { ...refund, yes: true });
  expect((await behest.jobs.show(job_id)).job).toMatchObject({
    approved_by: "tester",
    actor: { surface: "dashboard" },
  });
  await browser("DELETE /api/session");
  expect((await browser("GET /api/me")).status).toBe(401);
});

test("an agent's write waits for the owner, whose approval covers one job", async () => {
  const { as, owner, box } = await served();
  const bot = await as("bot", "agent");
  const waiting = await bot("POST /api/run", { ...refund, yes: true });
  const { id } = waiting.data.plan;
  expect(waiting).toMatchObject({ status: 409, error: { code: 77, type: "approval_required" } });
  expect((await bot(`POST /api/plans/${id}/approve`)).status).toBe(403);
  expect((await owner("GET /api/plans?status=waiting")).data).toMatchObject([{ id, actor: { name: "bot" } }]);
  expect(box.exists("refunds.log")).toBe(false);

  await owner(`POST /api/plans/${id}/approve`);
  expect((await bot(`POST /api/plans/${id}/execute`)).data.job).toMatchObject({
    status: "succeeded",
    approved_by: "tester",
  });
  expect((await bot(`POST /api/plans/${id}/execute`)).status).toBe(409);
  await owner(`POST /api/plans/${id}/reject`, { reason: "Once is enough" });
  expect((await bot("POST /api/run", refund)).error.message).toContain("Once is enough");
  expect(box.read("refunds.log")).toBe("a\n");
});

test("an agent sees neither another's plans nor their jobs", async () => {
  const { as, owner } = await served();
  const [bot, other] = [await as("bot", "agent"), await as("other", "agent")];
  const definition = { steps: [{ id: "private", value: "for my eyes" }] };
  const [owners, others] = [await owner("POST /api/execute", definition), await other("POST /api/execute", definition)];
  const mine = (await bot("POST /api/plans", { steps: [{ id: "mine", value: 1 }] })).data.plan.id;
  for (const { id, plan_id } of [owners.data.job, others.data.job]) {
    const attempts = [
      ...["", "/summary", "/logs", "/events", "/output"].map((path) => bot(`GET /api/jobs/${id}${path}`)),
      ...["cancel", "resume", "rollback"].map((deed) => bot(`POST /api/jobs/${id}/${deed}`)),
      ...["", "/export", `/diff?to=${mine}`].map((path) => bot(`GET /api/plans/${plan_id}${path}`)),
      bot(`GET /api/plans/${mine}/diff?to=${plan_id}`),
      bot("POST /api/ask", { request: "again", revise: plan_id }),
    ];
    expect((await Promise.all(attempts)).map(({ status }) => status)).toEqual(attempts.map(() => 403));
    const prefix = plan_id.slice(0, 6);
    for (const line of [`POST /api/plans/${prefix}/execute`, `GET /api/jobs?plan=${prefix}`])
      expect((await bot(line)).status).toBe(404);
  }
  expect((await bot(`POST /api/plans/${others.data.job.plan_id}/execute`)).status).toBe(403);
  expect((await bot("GET /api/plans")).data.map(({ id }) => id)).toEqual([mine]);
  expect((await bot("GET /api/jobs")).data).toEqual([]);
  expect((await (await as("vi", "viewer"))("GET /api/jobs")).data).toHaveLength(2);
});

test("an agent cannot make the server read a plan file, its home, or outside its folder", async () => {
  const { as, box } = await served();
  const bot = await as("bot", "agent");
  const file = box.write("plan.yaml", { steps: [{ id: "a", value: "from the file" }] });
  for (const plan of [file, "plan.yaml", "./plan.yaml"])
    expect((await bot("POST /api/execute", { plan })).status).toBe(404);
  for (const path of [box.writeHome(".env", "A=b"), box.write("../outside.txt", "x")])
    expect((await bot("POST /api/run", { id: "fs.read", inputs: { path } })).status).toBe(403);
});

test("a body that is too large, malformed or misspelt gets a clear answer", async () => {
  const { owner } = await served();
  const large = JSON.stringify({ id: "x".repeat(BODY_BYTES) });
  expect((await owner("POST /api/run", large)).status).toBe(413);
  expect((await owner("POST /api/run", large, { "transfer-encoding": "chunked" })).status).toBe(413);
  for (const body of ["{", "[]", "null", `{"inputs":${'{"a":'.repeat(50_000)}1${"}".repeat(50_001)}`])
    expect((await owner("POST /api/run", body)).error.code).toBe(85);
  expect((await owner("POST /api/run", { id: "shop.echo", input: {} })).error.message).toContain(
    "did you mean `inputs`",
  );
  expect((await owner("GET /api/jobs?limit=-1")).status).toBe(400);
  expect((await owner("POST /api/run", '\ufeff{"id":"shop.order.list"}')).status).toBe(200);
});

test("a new owner's token in .env ends the old one from the next request", async () => {
  const { url, box } = await served({ variables: { BEHEST_TOKEN: undefined } });
  const statusOf = async (token) => (await client(url, token)("GET /api/me")).status;
  box.writeHome(".env", "BEHEST_TOKEN=the-first-token");
  expect(await statusOf("the-first-token")).toBe(200);
  box.writeHome(".env", "BEHEST_TOKEN=the-second-token");
  expect([await statusOf("the-first-token"), await statusOf("the-second-token")]).toEqual([401, 200]);
});
