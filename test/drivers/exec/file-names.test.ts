import { expect, test } from "vitest";
import { library } from "../../support/library.ts";

test("a name that is not UTF-8 is refused, and does not reach a program as another name", async () => {
  const { call } = await library();
  await expect(call("git.add", { paths: ["b\udce9"] })).rejects.toThrow(/not UTF-8/);
});
