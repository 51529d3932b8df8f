import { expect, test } from "vitest";
import { readFlags } from "../../src/cli/capability-flags.ts";
import { sandbox } from "../support/sandbox.ts";

const inputs = {
  paths: { type: "array", items: { type: "string" } },
  force: { type: "boolean", optional: true },
  done: { anyOf: [{ type: "boolean" }, { type: "null" }], optional: true },
  note: { type: ["object", "string"], optional: true },
};
const read = (...words) => readFlags({ id: "a.b", inputs }, words);

test("a switch that may be null is still a switch", () => {
  expect(read("--done", "a")).toEqual({ done: true, paths: ["a"] });
  expect(read("--no-done")).toEqual({ done: false });
  expect(read("--done", "null")).toEqual({ done: null });
});

test.each(["no", "False", "0", "off"])("`--force %s` is not taken to mean force", (word) => {
  expect(() => read("--force", word, "a")).toThrow("could be the value of --force");
  expect(read("--force=true", word)).toEqual({ force: true, paths: [word] });
});

test.each([
  ["--paths", "[bug]", `'["[bug]"]'`, ["[bug]"]],
  ["--note", "{a: 1}", `'"{a: 1}"'`, "{a: 1}"],
])("broken JSON for %s is refused, with a way to give it as text that works", (flag, text, advice, value) => {
  expect(() => read(flag, text)).toThrow(expect.objectContaining({ suggestion: expect.stringContaining(advice) }));
  expect(Object.values(read(flag, advice.slice(1, -1)))).toEqual([value]);
});

test("data count takes an object, and refuses a list with a typo", async () => {
  const box = sandbox();
  expect((await box.cli("data", "count", "--rows", '{"a":1,"b":2}')).data).toBe(2);
  const typo = await box.cli("data", "count", "--rows", '[{"a":1},{"a":2]');
  expect(typo).toMatchObject({ exitCode: 82, error: { message: expect.stringContaining("is not JSON") } });
});
