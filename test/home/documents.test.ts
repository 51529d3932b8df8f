import { expect, test } from "vitest";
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

test("a .env in UTF-16 is not taken for an empty one", async () => {
  const error = await refusal(".env", Buffer.from("\ufeffTOKEN=abcdefgh\r\n", "utf16le"));
  expect(error).toMatchObject({ type: "config_error", suggestion: "Save it as UTF-8." });
});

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
