import { expect, test } from "vitest";
import { library } from "../support/library.ts";

test("a number that is given for a text is refused with the advice to quote it", async () => {
  const { behest } = await library();
  const steps = [{ id: "open", use: "fs.chmod", with: { path: "a", mode: 755 } }];
  await expect(behest.plan({ steps })).rejects.toThrow("expected string, but got 755; put it in quotes");
});
