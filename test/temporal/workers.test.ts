import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it, onTestFinished } from "vitest";
import { findProgram } from "../../src/platform/programs.ts";
import { statusesOf, step, until } from "../support/lab.ts";
import { sandbox } from "../support/sandbox.ts";
import { end, freePort } from "./cluster.ts";
import { ON_TEMPORAL, onTemporal, runsOf, team } from "./support.ts";

const ITEMS = Number(process.env.TEMPORAL_ITEMS ?? 300);

const reading = (script, more = {}) => ({
  description: script,
  effect: "read",
  exec: { argv: ["sh", "-c", script] },
  ...more,
});
const big = reading("seq 400000");
const bigPlan = {
  steps: [
    { id: "big", use: "lab.big" },
    { id: "copy", value: "${{ steps.big.output.trim() }}" },
    { id: "size", value: "${{ steps.copy.output.length }}" },
  ],
};

// A short history makes a small job continue as new, as a long one does under the server's own limit.
const settings = process.env.TEMPORAL_ITEMS ? {} : { "limit.historyCount.suggestContinueAsNew": 300 };

onTemporal("Temporal workers", { settings }, (server) => {
  it("take steps by label, and say when none can", async () => {
    const capabilities = { where: reading('echo "$PLACE"'), on_gpu: reading('echo "$PLACE"', { runs_on: "gpu" }) };
    const box = team(server(), { capabilities, temporal: { wait_for_worker: "3s" } });
    const [behest] = await Promise.all([
      box.open(),
      box.worker({ variables: { PLACE: "plain" } }),
      box.worker({ args: ["--label", "gpu", "--concurrency", "1"], variables: { PLACE: "gpu" } }),
    ]);
    const steps = [
      step("busy", "hold_write", { runs_on: "gpu" }),
      { id: "by_step", use: "lab.where", runs_on: "gpu" },
      { id: "by_manifest", use: "lab.on_gpu" },
      step("nowhere", "mark", { runs_on: "moon", on_error: "continue" }),
    ];
    // Those that wait for the busy worker must outlast the one that waits for none.
    const onEvent = (event) => event.type === "step.finished" && event.step === "nowhere" && box.go();
    const { job } = await behest.execute({ steps }, { ...ON_TEMPORAL, onEvent });
    expect(job.steps.slice(1)).toMatchObject([
      { output: "gpu" },
      { output: "gpu" },
      { status: "failed", error: { code: 78, message: "No worker with the label moon came within 3 s." } },
    ]);
    const notes = (await behest.jobs.logs(job.id, { step: "nowhere" })).map(({ text }) => text);
    expect(notes).toContain("Waiting for a worker with the label moon.\n");
  });

  it("refuse what their own catalogue, policy or secrets do not allow, and what needs a store", async () => {
    const capabilities = {
      big,
      changed: reading("echo one"),
      outer: { description: "Marks", steps: [step("inner", "mark")] },
    };
    const box = team(server(), { capabilities, temporal: { wait_for_worker: "500ms" } });
    box.writeHome(".env", "SHOP_TOKEN=only-on-the-client\n");
    const policy = { rules: ["lab.flaky", "lab.outer"].map((match) => ({ match, action: "deny" })) };
    const own = { capabilities: { changed: reading("echo two") }, config: { policy } };
    const [behest] = await Promise.all([box.open(), box.worker(own)]);
    const steps = [
      { id: "changed", use: "lab.changed" },
      step("denied", "flaky"),
      { id: "nested", use: "lab.outer" },
      { id: "secret", use: "lab.mark", with: { name: "only-on-the-client" } },
      { id: "big", use: "lab.big" },
    ].map((one) => ({ ...one, on_error: "continue" }));
    const { job } = await behest.execute({ steps }, ON_TEMPORAL);
    expect(job.steps.map(({ status, error }) => `${status} ${error.code} ${error.message}`)).toEqual([
      expect.stringMatching(/^failed 78 No worker would take it.*Its lab.changed differs/),
      expect.stringMatching(/^failed 77 .*the policy denies lab.flaky/),
      expect.stringMatching(/^failed 77 .*the policy denies lab.outer/),
      expect.stringMatching(/^failed 78 .*the secret SHOP_TOKEN/),
      expect.stringMatching(/^failed 78 .*no store is set/),
    ]);
    expect(box.marks()).toEqual([]);
  });

  it("are waited for only so long, and a plan is approved before it is submitted", async () => {
    const box = team(server(), { temporal: { wait_for_worker: "500ms" } });
    const behest = await box.open();
    const plan = { steps: [step("a", "mark")] };
    await expect(behest.execute(plan, { engine: "temporal" })).rejects.toMatchObject({ code: 77 });
    const { job } = await behest.execute(plan, ON_TEMPORAL);
    expect(job).toMatchObject({ status: "interrupted", error: { message: expect.stringContaining("behest worker") } });
    expect(statusesOf(job)).toEqual({ a: "pending" });
  });

  it(`go through ${ITEMS} items once each, over several runs`, { timeout: 120_000 + 100 * ITEMS }, async () => {
    const box = team(server());
    const [behest] = await Promise.all([box.open(), box.worker({ args: ["--concurrency", "50"] })]);
    const names = Array.from({ length: ITEMS }, (_, index) => `n${index}`);
    // fs.write refuses a file that exists, so an item that ran twice would fail the job.
    const steps = [
      { id: "each", use: "fs.write", for_each: "${{ inputs.names }}", with: { path: "${{ item }}", content: "x" } },
      { id: "count", value: "${{ steps.each.output.length }}" },
    ];
    const plan = { inputs: { names: { type: "array" } }, steps };
    const { job } = await behest.execute(plan, { ...ON_TEMPORAL, inputs: { names }, concurrency: 50 });
    expect(job).toMatchObject({ status: "succeeded", output: ITEMS });
    expect(readdirSync(box.cwd).sort()).toEqual(names.sort());
    expect(await behest.jobs.verify(job.id)).toMatchObject({ verified: 1 });
    await until(async () => (await runsOf(server(), job)).length > 1);
  });

  it.skipIf(!findProgram("rclone", process.env))("pass large values through an S3 store", async () => {
    const disk = sandbox();
    mkdirSync(join(disk.cwd, "bucket"));
    const address = `127.0.0.1:${await freePort()}`;
    const s3 = execa("rclone", ["serve", "s3", disk.cwd, "--addr", address, "--auth-key", "key-id,key-secret"], {
      env: disk.env,
      extendEnv: false,
      reject: false,
    });
    onTestFinished(() => end(s3));
    const variables = {
      AWS_ENDPOINT_URL: `http://${address}`,
      AWS_ACCESS_KEY_ID: "key-id",
      AWS_SECRET_ACCESS_KEY: "key-secret",
    };
    const box = team(server(), { capabilities: { big }, temporal: { store: "s3://bucket/team a" }, variables });
    const answers = () => fetch(variables.AWS_ENDPOINT_URL).catch(() => false);
    const [behest] = await Promise.all([box.open(), box.worker(), until(answers)]);
    const { job } = await behest.execute(bigPlan, ON_TEMPORAL);
    expect(job).toMatchObject({ status: "succeeded", output: 2_688_894 });
    const { output, file } = await behest.jobs.output(job.id, { step: "big" });
    expect(file).toContain(box.home);
    expect(readdirSync(join(disk.cwd, "bucket/team a"))).toContain(output.$blob);
  });
});

it("says where it looked when no Temporal server answers, and logs no job", async () => {
  const address = `127.0.0.1:${await freePort()}`;
  const behest = await sandbox({ TEMPORAL_ADDRESS: address, TEMPORAL_CONFIG_FILE: "none.toml" }).open();
  const failure = await behest.execute({ steps: [{ id: "a", value: 1 }] }, ON_TEMPORAL).catch((error) => error);
  expect(failure).toMatchObject({ code: 78, message: expect.stringMatching(`${address}|not installed`) });
  expect(await behest.jobs.list()).toEqual([]);
});
