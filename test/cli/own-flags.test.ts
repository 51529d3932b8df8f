import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";

function withEcho() {
  const box = sandbox();
  const text = { type: "string", optional: true };
  const flag = { type: "boolean", optional: true };
  const format = { ...text, enum: ["csv", "zip"] };
  const inputs = { cwd: text, select: text, input: text, message: text, y: text, format, json: flag, yes: flag };
  const echo = { effect: "read", inputs, exec: { argv: ["true"] }, select: "${{ inputs }}" };
  box.writeHome("capabilities/tool.yaml", { namespace: "tool", capabilities: { echo } });
  return box;
}

test.each([
  [["--cwd", "."], "--input cwd=."],
  [["--cwd=."], "--input cwd=."],
  [["--cwd", "missing"], "--input cwd="],
  [["--format", "csv"], "--input format=csv"],
  [["--format", "zip"], "--input format="],
  [["--select", "data"], "--input select=data"],
  [["--select", "id name"], "--input select="],
  [["--json"], "--input json=true"],
  [["--yes"], "--input yes=true"],
  [["-y"], "--input y="],
  [["--input", "a=b"], "--input input=a=b"],
  [["--message", "--compact", "hello"], "--message=--compact"],
])("%j names the clash, and runs nothing", async (words, advice) => {
  const { ok, error, job_id } = await withEcho()
    .cli("tool", "echo", ...words, "--compact")
    .then(({ stdout }) => JSON.parse(stdout));
  expect({ ok, job_id }).toEqual({ ok: false, job_id: undefined });
  expect(error.suggestion).toContain(advice);
});

test("each reading has a way to be written", async () => {
  const { cli } = withEcho();
  const asInputs = await cli("tool", "echo", "--input", "cwd=x", "--input", "input=a=b");
  expect(asInputs.data).toMatchObject({ cwd: "x", input: "a=b" });
  expect((await cli("run", "--format", "csv", "--yes", "tool.echo", "--message", "hi")).stdout).toContain(",hi,");
  expect((await cli("--cwd", ".", "--json", "tool", "echo")).data.cwd).toBeNull();
  expect((await cli("tool", "echo", "--input", "format=zip", "--format", "csv")).stdout).toContain(",zip,");
  expect((await cli("tool", "echo", "--format", "yaml")).stdout).toContain("format: null");
}, 30_000);
