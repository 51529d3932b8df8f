import { chmodSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findProgram } from "../../../src/platform/programs.ts";
import { sandbox } from "../../support/sandbox.ts";
import { hasBubblewrap } from "../../support/scripts.ts";

const isLinux = process.platform === "linux";
/** Runs the script itself, in its folder, with nothing around it. */
const PRETENDS = 'while [ "$1" != --chdir ]; do shift; done; cd "$2"; shift 5; exec "$@"';

/** A PATH with bash, and with a `bwrap` that is this shell script, if any. */
function machineWith(box, bubblewrap = undefined) {
  const PATH = join(box.root, "bin");
  mkdirSync(PATH);
  symlinkSync(findProgram("bash", process.env), join(PATH, "bash"));
  if (bubblewrap) {
    writeFileSync(join(PATH, "bwrap"), `#!/bin/sh\n${bubblewrap}\n`);
    chmodSync(join(PATH, "bwrap"), 0o755);
  }
  return { ...box.env, PATH };
}

test.skipIf(!isLinux).each([
  ["is missing", undefined, /not installed/],
  ["is old", "echo 'bwrap: Unknown option --overlay-src' >&2; exit 1", /does not work here/],
  ["only pretends", PRETENDS, /does not work here/],
])("where bubblewrap %s, a script is of unknown effect and a person is asked", async (_, bubblewrap, why) => {
  const box = sandbox();
  box.writeHome("config.yaml", { effects: { "script.read": "read" }, policy: { rules: [{ action: "allow" }] } });
  const behest = await box.open({ env: machineWith(box, bubblewrap) });
  const script = "echo made > made.txt";
  for (const id of ["script.read", "script.change"]) {
    const refusal = await behest.run(id, { script }).catch((error) => error);
    expect(refusal).toMatchObject({ type: "approval_required", message: expect.stringMatching(why) });
    expect(refusal.data.plan.effect).toBe("unknown");
    const { job } = await behest.run(id, { script }, { preview: true });
    expect(job.pending).toMatchObject([{ effect: "unknown", uncertain: expect.stringMatching(why) }]);
  }
  expect(box.exists("made.txt")).toBe(false);
  expect(behest.context.catalog.summaries("script").map(({ effect }) => effect)).toEqual(["unknown", "unknown"]);

  await behest.run("script.change", { script }, { yes: true });
  expect(box.read("made.txt")).toBe("made\n");
});

test.skipIf(!hasBubblewrap)("a plan that was judged with a sandbox does not run without one", async () => {
  const box = sandbox();
  const steps = [{ id: "s", use: "script.read", with: { script: "echo > made.txt" } }];
  const { plan } = await (await box.open()).plan({ steps });
  expect(plan.effect).toBe("read");
  const elsewhere = await box.open({ env: machineWith(box) });
  await expect(elsewhere.execute(plan.id, { yes: true })).rejects.toMatchObject({ code: 82 });
  expect(box.exists("made.txt")).toBe(false);
});

test.skipIf(!hasBubblewrap)(
  "a good bubblewrap is found behind an old one, and doctor says how to get one",
  async () => {
    const box = sandbox();
    const { PATH } = machineWith(box, "exit 1");
    const sandboxCheck = async (env) =>
      (await box.cli("doctor", { env })).data.find(({ check }) => check === "sandbox");
    expect(await sandboxCheck({ PATH })).toMatchObject({
      status: "note",
      detail: expect.stringMatching(/conda-forge/),
    });
    expect(await sandboxCheck({ PATH: `${PATH}:${process.env.PATH}` })).toMatchObject({ status: "ok" });
  },
);
