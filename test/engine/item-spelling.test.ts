import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";

test.each([
  ["a.yaml", "[3.9, 3.10]", "item"],
  ["a.csv", "id,python\n1,3.9\n2,3.10\n", "item.python"],
])("an item from %s is put into text as the file had it", async (path, content, item) => {
  const box = sandbox();
  box.write(path, content);
  const steps = [
    { id: "read", use: "data.read", with: { path } },
    { id: "names", for_each: "${{ steps.read.output }}", value: `py\${{ ${item} }}` },
  ];
  const { job } = await (await box.open()).execute({ steps });
  expect(job.output).toEqual(["py3.9", "py3.10"]);
});
