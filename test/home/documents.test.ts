import { readFileSync } from "node:fs";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { parseDocument } from "../../src/home/documents.ts";
import { sandbox } from "../support/sandbox.ts";

async function refusal(file, content) {
  const box = sandbox();
  box.writeHome(file, content);
  return (await box.open()).run("text.count", { text: "a" }).catch((error) => error);
}

test.each(["“git.push”", "git.push, git.tag", "git.{push,tag}", "git push"])(
  "a rule for %s, which fits no id, stops everything",
  async (match) => {
    const error = await refusal("config.yaml", { policy: { rules: [{ match, action: "deny" }] } });
    expect(error).toMatchObject({ type: "config_error", message: expect.stringContaining("a pattern is one id") });
  },
);

test("YAML that was pasted from a page names the cause of its error", () => {
  expect(() => parseDocument("a:\n\u00a0\u00a0id: 1\nb:\n\u00a0\u00a0id: 2\n", "f")).toThrow(/f:2: .*no-break/);
  expect(() => parseDocument("a: “b: c”\n", "f")).toThrow(
    expect.objectContaining({ suggestion: expect.stringContaining("curly") }),
  );
});

test("numbers in a command line stay as they were written, and others stay numbers", () => {
  const manifest = `namespace: a
capabilities:
  b:
    inputs: { ratio: { default: 1.10 } }
    exec: { argv: [echo, 1.10, { flag: -m, value: 0755 }, 20], env: { N: 007 } }
`;
  expect(parseDocument(manifest, "f").capabilities.b).toEqual({
    inputs: { ratio: { default: 1.1 } },
    exec: { argv: ["echo", "1.10", { flag: "-m", value: "0755" }, 20], env: { N: "007" } },
  });
});

test("a second document is refused rather than dropped", () => {
  expect(parseDocument("---\na: 1\n", "f")).toEqual({ a: 1 });
  expect(() => parseDocument("a: 1\n---\npolicy: {}\n", "f")).toThrow("f:2: A second YAML document");
});

test("a repeated key is refused in JSON too", () => {
  expect(() => parseDocument('{ "policy": {},\n "policy": {} }', "f")).toThrow("f:2: The key `policy` is repeated.");
});

test("a fence with prose around it is named as the cause", () => {
  expect(() => parseDocument("Here it is.\n\n```yaml\na: 1\n```\n", "f")).toThrow("f:3: It holds a Markdown fence.");
});

describe.each([
  ["in a Markdown fence", (text) => `\n\`\`\`yaml\n${text}\`\`\`\n`],
  ["with CR line ends", (text) => text.replaceAll("\n", "\r")],
  ["with an empty document after it", (text) => `${text}---\n`],
  ["in UTF-16", (text) => iconv.encode(text, "utf-16le", { addBOM: true })],
  ["in Windows-1252", (text) => iconv.encode(text, "windows-1252")],
])("a file %s", (variant, save) => {
  test("is read as a manifest, a plan and a config", async () => {
    const box = sandbox();
    const steps = "steps:\n      - { id: a, value: René }\n";
    box.writeHome("capabilities/a.yaml", save(`namespace: a\ncapabilities:\n  b:\n    ${steps}`));
    box.writeHome("plans/c.yaml", save(steps));
    box.write("plan.yaml", save(steps));
    box.writeHome("config.yaml", save("notes:\n  dir: café\n"));
    expect((await box.cli("a", "b", "--json")).stdout).toContain("René");
    expect((await box.cli("workflow", "c", "--json")).stdout).toContain("René");
    expect((await box.cli("execute", "plan.yaml", "--json")).stdout).toContain("René");
    expect((await box.cli("config", "get", "notes.dir", "--json")).stdout).toContain("café");
  });

  test("has its faults placed on the right line", async () => {
    const box = sandbox();
    box.writeHome("config.yaml", save("# café\nconcurrency: many\n"));
    const { error } = await box.cli("config", "show", "--json");
    expect(error.message).toContain(`config.yaml:${variant.includes("fence") ? 4 : 2}: concurrency`);
  });
});

test("changing a setting keeps the file's mark, line ends and numbers", async () => {
  const box = sandbox();
  const file = box.writeHome("config.yaml", "\ufeff# mine\r\nmodel:\r\n  temperature: 0.50\r\n  name: 007\r\n");
  await box.cli("config", "set", "concurrency", "2");
  expect(readFileSync(file, "utf8")).toBe(
    "\ufeff# mine\r\nmodel:\r\n  temperature: 0.50\r\n  name: 007\r\nconcurrency: 2\r\n",
  );
});

test("a config in another encoding is not rewritten", async () => {
  const box = sandbox();
  const bytes = iconv.encode("# café\n", "windows-1252");
  const file = box.writeHome("config.yaml", bytes);
  expect(await box.cli("config", "set", "concurrency", "2", "--json")).toMatchObject({ exitCode: 78 });
  expect(readFileSync(file)).toEqual(bytes);
});

test("removing one capability from a manifest with CR line ends keeps the others", async () => {
  const box = sandbox();
  const text = "namespace: a\rcapabilities:\r  b: { exec: { argv: [echo] } }\r  c: { exec: { argv: [echo, 0755] } }\r";
  const file = box.writeHome("capabilities/a.yaml", text);
  await (await box.open()).manifests.remove("a.b");
  expect(parseDocument(readFileSync(file, "utf8"), file).capabilities).toEqual({
    c: { exec: { argv: ["echo", "0755"] } },
  });
});
