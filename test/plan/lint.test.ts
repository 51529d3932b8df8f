import { expect, test } from "vitest";
import { coerceText } from "../../src/core/coerce.ts";
import { didYouMean } from "../../src/core/suggest.ts";
import { sandbox } from "../support/sandbox.ts";

const inputs = { name: { type: "string", optional: true }, list: { type: "array", default: [] } };
const maybe = { id: "maybe", value: "a", if: false };
const plan = async (...steps) => (await sandbox().open()).plan({ inputs, steps: [maybe, ...steps] });
const remove = (path, more = {}) => ({ id: "remove", use: "fs.delete", with: { path }, ...more });

test.each([
  [{ id: "a", value: 1, if: "${{ inputs.list.filter(x => x) }}" }, /true even when it is empty/],
  [{ id: "a", value: 1, if: ["${{ false }}"] }, /not a condition/],
  [{ id: "a", value: "${{ inputs.list }}\n" }, /ends in a newline/],
  [{ id: "a", use: "fs.list", timeout: 30 }, /such as 200ms/],
  [{ id: "a", value: "${{ secrets.TOKEN }}" }, /only a manifest/],
  [remove("build/${{ inputs.name }}"), /can be null/],
  [remove("build/${{ steps.maybe.output }}"), /can be null/],
  [remove("build/${{ ['a'].find(x => x === steps.maybe.output) }}"), /can be null/],
])("%j is refused", async (step, message) => {
  await expect(plan(step)).rejects.toThrow(message);
});

test.each([
  remove("build/${{ inputs.name ?? 'old' }}"),
  remove("build/${{ steps.maybe.output }}", { if: "${{ steps.maybe.output }}" }),
  remove("build/${{ item }}", { for_each: ["a"] }),
  { id: "a", value: "${{ item }}", for_each: "${{ inputs.list }}\n", if: "${{ true }}\n" },
])("%j is sound", async (step) => {
  expect((await plan(step)).plan.steps).toHaveLength(2);
});

test("a word with no type keeps its spelling", () => {
  expect(["1.10", "1e5", "12", "true"].map((word) => coerceText(word, {}))).toEqual(["1.10", "1e5", 12, true]);
});

test("a short name is not taken for a slip of any other", () => {
  expect([didYouMean("zz", ["s"]), didYouMean("ids", ["id"])]).toEqual([undefined, "did you mean `id`?"]);
});
