import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { LIMITS } from "../../../src/builtins/script/limits.ts";
import { library } from "../../support/library.ts";
import { loopback } from "../../support/sandbox.ts";
import { hasBubblewrap } from "../../support/scripts.ts";

const AGENT = { name: "bot", surface: "library", agent: true };

async function setUp(variables = {}) {
  const box = await library({}, variables);
  box.write("a.txt", "one\n");
  const job = async (script, more = {}, by = box.behest) => (await by.run("script.read", { script, ...more })).job;
  return { ...box, job, agent: box.behest.as({ actor: AGENT }) };
}

test("an expression in a script is a fault of the plan, and its escape is not", async () => {
  const { behest } = await library();
  const plan = (script) =>
    behest.plan({ inputs: { x: { default: "1" } }, steps: [{ id: "s", use: "script.read", with: { script } }] });
  await expect(plan("echo ${{ inputs.x }}")).rejects.toMatchObject({
    code: 82,
    message: expect.stringMatching(/literal/),
  });
  await expect(plan(`grep '\${{ "\${{" }}' ci.yml`)).resolves.toBeDefined();
});

describe.skipIf(!hasBubblewrap)("script.read", () => {
  test.each([
    ["bash", 'printf "%s|" "$@"; cat /dev/stdin'],
    ["node", 'console.log(process.argv.slice(2).join("|") + "|" + require("fs").readFileSync(0))'],
    ...(existsSync("/usr/bin/python3")
      ? [["python", 'import sys; print(*sys.argv[1:], sys.stdin.read(), sep="|")']]
      : []),
  ])("runs %s unasked, for an agent too, with its arguments as text", async (language, script) => {
    const { job, agent } = await setUp();
    const { output } = await job(script, { language, args: ["--help", "$(id) *", 3], stdin: "in" }, agent);
    expect(output).toBe("--help|$(id) *|3|in");
  });

  test("bash goes on after a failed command, and the job says so", async () => {
    const { job } = await setUp();
    const { output, notices } = await job(
      "cat missing; echo warned > /dev/stderr; cat a.txt | tee >(sleep .05; wc -l)",
    );
    expect(output).toBe("one\n1");
    expect(notices).toEqual([expect.stringMatching(/missing: No such file.* \| warned/)]);
  });

  test("it writes nowhere but in its own temporary folder", async () => {
    const { job, root, cwd, read } = await setUp();
    writeFileSync(join(root, "outside"), "private");
    symlinkSync(join(root, "outside"), join(cwd, "out"));
    execFileSync("mkfifo", [join(cwd, "pipe")]);
    const places = "a.txt new out ../new pipe /new /usr/new /etc/new /dev/new ~/new $TMPDIR/new";
    const { output } = await job(
      `for f in ${places}; do echo x > $f && echo $f; done; cat out; chmod 666 /dev/null || echo no`,
    );
    expect(output).toBe("/tmp/new\nno");
    expect([existsSync(join(cwd, "new")), read("a.txt"), read("out")]).toEqual([false, "one\n", "private"]);
  });

  test("it reaches neither a server nor a socket in its folder", async () => {
    const { job, cwd, write } = await setUp();
    const { url, requests } = await loopback(() => "hello");
    write("node_modules/kept", "");
    const sockets = ["s.sock", "node_modules/s.sock"];
    let connections = 0;
    for (const path of sockets) {
      const server = createServer(() => connections++).listen(join(cwd, path));
      onTestFinished(() => void server.close());
      await once(server, "listening");
    }
    const script = `for (const to of process.argv.slice(2))
      require("net").connect(+to ? { port: +to, host: "127.0.0.1" } : to, () => process.exit(3)).on("error", () => console.log("no"))`;
    const { output } = await job(script, { language: "node", args: [new URL(url).port, ...sockets] });
    expect([output, requests.length, connections]).toEqual(["no\nno\nno", 0, 0]);
  });

  test("it sees no credential, and the job names what it passed over", async () => {
    const { job, write, cwd, writeHome, home } = await setUp({ SHOP_TOKEN: "hidden-0", TZ: "Asia/Tokyo" });
    write(".env", "A=hidden-1");
    write("deep/.ssh/any", "hidden-2");
    write("deploy", "-----BEGIN RSA PRIVATE KEY-----\nhidden-3");
    write("plain-name", "hidden-4");
    symlinkSync("plain-name", join(cwd, ".env.local"));
    symlinkSync(".env", join(cwd, "alias.txt"));
    writeHome(".env", "B=hidden-5");
    const everything = `env; cat /proc/*/environ .env* alias.txt deploy plain-name deep/.ssh/* ${home}/.env; grep -r . .`;
    const { output, notices } = await job(`{ ${everything}; } 2>/dev/null | grep -ac hidden-; echo $TZ`);
    expect(output).toBe("0\nAsia/Tokyo");
    expect(notices).toEqual([expect.stringMatching(/^Passed over credential files: \.env, /)]);
  });

  test("an agent's script cannot respell a key that is among other settings", async () => {
    const { job, write, agent } = await setUp();
    write("app.json", '{ "api_key": "Zx81kQp0Lm3vT7ad92Ww" }');
    write(".git/config", "url = https://ann:Zx81kQp0Lm3vT7ad@example.com/a.git");
    write("plain.json", '{ "size": 1 }');
    const script = "cat app.json .git/config plain.json | rev";
    expect((await job(script, {}, agent)).output).toBe('} 1 :"ezis" {');
    expect((await job(script)).output).toContain("yek_ipa");
  });

  test.each(["", "; sleep 600"])("a background child does not outlive `…%s`", async (rest) => {
    const { behest } = await setUp();
    const mark = `600.${process.pid}${rest.length}`;
    const step = { id: "s", use: "script.read", with: { script: `setsid sleep ${mark} >&- 2>&- & echo up${rest}` } };
    const { job } = await behest.execute({ steps: [{ ...step, ...(rest && { timeout: "500ms" }) }] });
    expect(job.error?.message ?? job.notices[0]).toMatch(rest ? /timed out/ : /left running/);
    await expect.poll(() => spawnSync("pgrep", ["-f", `sleep ${mark}`]).status).toBe(1);
  });

  test("a flood of output is stopped", async () => {
    const { job } = await setUp();
    const { outputBytes } = LIMITS;
    onTestFinished(() => void Object.assign(LIMITS, { outputBytes }));
    LIMITS.outputBytes = 2e6;
    for (const script of ["yes", "yes >&2"])
      expect((await job(script)).error.message).toMatch(/printed more than 2.0 MB/);
  });

  test("policy.programs must list its interpreter", async () => {
    const { job, writeHome } = await setUp();
    writeHome("config.yaml", { policy: { programs: ["node"] } });
    await expect(job("echo 1")).rejects.toMatchObject({ type: "denied" });
    expect((await job("console.log(1)", { language: "node" })).output).toBe("1");
  });

  test("it sees only what policy.paths allows", async () => {
    const { job, write, writeHome, cwd, root } = await setUp();
    write("open/b.txt", "");
    writeHome("config.yaml", { policy: { paths: [join(cwd, "open")] } });
    expect((await job("find . -type f")).output).toBe("./open/b.txt");
    writeHome("config.yaml", { policy: { paths: [join(root, "elsewhere")] } });
    await expect(job("ls")).rejects.toMatchObject({ type: "denied" });
  });

  test("in the user's home or above it asks, whatever the rules allow", async () => {
    const { cli, root, cwd, writeHome } = await setUp();
    writeHome("config.yaml", { policy: { rules: [{ match: "*", action: "allow" }] } });
    const read = (...flags) =>
      cli("script", "read", "--script", "ls work", ...flags, { cwd: root, env: { HOME: cwd } });
    expect((await read()).error.message).toMatch(/whole home folder/);
    expect((await read("--preview")).data.job.status).toBe("waiting");
    expect((await read("--yes")).exitCode).toBe(0);
  });
});
