import {
  chmodSync,
  chownSync,
  existsSync,
  linkSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { until } from "../../support/lab.ts";
import { library } from "../../support/library.ts";
import { CLI, loopback } from "../../support/sandbox.ts";
import { isLinux, NOT_UTF8, seeded, tool, writeTree } from "../../support/trees.ts";

const isRoot = process.getuid() === 0;

test.each([
  ["a symbolic link", symlinkSync],
  ["a hard link", linkSync],
])("edits and additions from three processes all arrive, also through %s", async (_name, makeLink) => {
  const { cli, write, read, cwd } = await library();
  const keysOf = (job) => Array.from({ length: 20 }, (_, index) => `<${job}-${index}>`);
  const keys = [0, 1, 2].flatMap(keysOf);
  makeLink(write("file", keys.map((key) => `old ${key}\n`).join("")), join(cwd, "alias"));
  const runs = ["file", "alias", "./file"].map((path, job) => {
    const edit = { path, pattern: "old ${{ item }}", replacement: "new ${{ item }}" };
    const steps = [
      { id: "edit", use: "text.replace", for_each: keysOf(job), with: edit },
      { id: "add", use: "fs.append", for_each: keysOf(job), with: { path, content: "added ${{ item }}" } },
    ];
    return cli("execute", write(`../plan${job}.yaml`, { steps }), "--yes");
  });
  expect((await Promise.all(runs)).map(({ exitCode }) => exitCode)).toEqual([0, 0, 0]);
  const expected = keys.flatMap((key) => [`new ${key}`, `added ${key}`]);
  expect(read("file").trim().split("\n").sort()).toEqual(expected.sort());
  expect(readdirSync(cwd)).toEqual(["alias", "file"]);
});

test("notes that are added to side by side keep every line", async () => {
  const { behest, call } = await library();
  const lines = Array.from({ length: 20 }, (_, index) => `line ${index}`);
  const steps = [
    { id: "add", use: "notes.write", for_each: lines, with: { name: "n", content: "${{ item }}", append: true } },
  ];
  await behest.execute({ steps }, { yes: true });
  expect((await call("notes.read", { name: "n" })).split("\n").sort()).toEqual(lines.sort());
});

test.each([
  ["text.replace", { path: "file", pattern: "old text", replacement: "new" }, "new"],
  ["fs.write", { path: "file", content: "a longer new text", overwrite: true }, "a longer new text"],
  ["fs.copy", { from: "other", to: "file", overwrite: true }, "copied"],
  ["data.write", { path: "file", value: 1, format: "json", overwrite: true }, "1\n"],
])("%s keeps a file's owner, mode and hard links", async (id, args, expected) => {
  const { call, write, read, cwd } = await library();
  write("other", "copied");
  for (const hasLink of [false, true]) {
    const path = write("file", "old text");
    if (isRoot) chownSync(path, 1234, 5678);
    chmodSync(path, 0o4750);
    if (hasLink) linkSync(path, join(cwd, "link"));
    const { uid, gid, mode, nlink } = statSync(path);
    await call(id, args);
    expect(statSync(path)).toMatchObject({ uid, gid, mode, nlink });
    expect(read(hasLink ? "link" : "file")).toBe(expected);
  }
  expect(readdirSync(cwd)).toEqual(["file", "link", "other"]);
});

test("a copy is not setuid, and a move between two names of one file is refused", async () => {
  const { call, write, cwd } = await library();
  chmodSync(write("tool", ""), 0o4755);
  await call("fs.copy", { from: "tool", to: "copy" });
  expect(statSync(join(cwd, "copy")).mode & 0o7777).toBe(0o755);
  linkSync(join(cwd, "tool"), join(cwd, "link"));
  await expect(call("fs.move", { from: "tool", to: "link", overwrite: true })).rejects.toThrow(/same file/);
});

test.skipIf(!isLinux || !existsSync("/dev/shm"))("a move to another disk keeps everything", async () => {
  const { call, cwd, exists } = await library();
  const otherDisk = mkdtempSync("/dev/shm/behest-");
  onTestFinished(() => rmSync(otherDisk, { recursive: true }));
  const [first] = writeTree(join(cwd, "tree"), seeded(1), { stems: [NOT_UTF8] }).filter((path) => path.isWellFormed());
  linkSync(join(cwd, "tree", first), join(cwd, "tree/hard"));
  symlinkSync("nowhere", join(cwd, "tree/soft"));
  const describe = (folder) =>
    tool(["find", "tree", "!", "-type", "d", "-printf", "%p %y %m %s %n %Ts %l\\0"], { cwd: folder });
  const before = describe(cwd).split("\0").sort();
  await call("fs.move", { from: "tree", to: otherDisk });
  expect(describe(otherDisk).split("\0").sort()).toEqual(before);
  expect(exists("tree")).toBe(false);
});

test.skipIf(!isLinux)("an addition that runs out of room is taken back, so a resumed job adds it once", async () => {
  const { cli, write, read, cwd, env } = await library();
  const before = "old row\n".repeat(1_000_000);
  const added = "new row\n".repeat(100_000);
  write("rows", before);
  write("more", added);
  const steps = [
    { id: "read", use: "fs.read", with: { path: "more" } },
    { id: "add", use: "fs.append", with: { path: "rows", content: "${{ steps.read.output }}" } },
  ];
  // A limit on the size of files stands in for a full disk.
  const argv = [
    "-c",
    'ulimit -f 8192; exec "$@"',
    "bash",
    process.execPath,
    CLI,
    "execute",
    write("plan.yaml", { steps }),
    "--yes",
  ];
  const { stdout } = await execa("bash", argv, { cwd, env, extendEnv: false, reject: false, stdin: "ignore" });
  expect(stdout).toContain("Nothing was added");
  expect(read("rows") === before).toBe(true);
  expect((await cli("jobs", "resume", "last", "--yes")).exitCode).toBe(0);
  expect(read("rows") === before + added).toBe(true);
});

test.each([
  ["a resumed job", (id) => ["jobs", "resume", id, "--skip", "call", "--yes"]],
  ["the next write", () => ["fs", "write", "--path", "a", "--content", "", "--overwrite", "--yes"]],
])("%s clears the draft of a killed process, and not that of a living one", async (_name, command) => {
  const { start, cli, call, cwd } = await library();
  const { url } = await loopback((_request, response) => void response.write("the start"));
  const drafts = () => readdirSync(cwd).filter((name) => name.endsWith(".tmp"));
  const download = start(["http", "download", "--url", `${url}/big.bin`, "--yes"]);
  await until(() => drafts().length === 1);
  const { id } = (await cli("jobs", "show", "last")).data.job;
  await call("fs.write", { path: "a", content: "" });
  expect(drafts()).toHaveLength(1);
  download.kill("SIGKILL");
  await download;
  expect(drafts()).toHaveLength(1);
  expect((await cli(...command(id))).exitCode).toBe(0);
  expect(readdirSync(cwd)).toEqual(["a"]);
});
