import { expect, test } from "vitest";
import { isLinux } from "../../support/trees.ts";
import { project } from "../undo/support.ts";

// Not even root can create a file in /proc.
test.skipIf(!isLinux)("a write to a folder that takes no new files names the target, and not its draft", async () => {
  const { run } = await project();
  const { error } = await run(["fs.write", { path: "/proc/report.txt", content: "x" }]);
  expect(error.message).toContain("/proc/report.txt");
  expect(JSON.stringify(error)).not.toContain(".tmp");
});
