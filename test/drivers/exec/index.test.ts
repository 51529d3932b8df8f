import { spawn } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { sandbox } from "../../support/sandbox.ts";
import { node, sessionOn } from "../support.ts";

const sh = (script, exec = {}, rest = {}) => ({ ...rest, exec: { argv: ["sh", "-c", script], ...exec } });

/** A process that has ended may linger as a zombie where nothing reaps it. */
function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return !existsSync("/proc") || !/\) Z/.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
const eventually = (check) => vi.waitFor(check, { timeout: 15_000, interval: 20 });
const pidIn = (box, file) => eventually(() => Number(box.read(file)) || Promise.reject(new Error("not written yet")));

test.each([
  ["text", "a\\n\\n", "a\n"],
  ["lines", "a\\r\\nb\\r\\n", ["a", "b"]],
  ["lines", "", []],
  ["json", '\\357\\273\\277{"id":2512292042121000001}', { id: 2512292042121000001n }],
  ["jsonl", "1\\n\\n[2]\\n", [1, [2]]],
  ["csv", "n,zip\\n1,01234\\n", [{ n: 1, zip: "01234" }]],
  ["yaml", "a: [1]", { a: [1] }],
  ["auto", "[1]", [1]],
  ["auto", "[1\\n", "[1"],
])("parses %s from %s", async (parse, printed, value) => {
  const { call } = await sessionOn();
  expect(await call({ exec: { argv: ["printf", printed], parse } })).toEqual(value);
});

test("no shell reads an argument", async () => {
  const { call, box } = await sessionOn();
  const words = ["$(touch x)", "`touch x`; touch x", "*", "a\nb", "", "$HOME", "${{ secrets.X }}"];
  const echo = { inputs: { words: {} }, exec: { argv: ["printf", "%s|", "${{ inputs.words }}"] } };
  expect(await call(echo, { words })).toBe(`${words.join("|")}|`);
  expect(box.exists("x")).toBe(false);
});

test("gives `select` the exit code and stderr, and takes stdin, env and cwd", async () => {
  const { call, box } = await sessionOn();
  box.write("sub/file", "");
  const exec = { ok_codes: [3], stdin: "in", env: { V: "${{ inputs.v }}", "odd-name": 1 }, cwd: "sub" };
  const script = `console.log(fs.readFileSync(0) + process.env.V + process.env["odd-name"] + fs.readdirSync(".")); console.error("e"); process.exit(3)`;
  const definition = node(script, exec, { inputs: { v: {} }, select: "${{ [result, exit_code, stderr] }}" });
  expect(await call(definition, { v: 7 })).toEqual(["in71file", 3, "e"]);
});

test("says why a program failed", async () => {
  const { call } = await sessionOn();
  await expect(call(sh("echo broken >&2; exit 2"))).rejects.toMatchObject({
    message: "sh exited with code 2: broken",
    retryable: false,
  });
  await expect(call(sh("exit 75"))).rejects.toMatchObject({ retryable: true });
  await expect(call(sh("kill -9 $$"))).rejects.toMatchObject({ outcomeUnknown: true });
  await expect(call(sh("echo '<html>'", { parse: "json" }))).rejects.toThrow(/not JSON.*<html>/s);
  await expect(call(sh("true", { cwd: "gone" }))).rejects.toThrow("no folder");
  await expect(call({ exec: { argv: ["true", "x".repeat(3e6)] } })).rejects.toThrow("too long");
  const missing = { requires: { install: "brew install nope" }, exec: { argv: ["no-such-program"] } };
  await expect(call(missing)).rejects.toMatchObject({ suggestion: "Install it: brew install nope" });
});

test("nothing waits for a pager, an editor or stdin, and behest's keys stay behind", async () => {
  const key = "sk-0123456789abcdef";
  const env = { PAGER: "less", OPENAI_API_KEY: key, COPY: key, MINE: "my-key", BEHEST_TOKEN: "t", KEPT: "yes" };
  const { call } = await sessionOn({ env, config: { model: { api_key_env: "MINE" } } });
  const script = 'cat; echo "$PAGER $GIT_EDITOR $KEPT [$OPENAI_API_KEY$COPY$MINE$BEHEST_TOKEN]"';
  expect(await call(sh(script))).toBe("cat false yes []");
});

