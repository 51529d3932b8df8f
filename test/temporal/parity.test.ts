import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { sandbox } from "../support/sandbox.ts";
import { end, spawnWorker } from "./cluster.ts";
import { historyOf, onTemporal } from "./support.ts";

const SECRET = "hunter2-very-secret";

const shell = (effect, script, more = {}) => ({
  description: script,
  effect,
  inputs: { text: { type: "string", default: "" } },
  ...more,
  exec: { argv: ["sh", "-c", script, "sh", "${{ inputs.text }}"], ...more.exec },
});

const manifest = {
  namespace: "t",
  capabilities: {
    echo: shell("read", 'echo "$1"'),
    json: shell("read", 'echo "$1"', { exec: { parse: "json" } }),
    fail: shell("write", "echo broken >&2; exit 3"),
    third_time: shell("read", 'echo x >> tries; [ "$(wc -l < tries)" -ge 3 ] || exit 75; echo done'),
    tally: shell("read", "echo x >> tries; wc -l < tries", { exec: { parse: "json" } }),
    slow_read: shell("read", "sleep 30"),
    slow_write: shell("write", "sleep 30"),
    paced: shell("read", 'echo "$1"', { limits: { concurrency: 2, rate: { calls: 2, per: "100ms" } } }),
    lines: shell("read", 'seq "$1"', { exec: { parse: "lines" } }),
    binary: shell("read", "printf '\\377\\376\\000'", { exec: { parse: "binary" } }),
    bytes: {
      description: "Count bytes",
      effect: "read",
      inputs: { data: {} },
      exec: { argv: ["wc", "-c"], stdin: "${{ inputs.data }}", parse: "json" },
    },
    login: shell("read", `printf '{"user":"ann","token":"%s"}' "$T"`, {
      exec: { parse: "json", env: { T: "${{ secrets.SHOP_TOKEN }}" } },
    }),
    count: shell("read", 'echo "$1"', {
      exec: { parse: "json" },
      expect: { condition: "${{ output > 0 }}", message: "Only ${{ inputs.text }}." },
    }),
    size: shell("read", 'printf %s "$1" | wc -c', { exec: { parse: "json" } }),
    greet: {
      description: "A named plan",
      inputs: { name: { type: "string" }, end: { type: "string", default: "!" } },
      steps: [
        { id: "hello", use: "t.echo", with: { text: "hello ${{ inputs.name }}" } },
        { id: "whole", value: "${{ steps.hello.output + inputs.end }}" },
      ],
    },
    stuck: { description: "A named plan that hangs", steps: [{ id: "wait", use: "t.slow_read" }] },
  },
};

const call = (id, use, text, more = {}) => ({ id, use: `t.${use}`, with: text === undefined ? {} : { text }, ...more });
const value = (id, value, more = {}) => ({ id, value, ...more });

