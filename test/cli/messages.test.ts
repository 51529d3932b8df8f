import { expect, test } from "vitest";
import { loopback, sandbox } from "../support/sandbox.ts";

test.each([
  ["./script.sh", "is not executable", "chmod +x"],
  ["./absent.sh", "does not exist", "the folder that the program runs in"],
  ["absent-program --all", "is not installed", "an item of its own"],
])("the program %s %s", async (program, message, suggestion) => {
  const box = sandbox();
  box.write("script.sh", "#!/bin/sh\n");
  const capabilities = { job: { effect: "read", exec: { argv: [program] } } };
  box.writeHome("capabilities/my.yaml", { namespace: "my", capabilities });
  const { job } = await (await box.open()).run("my.job", {});
  expect(job.error.message).toContain(message);
  expect(job.error.suggestion).toContain(suggestion);
});

test("a manifest with many faults draws one notice", async () => {
  const box = sandbox();
  const broken = { effect: "reed", exec: { argv: ["true"] } };
  box.writeHome("capabilities/my.yaml", { namespace: "my", capabilities: { a: broken, b: broken, c: broken } });
  const notices = [];
  await box.open({ onNotice: (notice) => notices.push(notice) });
  expect(notices).toEqual([expect.stringContaining("and 2 more: see `behest doctor`")]);
});

test("a fault names the item of a list, and the fields of an object", async () => {
  const behest = await sandbox().open();
  await expect(behest.run("workflow.health-check", { urls: ["http://127.0.0.1", "urls.txt"] })).rejects.toThrow(
    'It is "urls.txt"',
  );
  const inputs = { file: { type: "object", properties: { content: { type: "string" } } } };
  const steps = [{ id: "lines", value: "${{ inputs.file.trim() }}" }];
  await expect(behest.plan({ inputs, steps })).rejects.toThrow("its fields are: content");
});

test("a wrong flag points to the subcommand's own help, and `help` is in a group", async () => {
  const { cli } = sandbox();
  expect((await cli("jobs", "show", "last", "--nope")).error.suggestion).toBe("See `behest jobs show --help`.");
  expect((await cli("--help")).stdout).not.toContain("Commands:");
});

test("progress cuts a long command, and the log keeps it", async () => {
  const box = sandbox();
  const content = "x".repeat(1000);
  const steps = ["a", "b"].map((id) => ({ id, use: "fs.write", with: { path: id, content } }));
  const { stderr } = await box.cli("execute", box.write("plan.yaml", { steps }), "--yes", "--human");
  expect(stderr).toContain("xxx…");
  expect(stderr).not.toContain(content);
  expect((await box.cli("jobs", "logs", "last", "--human")).stdout).toContain(content);
});

test("a 401 names the token before the other secrets, and the library's approval names its option", async () => {
  const box = sandbox();
  const { url } = await loopback((_, response) => response.writeHead(401).end());
  const headers = { Sudo: "${{ secrets?.MY_SUDO }}", Authorization: "${{ secrets?.MY_TOKEN }}" };
  box.writeHome("capabilities/my.yaml", { namespace: "my", capabilities: { call: { http: { url, headers } } } });
  const behest = await box.open();
  await expect(behest.run("my.call", {})).rejects.toMatchObject({ suggestion: expect.stringContaining("`yes: true`") });
  const { job } = await behest.run("my.call", {}, { yes: true });
  expect(job.error.suggestion).toMatch(/set MY_TOKEN in .*also reads MY_SUDO/);
});