describe("process trees", () => {
  test("an abort ends the children too, even those that ignore SIGTERM", async () => {
    const { call, box } = await sessionOn();
    const controller = new AbortController();
    const running = call(
      sh("(trap '' TERM; exec sleep 60 >/dev/null 2>&1) & echo $! > pid; wait"),
      {},
      controller.signal,
    );
    const pid = await pidIn(box, "pid");
    controller.abort();
    await expect(running).rejects.toMatchObject({ outcomeUnknown: true });
    await eventually(() => expect(isRunning(pid)).toBe(false));
  });

  test("a child left holding the output does not hold the step", async () => {
    const { call, logged } = await sessionOn();
    process.kill(Number(await call(sh("sleep 60 & echo $!"))));
    expect(logged.note).toContain("left a process running");
  });

  test("they end when the runner is killed, even in the instant after the spawn", async () => {
    const box = sandbox();
    const script = `
      import cp from "node:child_process";
      import { writeFileSync } from "node:fs";
      import { syncBuiltinESMExports } from "node:module";
      const { spawn } = cp;
      cp.spawn = (file, args, options) => {
        const child = spawn(file, args, options);
        if (!args.includes("61")) return child;
        writeFileSync("late", String(child.pid));
        process.kill(process.pid, "SIGKILL");
      };
      syncBuiltinESMExports();
      const { runProcess } = await import(${JSON.stringify(resolve("src/drivers/exec/process.ts"))});
      const run = (argv, onOutput) => runProcess({ argv, cwd: ".", env: process.env, signal: new AbortController().signal, onOutput });
      run(["sh", "-c", "sleep 60 & echo $! > early; echo; wait"], () => run(["sleep", "61"]));`;
    const runner = spawn(
      process.execPath,
      ["--import", resolve("node_modules/tsx/dist/loader.mjs"), box.write("runner.mjs", script)],
      { cwd: box.cwd },
    );
    onTestFinished(() => void runner.kill());
    const pids = [await pidIn(box, "early"), await pidIn(box, "late")];
    await eventually(() => expect(pids.filter(isRunning)).toEqual([]));
  }, 30_000);
});

describe("large and binary output", () => {
  const count = {
    inputs: { data: { type: "string" } },
    exec: { argv: ["wc", "-c"], stdin: "${{ inputs.data }}", parse: "json" },
  };

  test("goes to a file, and on to stdin or into a value", async () => {
    const { call } = await sessionOn();
    const data = await call(sh("yes | head -c 3000000"));
    expect(data).toMatchObject({ bytes: 3_000_000, parse: "text" });
    expect(await call(count, { data })).toBe(3_000_000);
    expect(await call({ ...count, exec: { ...count.exec, argv: ["head", "-c", "1"], parse: "text" } }, { data })).toBe(
      "y",
    );
    const length = { inputs: { data: {} }, exec: { argv: ["echo", "${{ inputs.data.length }}"] } };
    expect(await call(length, { data })).toBe("2999999");
    expect(await call(sh("yes | head -c 3000000", { parse: "lines" }, { select: "${{ result.length }}" }))).toBe(
      1_500_000,
    );
  });

  test("bytes that are not text stay exact, and cannot become a value", async () => {
    const { call, session } = await sessionOn();
    const data = await call({ exec: { argv: ["printf", "\\377\\000\\376"] } });
    expect([...readFileSync(session.blobs.path(data))]).toEqual([255, 0, 254]);
    expect(await call(count, { data })).toBe(3);
    expect(() => session.blobs.load(data)).toThrow("binary");
  });

  test("a failed program leaves no file", async () => {
    const { call, box } = await sessionOn();
    await expect(call(sh("yes | head -c 3000000; exit 1"))).rejects.toThrow("code 1");
    expect(readdirSync(join(box.home, "blobs"))).toEqual([]);
  });

  test("output that cannot be stored stops the program", async () => {
    const { call, box } = await sessionOn();
    box.writeHome("blobs", "a file in the folder's place");
    await expect(call({ exec: { argv: ["yes"] } })).rejects.toThrow("Cannot store the output");
  });
});
