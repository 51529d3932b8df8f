import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";
import { withManifest } from "./support.ts";

test.each([
  ["release", [], "gh 2.43"],
  ["run", ["--status", "failure"], "gh 2.28"],
])("with gh 2.23, `%s list` names the version that it needs", async (group, flags, version) => {
  const programs = sandbox();
  chmodSync(programs.write("gh", "#!/bin/sh\necho 'unknown flag' >&2; exit 1\n"), 0o755);
  const { cli } = await withManifest("gh", { PATH: programs.cwd });
  expect((await cli("gh", group, "list", ...flags)).error.suggestion).toContain(version);
});