/** Each plan, with the status and output that both engines must give. */
const PLANS = {
  "a diamond": [
    [
      call("a", "echo", "${{ inputs.word }}"),
      call("b", "echo", "b${{ steps.a.output }}"),
      call("c", "echo", "c${{ steps.a.output.toUpperCase() }}"),
      value("d", { both: "${{ [steps.b.output, steps.c.output] }}" }),
    ],
    { status: "succeeded", output: { both: ["bhi", "cHI"] } },
  ],
  "conditions and fan-out": [
    [
      call("never", "fail", undefined, { if: "${{ inputs.word == 'no' }}" }),
      call("each", "echo", "${{ index }}:${{ item }}", { for_each: ["a", "b", "c"], if: "${{ item != 'b' }}" }),
      call("none", "echo", "x", { for_each: [] }),
      value("all", "${{ [steps.never.status, steps.each.output, steps.none.output] }}"),
    ],
    { status: "succeeded", output: ["skipped", ["0:a", null, "2:c"], []] },
  ],
  "a failure": [[call("a", "fail"), call("b", "echo", "b", { needs: ["a"] })], { status: "failed", output: null }],
  "a tolerated failure": [
    [call("a", "fail", undefined, { on_error: "continue" }), value("b", "${{ steps.a.error.code }}")],
    { status: "succeeded", output: 105 },
  ],
  "a skip": [
    [
      call("a", "echo", "a", { if: false }),
      call("b", "fail", undefined, { needs: ["a"] }),
      call("c", "echo", "c", { after: ["b"] }),
    ],
    { steps: [{ status: "skipped" }, { status: "skipped" }, { status: "succeeded" }] },
  ],
  "an expectation": [
    [
      call("some", "count", "${{ item }}", { for_each: ["0", "1"] }),
      call("none", "count", "${{ item }}", { for_each: ["0", "0"], on_error: "continue" }),
      call("one", "count", "0", { on_error: "continue" }),
    ],
    { steps: [{ output: [0, 1] }, { status: "failed" }, { error: { message: "Only 0." } }] },
  ],
  "items that all fail": [
    [call("a", "fail", undefined, { for_each: [1, 2], on_error: "continue" })],
    { failed_items: 2, notices: ["2 of 2 items failed in step a."], steps: [{ status: "failed" }] },
  ],
  "a wait": [
    [{ id: "a", wait: "${{ 20 + 30 }}ms" }, call("b", "echo", "b", { after: ["a"] })],
    { status: "succeeded", output: "b" },
  ],
  "a poll": [
    [call("a", "tally", undefined, { until: { condition: "${{ output >= 3 }}", every: "20ms", within: "1m" } })],
    { status: "succeeded", output: 3 },
  ],
  "a poll of a large output": [
    [
      call("a", "lines", "400000", { until: { condition: "${{ output.length === 400000 }}", within: "1s" } }),
      value("b", "${{ steps.a.output.length }}"),
    ],
    { output: 400_000 },
  ],
  handlers: [
    [
      call("a", "fail"),
      call("tell", "echo", "${{ job.error.message }}", { handler: "on_failure" }),
      call("tidy", "echo", "tidy", { handler: "finally" }),
    ],
    { status: "failed", steps: [{}, { output: expect.stringContaining("broken") }, { output: "tidy" }] },
  ],
  "the user's zone": [
    [value("a", '${{ startOf("2030-01-30T14:00Z", "day") }}')],
    { output: "2030-01-31T00:00:00.000+13:00" },
  ],
  retries: [[call("a", "third_time")], { status: "succeeded", output: "done" }],
  "retries that run out": [
    [call("a", "third_time", undefined, { retry: { attempts: 2, backoff: "10ms" } })],
    { status: "failed" },
  ],
  "a read that times out": [
    [call("a", "slow_read", undefined, { timeout: "300ms" })],
    { steps: [{ status: "failed" }] },
  ],
  "a write that times out": [
    [call("a", "slow_write", undefined, { timeout: "300ms" })],
    { steps: [{ status: "unknown" }] },
  ],
  "a source's limits": [
    [call("a", "paced", "${{ item }}", { for_each: ["1", "2", "3", "4", "5"] })],
    { output: ["1", "2", "3", "4", "5"] },
  ],
  "named plans": [
    [{ id: "a", use: "t.greet", for_each: ["ann", "bo"], with: { name: "${{ item }}" } }],
    { output: ["hello ann!", "hello bo!"] },
  ],
  "a named plan that times out": [[{ id: "a", use: "t.stuck", timeout: "2s" }], { status: "failed" }],
  "a missing field": [[call("a", "json", '{"x":1}'), value("b", "${{ steps.a.output.y }}")], { status: "failed" }],
  "big integers": [
    [call("a", "json", '{"id":12345678901234567891}'), value("b", "${{ steps.a.output.id }}")],
    { output: 12345678901234567891n },
  ],
  "functions with a library or a Node global behind them": [
    [value("a", ["${{ btoa(inputs.word + 'é') }}", "${{ inputs.word.replace(/i$/, 'o') }}"])],
    { output: ["aGnDqQ==", "ho"] },
  ],
  "a large output": [
    [
      call("a", "lines", "400000"),
      value("rest", "${{ steps.a.output.slice(1) }}"),
      call("last", "echo", "${{ item }}", { for_each: "${{ steps.rest.output.slice(-2) }}" }),
      value("all", "${{ [steps.a.output.length, steps.last.output] }}"),
    ],
    { output: [400_000, ["399999", "400000"]] },
  ],
  "a large result": [[call("a", "lines", "200000")], { output: expect.objectContaining({ length: 200_000 }) }],
  "a binary output": [
    [call("a", "binary"), { id: "b", use: "t.bytes", with: { data: "${{ steps.a.output }}" } }],
    { output: 3 },
  ],
  "expressions over a secret": [
    [
      call("a", "login"),
      call("whole", "size", "${{ steps.a.output.token }}"),
      call("inside", "size", "Bearer ${{ steps.a.output.token }}"),
      call("given", "size", "${{ inputs.key }}"),
      value("length", "${{ steps.a.output.token.length }}"),
      value("same", "${{ steps.a.output.token == inputs.key && steps.a.output.token.startsWith('hun') }}"),
      value(
        "all",
        ["whole", "inside", "given", "length", "same"].map((id) => `\${{ steps.${id}.output }}`),
      ),
    ],
    { output: [19, 26, 19, 19, true] },
  ],
  "text that looks like a secret's mark": [
    [call("a", "size", "${{ '‹sec' + 'ret SHOP_TOKEN #abcdef›' }}")],
    { output: Buffer.byteLength("‹secret SHOP_TOKEN #abcdef›") },
  ],
};

