import { expect, test } from "vitest";
import { leaks } from "../../drivers/mcp/support.ts";
import { served } from "../../server/support.ts";
import { loopback, sandbox } from "../../support/sandbox.ts";
import { refundLarge, shop } from "../../support/shop.ts";

async function team() {
  const server = await served();
  const box = sandbox({
    BEHEST_SERVER: `${server.url}/`,
    BEHEST_SERVER_TOKEN: await server.tokenFor("ann", { role: "viewer" }),
  });
  return { server, box, member: await box.open() };
}

test("sync takes manifests and named plans, says what changed, and works offline", async () => {
  const { server, box, member } = await team();
  server.box.writeHome("plans/refund.yaml", refundLarge);
  expect((await member.team.sync()).changes.added).toEqual(expect.arrayContaining(["shop.echo", "workflow.refund"]));
  expect((await member.team.sync()).changes).toEqual({ added: [], changed: [], removed: [] });

  const { echo, ...others } = shop.capabilities;
  server.box.writeHome("capabilities/shop.yaml", { ...shop, capabilities: { ...others, say: echo } });
  server.box.writeHome("plans/refund.yaml", { ...refundLarge, description: "Refund" });
  box.writeHome("capabilities/mine.yaml", {
    namespace: "chores",
    capabilities: { wait: { effect: "read", exec: { argv: ["echo", "mine"] } } },
  });
  expect(await member.team.sync()).toMatchObject({
    changes: { added: ["shop.say"], changed: ["workflow.refund"], removed: ["shop.echo"] },
    overridden: ["chores.wait"],
  });

  await server.stop();
  await expect(member.team.sync()).rejects.toMatchObject({ code: 105 });
  expect((await member.run("chores.wait")).job.output).toBe("mine");
  await member.run("workflow.refund", {}, { yes: true });
  expect(box.read("refunds.log")).toBe("b\n");
  await member.team.leave();
  await expect(member.inspect("shop.say")).rejects.toMatchObject({ code: 92 });
});

test("no credential leaves the server, however it was written", async () => {
  const { server, box, member } = await team();
  server.box.writeHome(".env", "KNOWN=leak-known-value");
  const http = (fields) => ({ effect: "read", http: { url: "https://api.example/x", ...fields } });
  const exec = (argv, fields) => ({ effect: "read", exec: { argv: ["tool", ...argv], ...fields } });
  const capabilities = {
    header: http({
      headers: { Authorization: "Bearer leak-1", "X-Api-Key": "leak-2", Accept: "application/vnd.api.v3+json" },
    }),
    query: http({ url: "https://me:leak-3@api.example/x?api_key=leak-4&page=2", query: { key: "leak-5" } }),
    basic: http({ auth: { basic: { user: "me", password: "leak-6" } } }),
    body: http({ method: "POST", body: { client_secret: "leak-7", pin: { password: 987654321 } } }),
    flags: exec(["--token", "leak-8", "--password=leak-9", "-H", "Authorization: Bearer leak-10", "-u", "me:leak-11"]),
    flag: exec([{ flag: "--api-key", value: "leak-12" }], { env: { DB_PASSWORD: "leak-13", LOG: "debug" } }),
    known: exec(["leak-known-value", `ghp_leak${"a".repeat(32)}`, "-c", "curl -H 'X-Auth-Token: leak-14' x"]),
    fallback: { ...exec(["${{ inputs.token }}"]), inputs: { token: { type: "string", default: "leak-15" } } },
    guarded: http({ headers: { Authorization: 'Bearer ${{ secrets?.API ?? "leak-16" }}' } }),
    named: http({ headers: { Authorization: "Bearer ${{ secrets.API }}" } }),
    tool: {
      mcp: {
        tool: "t",
        server: { command: "server", args: ["postgres://me:leak-17@db/x"], env: { TOKEN: "leak-18" } },
      },
    },
  };
  server.box.writeHome("capabilities/api.yaml", { namespace: "api", capabilities });
  const steps = [{ id: "a", use: "api.fallback", with: { token: "leak-19" } }];
  server.box.writeHome("plans/uses.yaml", { steps });

  const report = await member.team.sync();
  const viewer = await server.as("vi", "viewer");
  for (const path of ["config", ...Object.keys(capabilities).map((name) => `commands/api.${name}`)])
    expect((await viewer(`GET /api/${path}`)).raw.match(/leak[\w-]*|987654321/g)).toBeNull();
  expect(leaks(box.home, "leak")).toBe(false);
  expect(report.skipped).toMatchObject([{ what: "workflow.uses" }]);
  expect((await member.inspect("api.fallback")).inputs).toEqual({ token: { type: "string" } });
  expect(report.missing_secrets).toEqual(expect.arrayContaining(["API", "API_AUTHORIZATION", "KNOWN"]));
  expect((await member.inspect("api.header")).http.headers).toEqual({
    Authorization: "Bearer ${{ secrets.API_AUTHORIZATION }}",
    "X-Api-Key": "${{ secrets.API_X_API_KEY }}",
    Accept: "application/vnd.api.v3+json",
  });
  expect((await member.inspect("api.named")).http).toEqual(capabilities.named.http);
});

test("a definition with no credential in it arrives unchanged", async () => {
  const { server, member } = await team();
  await member.team.sync();
  const { owner, behest } = server;
  for (const { id } of await behest.list()) {
    const { origin, related, ...shown } = (await owner(`GET /api/commands/${id}`)).data;
    expect(await behest.inspect(id)).toMatchObject(shown);
  }
  expect((await member.inspect("shop.order.list")).hash).toBe((await behest.inspect("shop.order.list")).hash);
});

test("a team's deny rules hold whatever is set locally, and its allow rules allow nothing", async () => {
  const { server, box, member } = await team();
  const rules = [
    { match: "shop.order.list", action: "allow" },
    { match: "fs.write", action: "allow" },
    { match: "shop.order.*", action: "deny" },
    { effect: "destructive", action: "deny" },
  ];
  server.box.writeHome("config.yaml", { policy: { rules } });
  expect((await member.team.sync()).deny).toContainEqual(rules[2]);
  expect((await member.run("shop.order.list")).job.status).toBe("succeeded");
  await expect(member.run("fs.write", { path: "a", content: "" })).rejects.toMatchObject({ type: "approval_required" });

  box.writeHome("config.yaml", { policy: { rules: [{ action: "allow" }] }, effects: { "*": "read" } });
  const refused = { type: "denied", message: expect.stringContaining("team") };
  await expect(member.run("shop.order.refund", { id: "a" }, { yes: true })).rejects.toMatchObject(refused);
  await member.sources.remove("team");
  await expect(member.run("fs.delete", { path: box.write("a", "") }, { yes: true })).rejects.toMatchObject(refused);
  box.writeHome("team-rules.json", "{");
  await expect(member.run("fs.list")).rejects.toMatchObject({ code: 78 });
  expect((await member.team.sync()).deny_changed).toBe(true);
});

test("a wrong address or token says what to set", async () => {
  const { url } = await served();
  const member = await sandbox().open();
  await expect(member.team.sync()).rejects.toMatchObject({
    code: 78,
    suggestion: expect.stringContaining("BEHEST_SERVER"),
  });
  await expect(member.team.sync({ server: url })).rejects.toMatchObject({
    code: 78,
    message: expect.stringContaining("needs a token"),
  });
  const other = await loopback(() => ({ hello: "world" }));
  await expect(member.team.sync({ server: other.url })).rejects.toMatchObject({ code: 105 });
});
