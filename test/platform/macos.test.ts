// macOS's side, run on any system. `ps` is a stand-in that prints as macOS's manual says, and `lsof` is the real one.

import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { packageFile } from "../../src/home/files.ts";
import { notificationCommand } from "../../src/platform/desktop.ts";
import { findUsers, findWriter } from "../../src/platform/lock-holder.ts";
import { listPorts, listProcesses } from "../../src/platform/processes.ts";
import { findProgram } from "../../src/platform/programs.ts";
import { loopback, sandbox } from "../support/sandbox.ts";

vi.mock("../../src/platform/index.ts", () => ({ isLinux: false, isMacOs: true }));

const readLines = async (program, args) => (await execa(program, args, { lines: true })).stdout;

/** Puts programs first on PATH. Each prints its line, if it is given exactly its arguments. */
function standIns(programs) {
  const { write, cwd } = sandbox();
  for (const [name, [args, line]] of Object.entries(programs)) {
    chmodSync(write(name, `#!/bin/sh\n[ "$*" = '${args}' ] && echo '${line}'\n`), 0o755);
  }
  vi.stubEnv("PATH", `${cwd}:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
}

const PATH_WITH_SPACES = "/Applications/DB Browser.app/Contents/MacOS/DB Browser";

test("a process is named without its path", async () => {
  standIns({
    ps: ["-A -o pid= -o pcpu= -o rss= -o user= -o comm=", `  412   3.5  2048 _windowserver  ${PATH_WITH_SPACES}`],
  });
  expect(await listProcesses(readLines)).toEqual([
    { pid: 412, name: "DB Browser", user: "_windowserver", cpu: 3.5, memory: 2 * 2 ** 20 },
  ]);
});

test("a stopped process that has the database open is taken for the holder of its lock", () => {
  standIns({
    lsof: ["-t -- /a.db", "412"],
    ps: ["-o pid= -o state= -o comm= -p 412", `  412 T+   ${PATH_WITH_SPACES}`],
  });
  const holder = { pid: 412, program: "DB Browser", isStopped: true };
  expect([findWriter("/a.db"), findUsers("/a.db")]).toEqual([holder, [holder]]);
});

test.runIf(findProgram("lsof", process.env))("ports are read from lsof", async () => {
  const port = Number(new URL((await loopback(() => {})).url).port);
  expect(await listPorts(readLines, process.env)).toContainEqual(
    expect.objectContaining({ port, address: "127.0.0.1", pid: process.pid }),
  );
});

test("a notification's texts are arguments of its script", () => {
  const [program, ...args] = notificationCommand("-e", 'a "b"');
  expect([program, ...args.slice(-3)]).toEqual(["osascript", "--", "-e", 'a "b"']);
});

test("no other folder asks which system it is on", () => {
  const sources = readdirSync(packageFile("src"), { recursive: true }).filter((file) => /\.tsx?$/.test(file));
  const asks = (file) => /process\.platform|isLinux|isMacOs/.test(readFileSync(packageFile("src", file), "utf8"));
  const others = sources.filter((file) => !file.startsWith("platform/"));
  expect(others.filter(asks)).toEqual([]);
});
