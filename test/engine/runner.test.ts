import { getEventListeners } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { lab, statusesOf, step } from "../support/lab.ts";
import { loopback } from "../support/sandbox.ts";

const yes = { yes: true };
const get = (url, more) => ({ description: "Get", effect: "read", http: { url }, ...more });
const script = (text, more) => ({ description: "Run", effect: "read", exec: { argv: ["sh", "-c", text] }, ...more });

describe("running", () => {
  test("a step is in the log before its effect, and listeners hear only what is stored", async () => {
    const box = lab();
    const behest = await box.open();
    const heard = [];
    const { id, done } = await behest.executor.start(
      { steps: [step("w", "hold_write")] },
      { ...yes, onEvent: (e) => heard.push(e) },
    );
    await box.holding("w");
    expect((await behest.jobs.show(id)).job.steps[0]).toMatchObject({ status: "running", attempts: [{ attempt: 1 }] });
    box.go();
    const { job } = await done;
    expect(job).toMatchObject({ status: "succeeded", output: "holding w", approved_by: "tester" });
    expect((await behest.jobs.show(id)).job).toEqual(job);
    expect(await behest.jobs.logs(id)).toEqual(heard);
    expect(readdirSync(join(box.home, "locks"))).toEqual([]);
  });

  test("a failure names its cause, its manifest and the repair", async () => {
    const { job } = await (await lab().open()).run("lab.flaky", {}, yes);
    expect(job.error).toMatchObject({ code: 105, message: expect.stringContaining("not yet") });
    expect(job.error.suggestion).toMatch(/lab\.yaml.*behest repair lab\.flaky/);
  });

  test("arguments are checked again once they are known", async () => {
    const box = lab({ any: script("echo 5", { exec: { argv: ["echo", "[5]"], parse: "json" } }) });
    const steps = [{ id: "a", use: "lab.any" }, step("b", "mark", { with: { name: "${{ steps.a.output }}" } })];
    expect((await (await box.open()).execute({ steps }, yes)).job.error.code).toBe(82);
    expect(box.marks()).toEqual([]);
  });

  test("a forbidden path stops the job before its first step, or at the step when it is known only then", async () => {
    const box = lab();
    box.writeHome("config.yaml", { policy: { paths: [box.cwd] } });
    const behest = await box.open();
    const reading = (path) => [
      step("..", "mark", { id: "a" }),
      { id: "b", use: "fs.list", needs: ["a"], with: { path } },
    ];
    await expect(behest.execute({ steps: reading("..") }, yes)).rejects.toMatchObject({ code: 77 });
    expect(box.marks()).toEqual([]);
    expect((await behest.execute({ steps: reading("${{ steps.a.output }}") }, yes)).job.error.code).toBe(77);
  });

  test("a step that waits to retry holds no slot, and every attempt is kept", async () => {
    const { url, requests } = await loopback((request, response) => {
      if (request.url === "/other" || requests.length > 1) return "fine";
      response.writeHead(503, { "retry-after": "0" }).end();
    });
    const behest = await lab({ busy: get(`${url}/busy`), other: get(`${url}/other`) }).open();
    const steps = [
      { id: "a", use: "lab.busy" },
      { id: "b", use: "lab.other" },
    ];
    const { job } = await behest.execute({ steps }, { concurrency: 1 });
    expect(requests.map(({ url }) => url)).toEqual(["/busy", "/other", "/busy"]);
    expect(job.steps[0].attempts.map(({ status }) => status)).toEqual(["failed", "succeeded"]);
  });

  test.each([
    ["the job's cap", { concurrency: 3 }, undefined, 3],
    ["a source's own", {}, { concurrency: 2 }, 2],
  ])("%s bounds the calls in flight", async (_, options, limits, most) => {
    const held = [];
    const { url } = await loopback(
      () => new Promise((answer) => held.push(answer) === most && held.splice(0).map((one) => one(1))),
    );
    let [open, peak] = [0, 0];
    const onEvent = ({ type, step }) => {
      open += type === "step.started" ? 1 : type === "step.finished" && step !== "a" ? -1 : 0;
      peak = Math.max(peak, open);
    };
    const steps = [{ id: "a", use: "lab.get", for_each: Array(12).fill(0) }];
    await (await lab({ get: get(url, { limits }) }).open()).execute({ steps }, { ...options, onEvent });
    expect(peak).toBe(most);
  });

  test("a source's rate spaces its calls", async () => {
    const behest = await lab({ tick: script("true", { limits: { rate: { calls: 2, per: "100ms" } } }) }).open();
    const { job } = await behest.execute({ steps: [{ id: "a", use: "lab.tick", for_each: [1, 2, 3, 4, 5] }] });
    const starts = job.steps[0].children.map(({ started_at }) => Date.parse(started_at));
    expect(starts[4] - starts[0]).toBeGreaterThanOrEqual(190);
  });

  test("a log that cannot be written stops the job before its next effect", async () => {
    const box = lab();
    const behest = await box.open();
    const { db } = behest.context.home;
    db.run(`CREATE TRIGGER full BEFORE INSERT ON job_events WHEN new.event ->> 'step' = 'b'
            BEGIN SELECT raise(ABORT, 'database or disk is full'); END`);
    const steps = [step("a", "mark"), step("b", "mark", { needs: ["a"] })];
    await expect(behest.execute({ steps }, yes)).rejects.toThrow(/Cannot write the job log: .*full/);
    expect(box.marks()).toEqual(["a"]);
    db.run("DROP TRIGGER full");
    expect(await behest.jobs.list()).toMatchObject([{ status: "interrupted" }]);
  });
});

