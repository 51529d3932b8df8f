import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { launchd, systemd } from "../../src/platform/services.ts";
import { installService, uninstallService } from "../../src/server/service.ts";
import { sandbox } from "../support/sandbox.ts";

const has = (program) => spawnSync(program, ["--version"]).status === 0;
const ODD = `a "b" 100%h $HOME <&> \\n é`;

async function installed(manager) {
  const box = sandbox({ SHOP_TOKEN: "a-private-value" });
  const [cwd, home] = [join(box.root, ODD), join(box.root, `home ${ODD}`)];
  mkdirSync(cwd);
  const behest = await box.open({ cwd, home });
  return { box, behest, cwd, home, ...installService(behest.context, { port: 0 }, manager) };
}

test.runIf(has("systemd-analyze"))("systemd reads the unit, and every path in it as it is", async () => {
  const { file, cwd, home } = await installed(systemd);
  const verify = (level) =>
    spawnSync("systemd-analyze", ["verify", file], {
      env: { ...process.env, SYSTEMD_LOG_LEVEL: level },
      encoding: "utf8",
    });
  const { status, stderr } = verify("warning");
  expect([status, stderr.includes(basename(file))]).toEqual([0, false]);
  // At this level it prints the unit as it has understood it, with the command quoted for a shell.
  const { stdout } = verify("debug");
  expect(stdout).toContain(`Environment: BEHEST_HOME=${home}\n`);
  expect(stdout).toContain(`"--cwd=${cwd.replace(/["$\\]/g, "\\$&")}"`);
});

test.runIf(has("python3"))("launchd's file is a property list whose command serves", async () => {
  const { file, cwd, home, name, behest } = await installed(launchd);
  const script = "import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], 'rb'))))";
  const plist = JSON.parse((await execa("python3", ["-c", script, file])).stdout);
  expect(plist).toMatchObject({ Label: name, RunAtLoad: true, StandardErrorPath: join(home, "server", "log") });

  const [program, ...args] = plist.ProgramArguments;
  const server = execa(program, args, { env: plist.EnvironmentVariables, extendEnv: false, cwd: "/", reject: false });
  onTestFinished(() => void server.kill("SIGKILL"));
  await expect.poll(() => behest.schedules.runner(), { timeout: 30_000 }).toMatchObject({ serving: true });
  server.kill();
  // Its output goes to a log, so it must not print a link that signs in.
  expect(await server).toMatchObject({ exitCode: 0, stdout: "", stderr: expect.stringContaining(`in ${cwd}`) });
});

test("a service is enabled, holds no secret, can be installed again, and leaves nothing when it is removed", async () => {
  const { behest, file } = await installed(systemd);
  const wants = join(dirname(file), "default.target.wants");
  installService(behest.context, { port: 7000 }, systemd);
  expect(realpathSync(join(wants, basename(file)))).toBe(file);
  expect(readFileSync(file, "utf8")).toContain("--port=7000");
  expect(readFileSync(file, "utf8")).not.toContain("a-private-value");
  expect(uninstallService(behest.context.home, systemd).removed).toBe(true);
  expect([existsSync(file), readdirSync(wants)]).toEqual([false, []]);
  expect(uninstallService(behest.context.home, systemd).removed).toBe(false);
});

test("bad input writes no service", async () => {
  const box = sandbox();
  expect((await box.cli("serve", "install", "--public-url", "example")).exitCode).toBe(85);
  expect((await box.cli("serve", "install", "--host", "a\nExecStart=b")).exitCode).toBe(85);
  expect((await box.cli("serve", "uninstall")).data.removed).toBe(false);
});
