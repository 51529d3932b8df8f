// No real tunnel is started here: fixtures/tunnel.cjs stands in for both programs, and PATH holds nothing else.

import { chmodSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { client, OWNER, stocked } from "./support.ts";

const STAND_IN = join(import.meta.dirname, "fixtures", "tunnel.cjs");
const PATIENTLY = { timeout: 30_000 };

function withPrograms(programs, variables = {}) {
  const box = stocked(variables);
  box.env.PATH = join(box.cwd, "bin");
  for (const name of programs) {
    chmodSync(box.write(`bin/${name}`, `#!/bin/sh\nexec '${process.execPath}' '${STAND_IN}' ${name} "$@"\n`), 0o755);
  }
  onTestFinished(() => box.cli("serve", "stop"));
  const log = join(box.root, "starts");
  const starts = () => (existsSync(log) ? readFileSync(log, "utf8").trim().split("\n").map(JSON.parse) : []);
  const set = (state) => writeFileSync(join(box.root, state), "");
  const address = async () => (await box.cli("serve", "status")).data.url;
  return { ...box, starts, set, address };
}

const isOpen = (url) => client(url)("GET /health").then(Boolean, () => false);

test.each(["ngrok", "cloudflared"])(
  "%s gives the address, is started again, and ends with the server",
  async (name) => {
    const { cli, starts, address } = withPrograms([name], { TUNNEL_NAME: "another-service" });
    const { data } = await cli("serve", "-d", "--port", "0", "--tunnel");
    expect(data.sign_in).toContain(`https://name-1.${name}.test/dashboard/`);
    const [first] = starts();
    expect(first.env).not.toHaveProperty("BEHEST_TOKEN");
    expect(first.env).not.toHaveProperty("TUNNEL_NAME");

    // A tunnel's requests come from loopback, which must count for nothing.
    for (const line of ["GET /api/me", "POST /api/run", "POST /mcp"]) {
      expect((await client(first.edge)(line)).status).toBe(401);
    }
    expect((await client(first.edge, OWNER)("GET /api/me", undefined, { origin: data.url })).status).toBe(200);

    process.kill(first.pid);
    await expect.poll(address, PATIENTLY).toBe(`https://name-2.${name}.test`);
    const [, second] = starts();
    const asOwner = client(second.edge, OWNER);
    expect((await asOwner("GET /api/me")).status).toBe(200);
    expect((await asOwner("GET /api/me", undefined, { origin: data.url })).status).toBe(403);

    await cli("serve", "stop");
    expect(await isOpen(second.edge)).toBe(false);
  },
);

test("a server that is killed takes its tunnel with it, and ngrok is given a reserved address", async () => {
  const { cli, starts } = withPrograms(["ngrok", "cloudflared"]);
  const { data } = await cli("serve", "-d", "--port=0", "--tunnel=ngrok", "--public-url=https://mine.example.test/");
  const [{ edge, args }] = starts();
  expect(data.url).toBe("https://mine.example.test");
  expect(args).toContain("--inspect=false");
  process.kill(data.pid, "SIGKILL");
  await expect.poll(() => isOpen(edge), PATIENTLY).toBe(false);
});

test.each([
  ["ngrok", "ERR_NGROK_105"],
  ["cloudflared", "no such host"],
])("when %s cannot start, its reason is shown and no server is left", async (name, reason) => {
  const { cli, set, writeHome } = withPrograms([name]);
  writeHome(".env", "NGROK_AUTHTOKEN=a-made-up-authtoken-1234\n");
  set("offline");
  const { error, stdout } = await cli("serve", "--port", "0", "--tunnel");
  expect(error.message).toContain(reason);
  expect(stdout).not.toMatch(/a-made-up-authtoken|undefined/);
  expect((await cli("serve", "status")).data.running).toBe(false);
});

test("Ctrl-C while it waits for an address ends both", async () => {
  const { start, starts, set } = withPrograms(["ngrok"]);
  set("silent");
  const server = start(["serve", "--port", "0", "--tunnel"]);
  await expect.poll(starts, PATIENTLY).toHaveLength(1);
  server.kill("SIGINT");
  expect(await server).toMatchObject({ exitCode: 0, stdout: "" });
  expect(await isOpen(starts()[0].edge)).toBe(false);
});

test("a service that starts before the network serves, and gets its tunnel later", async () => {
  const { start, set, root, address } = withPrograms(["cloudflared"]);
  set("offline");
  const service = start(["serve", "--port", "0", "--tunnel"], { env: { BEHEST_DAEMON: "1" } });
  await new Promise((resolve) => service.stderr.on("data", (text) => /Starting it again/.test(text) && resolve()));
  expect(await isOpen(await address())).toBe(true);
  rmSync(join(root, "offline"));
  await expect.poll(address, PATIENTLY).toBe("https://name-1.cloudflared.test");
});

test.each([
  [[], [], {}, "needs ngrok or cloudflared"],
  [["ngrok", "cloudflared"], [], {}, "Both ngrok and cloudflared"],
  [["cloudflared"], ["--public-url=https://mine.example.test"], {}, "picks its own address"],
  [["ngrok"], [], { BEHEST_TOKEN: "secret" }, "too short"],
])("with %j, %j and %j, nothing is started", async (programs, flags, variables, message) => {
  const { cli, starts } = withPrograms(programs, variables);
  expect((await cli("serve", "-d", "--port", "0", "--tunnel", ...flags)).error.message).toContain(message);
  expect(starts()).toEqual([]);
});
