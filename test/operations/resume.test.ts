import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { planToReplay } from "../../src/operations/replay.ts";
import { lab, statusesOf, step, until } from "../support/lab.ts";

const yes = { yes: true };
const shell = (script, more = {}) => ({
  description: "Run",
  effect: "write",
  exec: { argv: ["sh", "-c", script], ...more },
});
const afterFailure = (last) => ({ steps: [step("first", "flaky"), { id: "last", after: ["first"], ...last }] });

/** Runs a plan until its flaky step fails, and then resumes it as a process with other variables. */
async function resumeElsewhere(box, plan, began, resumed, options = {}) {
  const { job } = await (await box.open({ env: { ...box.env, ...began } })).execute(plan, { ...yes, ...options });
  expect(job.status).toBe("failed");
  box.go();
  return (await (await box.open({ env: { ...box.env, ...resumed } })).jobs.resume(job.id)).job;
}

describe("a resumed job", () => {
  test("keeps its concurrency", async () => {
    const box = lab({ alone: shell("mkdir busy && sleep 0.05 && rmdir busy") });
    const plan = afterFailure({ use: "lab.alone", for_each: [1, 2, 3] });
    expect(await resumeElsewhere(box, plan, {}, {}, { concurrency: 1 })).toMatchObject({
      status: "succeeded",
      concurrency: 1,
    });
  });

  test("keeps its time zone", async () => {
    const plan = afterFailure({ value: '${{ formatDate("2030-01-30T14:00Z", "D HH:mm") }}' });
    const job = await resumeElsewhere(lab(), plan, { TZ: "Pacific/Auckland" }, { TZ: "Europe/Paris" });
    expect(job).toMatchObject({ zone: "Pacific/Auckland", output: "31 03:00" });
  });

  test("keeps its variables, gains none, and shows none", async () => {
    const box = lab({ deploy: shell('echo "$TARGET/$REGION" > deployed') });
    const job = await resumeElsewhere(
      box,
      afterFailure({ use: "lab.deploy" }),
      { TARGET: "staging" },
      { TARGET: "production", REGION: "eu" },
    );
    expect(box.read("deployed")).toBe("staging/\n");
    expect(JSON.stringify([job, await (await box.open()).jobs.logs(job.id)])).not.toContain("staging");
  });

  const [old, rotated] = [{ SHOP_TOKEN: "first-made-up-value" }, { SHOP_TOKEN: "second-made-up-value" }];

  test.each([
    ["as a secret", shell('echo "$T" > sent', { env: { T: "${{ secrets.SHOP_TOKEN }}" } })],
    ["in a script", shell('echo "$SHOP_TOKEN" > sent')],
  ])("stops if a credential that it reads %s has changed, and never stores it", async (_, deploy) => {
    const box = lab({ deploy });
    const plan = afterFailure({ use: "lab.deploy" });
    await expect(resumeElsewhere(box, plan, old, rotated)).rejects.toThrow(/SHOP_TOKEN.*changed/);
    for (const file of ["behest.db", "behest.db-wal"]) {
      expect(readFileSync(join(box.home, file), "latin1")).not.toContain(old.SHOP_TOKEN);
    }
    const behest = await box.open({ env: { ...box.env, ...old } });
    await behest.jobs.resume((await behest.jobs.list())[0].id);
    expect(box.read("sent").trim()).toBe(old.SHOP_TOKEN);
  });

  test("stops if a secret in the home's .env has changed", async () => {
    const box = lab({ deploy: shell("true", { env: { T: "${{ secrets.SHOP }}" } }) });
    box.writeHome(".env", "SHOP=first-made-up-value\n");
    const { job } = await (await box.open()).execute(afterFailure({ use: "lab.deploy" }), yes);
    box.writeHome(".env", "SHOP=second-made-up-value\n");
    await expect((await box.open()).jobs.resume(job.id)).rejects.toThrow(/SHOP.*changed/);
  });

  test.each([
    ["an address", "true", { DATABASE_URL: "postgres://u:made-up-pw-1@staging/x" }],
    ["a connection string", "true", { CONN: "Server=staging;Password=made-up-pw-1" }],
    ["a token that its script names", 'echo "${SHOP_TOKEN:-none}"', old],
  ])("stops before a program runs without %s", async (_, script, began) => {
    const box = lab();
    box.write("migrate.sh", `${script}; touch ran`);
    const plan = afterFailure({ use: "sys.run", with: { program: "sh", args: ["migrate.sh"] } });
    await expect(resumeElsewhere(box, plan, began, {})).rejects.toThrow(Object.keys(began)[0]);
    expect(box.exists("ran")).toBe(false);
  });

  test("goes on without a changed credential that it does not name, and says so", async () => {
    const box = lab({ deploy: shell("env > seen") });
    const job = await resumeElsewhere(box, afterFailure({ use: "lab.deploy" }), old, rotated);
    expect(box.read("seen")).not.toContain("SHOP_TOKEN");
    expect(job.notices).toEqual([expect.stringContaining("SHOP_TOKEN")]);
  });

  test("gets a secret that was missing when it began", async () => {
    const box = lab({ deploy: shell('echo "$T" > sent', { env: { T: "${{ secrets.SHOP_TOKEN }}" } }) });
    expect((await resumeElsewhere(box, { steps: [{ id: "a", use: "lab.deploy" }] }, {}, old)).status).toBe("succeeded");
  });

  test("is refused once it was rolled back, and not when that was only planned", async () => {
    const box = lab();
    const behest = await box.open();
    const made = step("made", "mark", { undo: { use: "lab.mark", with: { name: "undone" } } });
    const { job } = await behest.execute({ steps: [made, step("next", "flaky", { after: ["made"] })] }, yes);
    const { plan } = await behest.jobs.rollback(job.id);
    expect((await behest.jobs.resume(job.id)).job.status).toBe("failed");
    await behest.execute(plan.id, yes);
    await expect(behest.jobs.resume(job.id)).rejects.toThrow(/was rolled back/);
  });

  test("counts only the time for which it worked, and none for a step that was killed", async () => {
    const box = lab();
    box.write("plan.yaml", { steps: [step("held", "hold_read")] });
    const runner = box.start(["execute", "plan.yaml"]);
    await box.holding("held");
    runner.kill("SIGKILL");
    await runner;
    const behest = await box.open();
    const { id } = await until(async () => (await behest.jobs.list({ status: "interrupted" }))[0]);
    const [killed] = (await behest.jobs.show(id)).job.steps;
    expect([killed.duration_ms, killed.attempts[0].duration_ms]).toEqual([undefined, undefined]);

    box.go();
    const { job } = await behest.jobs.resume(id);
    const events = await behest.jobs.logs(id);
    const resumedAt = events.findIndex(({ type }) => type === "job.resumed");
    const span = (from, to) => Date.parse(events.at(to).at) - Date.parse(events.at(from).at);
    expect(job.duration_ms).toBe(span(0, resumedAt - 3) + span(resumedAt, -1));
  });
});