describe("large outputs", () => {
  test("pass to a stream unloaded, load for an expression, and come back whole as the result", async () => {
    const box = lab({ big: script("head -c 3000000 /dev/zero | tr '\\0' x") });
    const behest = await box.open();
    const steps = [
      { id: "big", use: "lab.big" },
      { id: "save", use: "fs.write", with: { path: "copy", content: "${{ steps.big.output }}" } },
      { id: "size", value: "${{ steps.big.output.length }}" },
    ];
    const { job } = await behest.execute({ steps, output: "${{ steps.big.output }}" }, yes);
    expect(job.steps.map(({ output }) => output)).toMatchObject([{ bytes: 3_000_000 }, {}, 3_000_000]);
    expect([statSync(join(box.cwd, "copy")).size, job.output.length]).toEqual([3_000_000, 3_000_000]);
    expect(JSON.stringify(await behest.jobs.logs(job.id)).length).toBeLessThan(300_000);
  });
});

test("a resumed job reads a for_each whose list was too large to keep inline", async () => {
  const box = lab({
    part: script("head -c 600000 /dev/zero | tr '\\0' x"),
    big: script("head -c 2000000 /dev/zero | tr '\\0' y"),
  });
  const behest = await box.open();
  const steps = [
    { id: "parts", use: "lab.part", for_each: [1, 2] },
    { id: "bigs", use: "lab.big", for_each: [1] },
    step("gate", "flaky", { needs: ["parts", "bigs"] }),
  ];
  const output = "${{ [...steps.parts.output, ...steps.bigs.output].map(text => text.length) }}";
  const { job } = await behest.execute({ steps, output }, yes);
  box.go();
  expect((await behest.jobs.resume(job.id)).job.output).toEqual([600_000, 600_000, 2_000_000]);
});

test("a process that runs many jobs keeps no timer, listener or file open for them", async () => {
  const behest = await lab().open();
  const { signal } = new AbortController();
  const held = () => [
    readdirSync("/dev/fd").length,
    process.getActiveResourcesInfo().filter((kind) => kind === "Timeout").length,
  ];
  const run = () => behest.run("text.count", { text: "a" }, { signal });
  await run();
  const [files, timers] = held();
  await Promise.all(Array.from({ length: 40 }, run));
  expect(held()[0]).toBeLessThanOrEqual(files);
  expect(held()[1]).toBeLessThan(timers + 5);
  expect(getEventListeners(signal, "abort")).toEqual([]);
});

describe("cancelling", () => {
  test("stops a job of this process, and a follower sees it end", async () => {
    const box = lab();
    const behest = await box.open();
    const { id, done } = await behest.executor.start({ steps: [step("r", "hold_read"), step("w", "hold_write")] }, yes);
    await Promise.all([box.holding("r"), box.holding("w")]);
    const following = (async () => {
      for await (const event of await behest.jobs.events(id, { after: 1, follow: true }))
        if (event.type === "job.finished") return event;
    })();
    expect(statusesOf((await behest.jobs.cancel(id)).job)).toEqual({ r: "cancelled", w: "unknown" });
    expect([(await done).job.status, (await following).status]).toEqual(["cancelled", "cancelled"]);
  });

  test("a signal that has already fired runs nothing", async () => {
    const box = lab();
    const { job } = await (await box.open()).run("lab.mark", { name: "a" }, { ...yes, signal: AbortSignal.abort() });
    expect([job.status, box.marks()]).toEqual(["cancelled", []]);
  });
});

