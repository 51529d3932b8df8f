import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fileReadsOf } from "../../../src/policy/file-reads.ts";
import { library } from "../../support/library.ts";
import { sandbox } from "../../support/sandbox.ts";

const shell = (script, more = {}) => ({ program: "sh", args: ["-c", script], ...more });

test("sys.run takes a folder, variables, input and exit codes, and shows them", async () => {
  const { call, write, cwd, behest } = await library();
  write("sub/a", "");
  const args = shell('pwd; echo "$A $N"; cat; exit 3', {
    cwd: "sub",
    env: { A: "${{ x }}", N: 1 },
    stdin: "in",
    ok_codes: [3],
  });
  expect(await call("sys.run", args)).toBe(`${join(cwd, "sub")}\n\${{ x }} 1\nin`);
  await expect(call("sys.run", shell("exit 0", { ok_codes: [1] }))).rejects.toThrow("exited with code 0");
  await expect(call("sys.run", shell("true", { env: { "A=B": "" } }))).rejects.toThrow("env");
  const { plan } = await behest.plan({
    steps: [
      { id: "a", use: "sys.run", with: { program: "cat", cwd: "sub", env: { A: "b c" }, stdin: "in" } },
      { id: "b", use: "sys.run", with: { program: "cat", env: "${{ JSON.parse(steps.a.output) }}" } },
    ],
  });
  expect(plan.steps.map(({ action }) => action)).toEqual([
    "cd sub && A='b c' cat <<< in",
    expect.stringMatching(/^env ‹.*› cat$/),
  ]);
});

test("a failure of sys.run does not advise a repair", async () => {
  const { call } = await library();
  const { message } = await call("sys.run", shell("exit 4")).catch((error) => error);
  expect(message).toBe("sh exited with code 4. If that code means success, list it in `ok_codes`.");
});

test("neither cwd nor env gets round the policy", async () => {
  const box = sandbox();
  box.writeHome("config.yaml", { policy: { programs: ["printenv"], paths: [box.cwd] } });
  const behest = await box.open();
  const run = (more) => behest.run("sys.run", { program: "printenv", args: ["NODE_ENV"], ...more }, { yes: true });
  expect((await run({ env: { NODE_ENV: "test", PORT: 1 } })).job.output).toBe("test");
  await expect(run({ cwd: ".." })).rejects.toThrow("outside the allowed folders");
  const refused = `PATH LD_PRELOAD BASH_ENV NODE_OPTIONS GIT_SSH npm_config_script_shell HOME TF_CLI_ARGS_apply MAVEN_ARGS
    PYTEST_PLUGINS DOTNET_STARTUP_HOOKS VIMINIT R_PROFILE_USER`;
  for (const name of refused.split(/\s+/)) {
    await expect(run({ env: { [name]: "." } })).rejects.toThrow(`does not allow setting ${name}`);
  }
  const steps = [
    { id: "a", use: "data.get", with: { value: { env: { PATH: "." } }, field: "env" } },
    { id: "b", use: "sys.run", with: { program: "printenv", env: "${{ steps.a.output }}" } },
  ];
  expect((await behest.execute({ steps }, { yes: true })).job.error.message).toContain("does not allow setting PATH");
  await expect(behest.run("sys.version", { program: "git" }, { yes: true })).rejects.toThrow("the program git");
});

test("a credential file is known from the program's own folder", async () => {
  const { behest, write, cwd } = await library();
  const path = write(".aws/credentials", "[default]\n");
  const args = { program: "cat", args: ["credentials"], cwd: ".aws" };
  expect(fileReadsOf(behest.context.catalog.get("sys.run"), args, cwd)).toContainEqual({ path });
});

test("the machine's facts are those that its own tools give", async () => {
  const { call, behest } = await library();
  const ask = (program, ...args) => execFileSync(program, args, { encoding: "utf8" }).trim();
  expect(await call("sys.user")).toMatchObject({ name: ask("id", "-un"), uid: Number(ask("id", "-u")) });
  expect(await call("sys.host")).toMatchObject({ name: ask("uname", "-n"), kernel: ask("uname", "-r") });
  expect((await call("sys.uptime")).seconds).toBeGreaterThan(0);
  expect(await call("sys.addresses", { family: "ipv4" })).toContainEqual(
    expect.objectContaining({ address: "127.0.0.1" }),
  );
  expect(await call("sys.which", { program: "git" })).toEqual({
    installed: true,
    path: ask("sh", "-c", "command -v git"),
  });
  expect(await call("sys.which", { program: "no-such" })).toEqual({ installed: false, path: null });
  expect((await call("sys.version", { program: process.execPath })).version).toBe(process.versions.node);
  await expect(behest.run("sys.version", { program: "git" })).rejects.toMatchObject({ code: 77 });
});
