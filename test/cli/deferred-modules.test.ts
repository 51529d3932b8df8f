import { execaNode } from "execa";
import { expect, test } from "vitest";
import { requireWhenUsed } from "../../src/cli/deferred-modules.ts";
import { CLI, sandbox } from "../support/sandbox.ts";

test.each(["node:child_process", "node:crypto", "node:module", "node:os", "node:v8", "node:path"])(
  "what stands in for %s has all that the module has",
  (id) => {
    const [standIn, real] = [requireWhenUsed(id), require(id)];
    expect(Object.keys(standIn)).toEqual(Object.keys(real));
    expect(Object.keys(real).filter((name) => !(name in standIn) || standIn[name] !== real[name])).toEqual([]);
  },
);

test("a search loads none of the modules that it does not call", async () => {
  const box = sandbox();
  await box.cli("search", "files");
  const report = box.write(
    "report.cjs",
    'process.on("exit", () => console.error(process.moduleLoadList.join("\\n")));',
  );
  const { stderr } = await execaNode(CLI, ["search", "files"], {
    ipc: false,
    env: box.env,
    nodeOptions: ["--require", report],
  });
  const loaded = stderr.split("\n").map((line) => line.replace("NativeModule ", ""));
  expect(loaded).toContain("vm");
  expect(loaded.filter((name) => ["child_process", "crypto", "net", "stream", "v8"].includes(name))).toEqual([]);
});