describe("resuming", () => {
  test("goes on from stored outputs, down to single items", async () => {
    const box = lab({
      odd: script("", {
        effect: "write",
        inputs: { n: {} },
        exec: { argv: ["sh", "-c", "[ $0 = 1 -o -e go ] && echo $0 | tee -a marks", "${{ inputs.n }}"] },
      }),
    });
    const behest = await box.open();
    const steps = [
      step("a", "mark"),
      { id: "each", use: "lab.odd", needs: ["a"], for_each: [1, 2, 3], with: { n: "${{ item }}" } },
    ];
    const { job } = await behest.execute(
      { steps, output: "${{ [steps.a.output, steps.each.output] }}" },
      { ...yes, concurrency: 1 },
    );
    expect(job.steps[1].children.map(({ status }) => status)).toEqual(["succeeded", "failed", "blocked"]);
    box.go();
    const resumed = await behest.jobs.resume(job.id, { concurrency: 1 });
    expect(resumed.job).toMatchObject({
      id: job.id,
      status: "succeeded",
      output: ["a", ["1", "2", "3"]],
      error: undefined,
    });
    expect(box.marks()).toEqual(["a", "1", "2", "3"]);
    await expect(behest.jobs.resume(job.id)).rejects.toThrow(/has succeeded/);
  });

  test.each([
    ["retry", "succeeded"],
    ["skip", "skipped"],
  ])("a write that timed out waits for --%s", async (choice, status) => {
    const box = lab();
    const behest = await box.open();
    const { job } = await behest.execute(
      { steps: [step("w", "hold_write", { timeout: "1s" }), step("b", "mark", { needs: ["w"] })] },
      yes,
    );
    expect(statusesOf(job)).toEqual({ w: "unknown", b: "blocked" });
    box.go();
    await expect(behest.jobs.resume(job.id)).rejects.toMatchObject({ code: 77, data: { job: { id: job.id } } });
    await expect(behest.jobs.resume(job.id, { [choice]: ["b"] })).rejects.toMatchObject({ code: 85 });
    expect(statusesOf((await behest.jobs.resume(job.id, { [choice]: ["w"] })).job)).toEqual({
      w: status,
      b: "succeeded",
    });
  });

  test("of two resumes, one runs", async () => {
    const box = lab();
    const behest = await box.open();
    const { job } = await behest.execute({ steps: [step("a", "flaky"), step("b", "mark", { needs: ["a"] })] }, yes);
    box.go();
    const results = await Promise.allSettled([behest.jobs.resume(job.id), behest.jobs.resume(job.id)]);
    expect([results.map(({ status }) => status).sort(), box.marks()]).toEqual([["fulfilled", "rejected"], ["b"]]);
  });

  test("passes the gate again", async () => {
    const box = lab();
    const behest = await box.open();
    const { job } = await behest.run("lab.flaky", {}, yes);
    box.writeHome("config.yaml", { policy: { rules: [{ match: "lab.flaky", action: "deny" }] } });
    await expect(behest.jobs.resume(job.id)).rejects.toMatchObject({ type: "denied" });
    box.writeHome("capabilities/lab.yaml", { namespace: "lab", capabilities: { flaky: script("true") } });
    await expect(behest.jobs.resume(job.id)).rejects.toThrow(/stale/);
  });

  test("an agent uses only its own jobs, and settles no step", async () => {
    const behest = await lab({ fail: script("false") }).open();
    const agent = behest.as({ actor: { name: "bot", surface: "mcp", agent: true } });
    const [theirs, its] = [(await behest.run("lab.fail")).job, (await agent.run("lab.fail")).job];
    expect((await agent.jobs.list()).map(({ id }) => id)).toEqual([its.id]);
    for (const refused of [
      () => agent.jobs.show(theirs.id),
      () => agent.jobs.resume(its.id, { skip: ["call"] }),
      () => agent.jobs.prune({ keep: 0 }),
    ]) {
      await expect(refused()).rejects.toMatchObject({ type: "denied" });
    }
    await expect(behest.jobs.show("last")).rejects.toMatchObject({ code: 92 });
  });

  test("a secret is stored by name, and comes back true or not at all", async () => {
    const secret = "s3cr3t-it's-mine";
    const box = lab({ token: script('printf %s "$SHOP_TOKEN"') }, { SHOP_TOKEN: secret });
    const behest = await box.open();
    const steps = [
      { id: "token", use: "lab.token" },
      step("gate", "flaky", { with: { name: "${{ steps.token.output }}" } }),
      step("use", "mark", {
        needs: ["gate"],
        with: { name: `\${{ steps.token.output }} \${{ inputs.given }} ${secret}` },
      }),
    ];
    const { job } = await behest.execute(
      { inputs: { given: { type: "string" } }, steps },
      { ...yes, inputs: { given: secret } },
    );
    box.go();
    const without = await box.open({ env: { ...box.env, SHOP_TOKEN: undefined } });
    await expect(without.jobs.resume(job.id)).rejects.toThrow(/SHOP_TOKEN/);
    expect(JSON.stringify(await behest.jobs.resume(job.id))).not.toContain("s3cr3t");
    expect(box.marks()).toEqual([`${secret} ${secret} ${secret}`]);
    const stored = ["behest.db", "behest.db-wal"].map((file) => readFileSync(join(box.home, file), "latin1"));
    expect(stored.join("").match(/.{0,80}s3cr3t/g)).toBeNull();
  });
});