describe("--retry of a failure that the plan handled", () => {
  const handled = step("fetch", "flaky", { on_error: "continue" });
  async function retry(steps, path = "fetch") {
    const box = lab({ inner: { description: "A named plan", steps: [step("one", "mark"), step("two", "flaky")] } });
    const behest = await box.open();
    const { job } = await behest.execute({ steps }, yes);
    box.go();
    const { job: retried } = await behest.jobs.resume(job.id, { retry: [path] });
    expect((await behest.jobs.show(job.id)).job).toEqual(retried);
    return { job: retried, marks: box.marks().sort() };
  }

  test("runs it again with what was worked out from it, and repeats no write", async () => {
    const { job, marks } = await retry([
      handled,
      step("ordered", "look", { after: ["fetch"] }),
      step("told", "mark", { with: { name: "was ${{ steps.fetch.status }}" } }),
      step("guarded", "mark", { if: "${{ steps.fetch.status === 'succeeded' }}" }),
      step("then", "mark", { needs: ["guarded"] }),
      { id: "result", value: "got ${{ steps.fetch.output }}" },
    ]);
    expect(job).toMatchObject({ status: "succeeded", output: "got fetch", notices: [expect.stringContaining("told")] });
    expect(marks).toEqual(["guarded", "ordered", "then", "was failed"]);
  });

  test("goes into a named plan", async () => {
    const { job, marks } = await retry([{ id: "outer", use: "lab.inner", on_error: "continue" }], "outer");
    expect([statusesOf(job), job.output, marks]).toEqual([{ outer: "succeeded" }, "two", ["one"]]);
  });

  test("is refused where it would change what an undo does", async () => {
    const undo = { use: "lab.mark", with: { name: "${{ steps.fetch.status }}" } };
    const told = step("told", "mark", { with: { name: "${{ steps.fetch.status }}" }, undo });
    await expect(retry([handled, told])).rejects.toThrow(/told has acted/);
  });

  test("does not repeat another item that is in doubt", async () => {
    const box = lab({
      either: {
        description: "Fail or hang",
        effect: "write",
        inputs: { name: { type: "string" } },
        exec: { argv: ["sh", "-c", '[ "$0" = slow ] && sleep 30; exit 3', "${{ inputs.name }}"] },
      },
    });
    const behest = await box.open();
    const each = step("each", "either", {
      for_each: ["quick", "slow"],
      with: { name: "${{ item }}" },
      timeout: "1s",
      on_error: "continue",
    });
    const { job } = await behest.execute({ steps: [each] }, yes);
    await expect(behest.jobs.resume(job.id, { retry: ["each[0]"] })).rejects.toMatchObject({ code: 77 });
  });
});

describe("the folder", () => {
  test("of a stored plan is named when it is not the user's", async () => {
    const box = lab();
    const { plan } = await (await box.open()).plan({ steps: [step("a", "look")] });
    expect((await box.cli("execute", plan.id)).notices).toBeUndefined();
    expect((await box.cli("execute", plan.id, { cwd: box.root })).notices).toEqual([expect.stringContaining(box.cwd)]);
    expect((await box.cli("execute", plan.id, "--human", { cwd: box.root })).stderr).toContain(box.cwd);
  });

  test("of a replay is the job's", async () => {
    const box = lab();
    const behest = await box.open();
    const { plan } = await behest.plan({ steps: [step("a", "look")] });
    const replayOf = async (options) =>
      (await planToReplay(behest.context, (await behest.execute(plan.id, options)).job)).plan;
    expect((await replayOf({})).id).toBe(plan.id);
    expect(await replayOf({ cwd: box.root })).toMatchObject({ cwd: box.root, parent: plan.id });
  });
});