const essence = ({ id, status, output, error, attempts, steps, children = steps }) => ({
  status,
  output,
  error: error && [error.type, error.message],
  attempts: attempts?.map(({ status, action }) => [id, status, action]),
  children: children?.map(essence),
});

onTemporal("the same plans on both engines", {}, (server) => {
  let root: string;
  let worker: ReturnType<typeof spawnWorker>;
  const settle = (write) => {
    write("capabilities/t.yaml", JSON.stringify(manifest));
    write("config.yaml", JSON.stringify({ temporal: { store: join(root, "store") } }));
    write(".env", `SHOP_TOKEN=${SECRET}\n`);
  };
  beforeAll(() => {
    root = mkdtempSync(join(tmpdir(), "behest-worker-"));
    mkdirSync(join(root, "capabilities"));
    settle((path, text) => writeFileSync(join(root, path), text));
    worker = spawnWorker({ ...server().env, PATH: process.env.PATH, HOME: root, BEHEST_HOME: root });
    return worker.ready;
  });
  afterAll(async () => {
    await end(worker.child);
    rmSync(root, { recursive: true, force: true });
  });

  async function runOn(engine, steps) {
    const box = sandbox({ ...server().env, TZ: "Pacific/Auckland" });
    settle(box.writeHome);
    const behest = await box.open();
    const plan = { inputs: { word: { type: "string" }, key: { type: "string" } }, steps };
    const { job } = await behest.execute(plan, { engine, yes: true, inputs: { word: "hi", key: SECRET } });
    expect(await behest.jobs.verify(job.id)).toMatchObject({ verified: 1 });
    return job;
  }

  it.each(Object.keys(PLANS))("%s", async (name) => {
    const [steps, expected] = PLANS[name];
    const [local, remote] = await Promise.all([runOn("local", steps), runOn("temporal", steps)]);
    expect(remote).toMatchObject({ engine: "temporal", ...expected });
    expect(essence(remote)).toEqual(essence(local));
  });

  it("leaves a memo that fits MySQL's column, after a large result", async () => {
    const job = await runOn("temporal", [call("a", "lines", "6000")]);
    const { stdout } = await server().temporal("workflow", "describe", "-w", `behest-${job.id}-1`, "-o", "json");
    expect(job.output).toHaveLength(6000);
    expect(JSON.stringify(JSON.parse(stdout).workflowExecutionInfo.memo).length).toBeLessThan(65_535);
  });

  it("keeps secrets out of the history", async () => {
    const job = await runOn("temporal", PLANS["expressions over a secret"][0]);
    const text = await historyOf(server(), job);
    expect(text).toContain("‹secret SHOP_TOKEN #");
    expect(text).not.toContain(SECRET);
  });
});
