import { execa } from "execa";
import { expect, test } from "vitest";
import { CLI, sandbox } from "../support/sandbox.ts";

/** A result of several times what a pipe holds, from a command that never asks for `process.stdout`. */
async function setUp() {
  const box = sandbox();
  const description = "é".repeat(200_000);
  const say = { description, effect: "read", exec: { argv: ["echo"] } };
  box.writeHome("capabilities/demo.yaml", { namespace: "demo", capabilities: { say } });
  await box.cli("list");
  const shell = (script) =>
    execa("bash", ["-o", "pipefail", "-c", script, process.execPath, CLI], { env: box.env, reject: false });
  return { box, description, shell };
}

const INSPECT = '"$0" "$1" inspect demo.say';

test("a slow reader gets the whole result", async () => {
  const { description, shell } = await setUp();
  const { stdout, exitCode } = await shell(`${INSPECT} | (sleep 0.5; cat)`);
  expect([exitCode, JSON.parse(stdout).data.description]).toEqual([0, description]);
});

test.each([
  ["empty", 0],
  ["already full", 65_536],
])("so does one whose pipe is %s, and was left non-blocking by another program", async (_, filler) => {
  const { box, description, shell } = await setUp();
  // Node puts the pipe back as it was when it exits, but not when it is killed.
  const other = box.write("other.cjs", `process.stdout.write(" ".repeat(${filler})); process.kill(process.pid, 9);`);
  const { stdout, exitCode } = await shell(`("$0" "${other}"; ${INSPECT}) | (sleep 1; cat)`);
  expect([exitCode, JSON.parse(stdout).data.description]).toEqual([0, description]);
});

test("a reader that leaves early is no error", async () => {
  const { shell } = await setUp();
  expect(await shell(`${INSPECT} | head -c 1`)).toMatchObject({ exitCode: 0, stdout: "{", stderr: "" });
});

test.runIf(process.platform === "linux")("a result that cannot be written is an error", async () => {
  const { shell } = await setUp();
  const { exitCode, stderr } = await shell(`${INSPECT} > /dev/full`);
  expect(exitCode).toBe(105);
  expect(stderr).toMatch(/^error: Cannot write the result: ENOSPC/);
});

test.each([
  ["1", true],
  ["0", false],
  ["false", false],
])("with FORCE_COLOR=%s, colour in a pipe is %s", async (value, isColoured) => {
  const { shell } = await setUp();
  const { stdout } = await shell(`NO_COLOR= FORCE_COLOR=${value} "$0" "$1" inspect git.log --human`);
  expect(stdout.includes("\x1b[")).toBe(isColoured);
});
