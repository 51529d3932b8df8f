import { spawnSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { sandbox } from "../../support/sandbox.ts";
import { call, failureOf, leaks, reference, unruly } from "./support.ts";

const pidsIn = (box) => box.read("pids").trim().split("\n");
const running = (box) =>
  pidsIn(box).filter((pid) => /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", pid]).stdout.toString()));

async function withUnruly(options = {}, ...args) {
  const box = sandbox();
  const behest = await box.open();
  return { box, behest, report: await behest.mcp.add("odd", unruly(...args), options) };
}

describe("the reference servers", () => {
  test("everything gives text, structured content and files", async () => {
    const box = sandbox();
    const behest = await box.open();
    expect((await behest.mcp.add("all", reference("everything"))).added).toBeGreaterThan(10);
    const steps = [
      { id: "weather", use: "all.get-structured-content", with: { location: "Chicago" } },
      { id: "echo", use: "all.echo", with: { message: "${{ steps.weather.output.temperature }} degrees" } },
      { id: "image", use: "all.get-tiny-image" },
      { id: "save", use: "fs.write", with: { path: "a.png", content: "${{ steps.image.output.files[0].data }}" } },
    ];
    const { job } = await behest.execute({ steps, output: "${{ steps.echo.output }}" }, { yes: true });
    expect(job.output).toMatch(/^Echo: \d+ degrees$/);
    expect(readFileSync(join(box.cwd, "a.png"), "latin1")).toMatch(/^\x89PNG/);
  });

  test("filesystem, added and called from the command line", async () => {
    const box = sandbox();
    const path = box.write("a.txt", "hello");
    const { command, args } = reference("filesystem", ".");
    expect((await box.cli("mcp", "add", "files", "--trust", "--", command, ...args)).data.skipped).toEqual([]);
    const read = await box.cli("files", "read_text_file", "--path", path, { cwd: box.root });
    expect(read.data).toEqual({ content: "hello" });
    expect((await box.cli("files", "write_file", "--path", path, "--content", "x")).exitCode).toBe(77);
  });
});

describe("an unruly server", () => {
  test("is listed past its banner, its repeating cursor and its broken tool, and not started by search", async () => {
    const { box, behest, report } = await withUnruly();
    expect(report).toMatchObject({ added: 8, skipped: [{ what: "broken" }] });
    expect((await behest.search("wipe"))[0].id).toBe("odd.wipe");
    expect(behest.context.catalog.get("odd.tree").inputs.root.properties.children.items).toEqual({});
    expect(pidsIn(box)).toHaveLength(2);
  });

  test.each([
    [false, ["unknown", "unknown", "destructive", "unknown"]],
    [true, ["read", "write", "destructive", "unknown"]],
  ])("has its hints lower an effect only when trusted: %s", async (trust, effects) => {
    const { catalog } = (await withUnruly({ trust })).behest.context;
    expect(["env", "files-touch", "wipe", "raw"].map((name) => catalog.get(`odd.${name}`).effect)).toEqual(effects);
  });

  test("is started once for a job, keeps big integers, and leaves no process", async () => {
    const { box, behest } = await withUnruly({}, "stubborn");
    const ids = [1, 2, 3, 9007199254740993n];
    const steps = [{ id: "each", use: "odd.raw", for_each: ids, with: { id: "${{ item }}" } }];
    const { job } = await behest.execute({ steps }, { yes: true });
    expect(job.output.map((request) => request.params.arguments.id)).toEqual(ids);
    expect(pidsIn(box)).toHaveLength(4);
    await expect.poll(() => running(box)).toEqual([]);
  });

  test("fails a step by isError, by a crash and by a timeout, and is started again after the crash", async () => {
    const { box, behest } = await withUnruly();
    const steps = [
      { id: "fail", use: "odd.fail", on_error: "continue" },
      { id: "hang", use: "odd.hang", needs: ["fail"], timeout: "100ms", on_error: "continue" },
      { id: "crash", use: "odd.crash", needs: ["hang"], on_error: "continue" },
      { id: "after", use: "odd.raw", needs: ["crash"] },
    ];
    const { job } = await behest.execute({ steps }, { yes: true });
    expect(job.steps.map((step) => step.status)).toEqual(["failed", "unknown", "unknown", "succeeded"]);
    expect(job.steps[0].error.message).toContain("no such order");
    expect(job.steps[2].error.message).toContain("out of memory");
    await expect.poll(() => running(box)).toEqual([]);
  });

  test("ends with its children when the runner is killed", async () => {
    const { box } = await withUnruly();
    const runner = box.start(["run", "odd.hang", "--yes"]);
    await expect.poll(() => box.exists("hanging"), { timeout: 30_000 }).toBe(true);
    runner.kill("SIGKILL");
    await expect.poll(() => running(box), { timeout: 30_000 }).toEqual([]);
  });
});

test("a server that cannot start shows its last output, and a failed refresh keeps its tools", async () => {
  const box = sandbox();
  const behest = await box.open();
  box.write("server.mjs", `import ${JSON.stringify(unruly().args[0])}`);
  await behest.mcp.add("odd", { command: process.execPath, args: ["server.mjs"] });
  box.write("server.mjs", "console.error('no database')");
  await expect(behest.sources.refresh("odd")).rejects.toThrow(/no database/);
  expect(failureOf(await call(behest, "odd.env")).message).toContain("no database");
  await expect(behest.mcp.add("gone", { command: "no-such-server", env: { KEY: "s3cr3t-s3cr3t" } })).rejects.toThrow(
    /no-such-server/,
  );
  expect(box.exists("../home/.env")).toBe(false);
});

test("an mcpServers file is imported, with its credentials moved to .env and its text left as text", async () => {
  const box = sandbox({ OPENAI_API_KEY: "sk-model-key", MY_TOKEN: "from-the-shell" });
  const behest = await box.open();
  const env = { API_KEY: "it's #1 secret", LEVEL: "info", PORT: 8080, OTHER: "${env:MY_TOKEN}" };
  const args = ["${{ secrets.OPENAI_API_KEY }}", "--token", "tok-in-argv", "postgres://ann:hunter22@db/shop"];
  const mcpServers = { "My Server": { ...unruly(...args), env }, off: { command: "x", disabled: true }, empty: {} };
  const json = JSON.stringify({ mcpServers }, null, 2).replace(/\n}$/, ", // mine\n}").replaceAll("\n", "\r\n");
  box.write(".cursor/mcp.json", `\ufeff${json}`);

  const report = await behest.mcp.importFile(".cursor/mcp.json");
  expect(report.skipped.map(({ what }) => what)).toEqual(["My Server: broken", "off", "empty"]);
  const check = "${{ [steps.seen.output.env.API_KEY.length, steps.seen.output.argv[2].length] }}";
  const steps = [{ id: "seen", use: "My-Server.env" }];
  const { job } = await behest.execute({ steps, output: check }, { yes: true });
  const seen = job.steps[0].output;
  expect(job.output).toEqual([env.API_KEY.length, "tok-in-argv".length]);
  expect(seen.env).toMatchObject({ LEVEL: "info", PORT: "8080", OTHER: expect.stringContaining("MY_TOKEN") });
  expect(seen.env).not.toHaveProperty("OPENAI_API_KEY");
  expect(seen.argv[0]).toBe(args[0]);
  expect([env.API_KEY, "tok-in-argv", "hunter22", "from-the-shell"].filter((text) => leaks(box.home, text))).toEqual(
    [],
  );
  expect(statSync(join(box.home, ".env")).mode & 0o777).toBe(0o600);
});

test("an imported file cannot hand a server the model's key", async () => {
  const box = sandbox({ OPENAI_API_KEY: "sk-model-key" });
  const ways = ["${OPENAI_API_KEY}", "${input:openai-api-key}", "\0OPENAI_API_KEY\0"];
  box.write("mcp.json", JSON.stringify({ servers: { ...ways.map((way) => unruly(way)) } }));
  const { skipped } = await (await box.open()).mcp.importFile("mcp.json");
  expect(skipped).toHaveLength(3);
  expect(box.exists("pids")).toBe(false);
});
