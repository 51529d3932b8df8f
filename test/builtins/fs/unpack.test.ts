import { chmodSync, linkSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { Header } from "tar";
import { describe, expect, test } from "vitest";
import { osPath } from "../../../src/home/file-names.ts";
import { findProgram } from "../../../src/platform/programs.ts";
import { forecastCalls, readTree } from "../../support/changes.ts";
import { library } from "../../support/library.ts";
import { isLinux, NOT_UTF8, records, seeded, tool, writeTree } from "../../support/trees.ts";

const hasZip = findProgram("zip", process.env) && findProgram("unzip", process.env);

/** Each entry is a header's fields, with a `content` if it is a file. */
function tarOf(...entries) {
  const blocks = entries.flatMap(({ content = "", ...fields }) => {
    const header = Buffer.alloc(512);
    new Header({ type: "File", mode: 0o644, mtime: new Date(1e12), size: content.length, ...fields }).encode(header);
    return [header, Buffer.from(content), Buffer.alloc(-content.length & 511)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}
const link = (path, linkpath, type = "SymbolicLink") => ({ path, linkpath, type });

describe.skipIf(!isLinux)("against tar and unzip", () => {
  async function project(seed, { hasOddName }) {
    const box = await library();
    const root = join(box.cwd, "proj");
    writeTree(root, seeded(seed), { stems: ["long".repeat(30), ...(hasOddName ? [NOT_UTF8] : [])] });
    chmodSync(box.write("proj/bin/run", "#!/bin/sh\n".repeat(90_000)), 0o750);
    linkSync(join(root, "bin/run"), join(root, "hard"));
    symlinkSync("../hard", osPath(join(root, "bin/soft")));
    mkdirSync(join(root, "empty"), 0o700);
    mkdirSync(join(box.cwd, "theirs"));
    return box;
  }

  function expectSameTrees(cwd, fields) {
    const describeIn = (folder) =>
      records(tool(["find", "proj", "-printf", `%p %y %m %l ${fields}\\0`], { cwd: join(cwd, folder) })).sort();
    expect(describeIn("ours")).toEqual(describeIn("theirs"));
    expect(tool(["diff", "-r", "--no-dereference", "ours", "theirs"], { cwd })).toBe("");
  }

  test.each([
    ["gnu", "a.tar"],
    ["gnu", "a.tar.gz"],
    ["pax", "a.tgz"],
  ])("a %s tar called %s", async (format, path) => {
    const { call, cwd } = await project(path.length, { hasOddName: format === "gnu" });
    tool(["tar", "-caf", path, `--format=${format}`, "./proj"], { cwd });
    tool(["tar", "-xf", path, "-C", "theirs"], { cwd });
    const { files } = await call("fs.unpack", { path, to: "ours" });
    expectSameTrees(cwd, "%n %Ts");
    expect(files).toBe(records(tool(["find", "proj", "!", "-type", "d", "-print0"], { cwd })).length);
    const listed = (await call("fs.list-archive", { path })).map(({ name }) => name);
    expect(listed.sort()).toEqual(records(tool(["find", "./proj", "-print0"], { cwd })).sort());
  });

  test.skipIf(!hasZip).each(["-6", "-0", "-fz"])("a zip made with %s", async (option) => {
    const { call, cwd } = await project(3, { hasOddName: false });
    tool(["zip", "-qry", option, "a.zip", "proj"], { cwd });
    tool(["unzip", "-q", "-^", "a.zip", "-d", "theirs"], { cwd });
    await call("fs.unpack", { path: "a.zip", to: "ours" });
    expectSameTrees(cwd, "%s");
  });

  test.each(["zip", "tar.gz"])("a list of files keeps its folders in a %s, each file once", async (format) => {
    const { call, write, cwd } = await library();
    for (const name of ["a/x.txt", "a/y.txt", "b/x.txt", "b/c/z.txt"]) write(name, name);
    const packed = await call("fs.archive-files", {
      paths: ["a/x.txt", "b/c/z.txt", "b", join(cwd, "a/x.txt")],
      to: `archive.${format}`,
    });
    expect(packed).toMatchObject({ path: `archive.${format}`, files: 3 });
    await call("fs.unpack", { path: packed.path, to: "out" });
    const files = records(tool(["find", "out", "-type", "f", "-printf", "%P\\0"], { cwd })).sort();
    expect(files).toEqual(["a/x.txt", "b/c/z.txt", "b/x.txt"]);
    await expect(call("fs.archive-files", { paths: [], to: "none.zip" })).rejects.toThrow(/no files/);
  });
});

test("a lone gzip file is unpacked beside itself, and stays", async () => {
  const { call, write, cwd } = await library();
  write("logs/app.log.gz", Buffer.concat([gzipSync("one\n"), gzipSync("two\n")]));
  expect(await call("fs.list-archive", { path: "logs/app.log.gz" })).toMatchObject([{ name: "app.log", size: 8 }]);
  await call("fs.unpack", { path: "logs/app.log.gz" });
  expect(readFileSync(join(cwd, "logs/app.log"), "utf8")).toBe("one\ntwo\n");
  expect(readdirSync(join(cwd, "logs"))).toEqual(["app.log", "app.log.gz"]);
});

test("a zip from Windows has its backslashes read as folders", async () => {
  const { call, write, cwd } = await library();
  await call("fs.unpack", { path: write("w.zip", zipSync({ "docs\\é.txt": Buffer.from("x") })) });
  expect(readFileSync(join(cwd, "docs/é.txt"), "utf8")).toBe("x");
});

const GOOD = { path: "good.txt", content: "good" };
const stored = Buffer.from(zipSync({ "a.txt": Buffer.from("hello") }, { level: 0 }));
const withSize = (zip, size) => {
  const changed = Buffer.from(zip);
  changed.writeUInt32LE(size, changed.indexOf("PK\x01\x02", 0, "latin1") + 24);
  return changed;
};
const deflated = zipSync({ "a.txt": Buffer.alloc(50_000) });

test.each([
  ["a name with ..", tarOf(GOOD, { path: "a/../../x" }), /lead outside/],
  ["an absolute name", tarOf(GOOD, { path: "/x" }), /lead outside/],
  ["a zip's name with ..", zipSync({ "..\\x": Buffer.from("x") }), /lead outside/],
  ["a file under a link", tarOf(link("l", "."), { path: "l/x" }), /both as a link and as a folder/],
  ["a file in the place of a link", tarOf(link("l", "x"), { path: "l" }), /both as a link and as a file/],
  ["a hard link to the outside", tarOf(link("h", "../mine.txt", "Link")), /lead outside/],
  ["a hard link to a file of the folder", tarOf(link("h", "mine.txt", "Link")), /hard link to no file/],
  ["a way through a link of the folder", tarOf(GOOD, { path: "up/x" }), /is a link, where a folder is to go/],
  ["a name that is taken", tarOf(GOOD, { path: "mine.txt" }), /already exists.*overwrite/],
  ["a tar that is cut short", tarOf(GOOD, { path: "b", content: "b".repeat(9000) }).subarray(0, 3000), /damaged/],
  ["a tar.gz that is cut short", gzipSync(tarOf(GOOD)).subarray(0, -6), /damaged/],
  ["a zip that is cut short", stored.subarray(0, -30), /damaged/],
  ["a zip with a wrong byte", Buffer.from(stored.toString("latin1").replace("hello", "jello"), "latin1"), /checksum/],
  ["a zip that holds more than it says", withSize(deflated, 10), /damaged/],
  ["a zip bomb", withSize(deflated, 4e9), /past the limit.*max_size/],
  ["a tar bomb", gzipSync(tarOf(GOOD, { path: "huge", size: 8e9 })), /past the limit/],
  ["a web page", "<html>Not found</html>", /not a zip, tar or gzip file/],
])("%s is refused, in the preview too, and nothing is left", async (_name, bytes, cause) => {
  const { behest, call, write, cwd } = await library();
  write("out/mine.txt", "mine");
  symlinkSync("..", join(cwd, "out/up"));
  const args = { path: write("archive", bytes), to: "out" };
  const before = readTree(cwd);
  const { forecasts } = await forecastCalls(behest, [["fs.unpack", args]]);
  const { message } = await call("fs.unpack", args).catch((error) => error);
  expect(message).toMatch(cause);
  expect(message).toContain(forecasts[0].problem);
  expect(readTree(cwd)).toEqual(before);
});

test("a gzip file is stopped once it passes `max_size`", async () => {
  const { call, write, cwd } = await library();
  const path = write("zeros.gz", gzipSync(Buffer.alloc(3e6)));
  await expect(call("fs.unpack", { path, max_size: 1e6 })).rejects.toThrow(/past the limit/);
  expect(readdirSync(cwd)).toEqual(["zeros.gz"]);
});

test("outward links, devices and earlier versions are passed over by name, and setuid bits are dropped", async () => {
  const { behest, write, cwd } = await library();
  const links = [link("abs", "/tmp"), link("d/up", "../.."), link("here", "."), link("chain", "here/..")];
  const path = write(
    "a.tar",
    tarOf(...links, { path: "pipe", type: "FIFO" }, GOOD, { ...GOOD, content: "new", mode: 0o4700 }),
  );
  const { job } = await behest.run("fs.unpack", { path, to: "out" }, { yes: true });
  expect(JSON.stringify(job.notices)).toMatch(/out\/abs, out\/d\/up, out\/chain.*out\/pipe.*out\/good.txt/);
  expect(Object.fromEntries(readTree(join(cwd, "out")))).toEqual({
    here: expect.objectContaining({ target: "." }),
    "good.txt": expect.objectContaining({ content: "new", mode: 0o100700 }),
  });
});

test("with `overwrite`, the preview has the diff, a link is replaced and not followed, and undo gives both back", async () => {
  const { behest, write, cwd } = await library();
  write("good.txt", "old\n");
  write("kept.txt", "kept");
  symlinkSync("kept.txt", join(cwd, "alias"));
  const path = write("a.tar", tarOf({ ...GOOD, content: "new\n" }, { path: "alias", content: "x" }));
  const before = readTree(cwd);
  const steps = [{ id: "unpack", use: "fs.unpack", with: { path, overwrite: true } }];
  const { job } = await behest.execute({ steps }, { preview: true });
  expect(job.pending[0]).toMatchObject({
    effect: "destructive",
    changes: [{ diff: expect.stringContaining("-old\n+new") }, { path: "alias" }],
  });
  await behest.jobs.approve(job.id, { yes: true });
  expect(readFileSync(join(cwd, "kept.txt"), "utf8")).toBe("kept");
  await behest.execute((await behest.undo.plan(job.id)).plan.id, { yes: true });
  expect(readTree(cwd)).toEqual(before);
});

test("an agent cannot unpack into git's own files", async () => {
  const { behest, cwd } = await library();
  writeFileSync(join(cwd, "a.tar"), tarOf(GOOD, { path: ".git/config", content: "x" }));
  const agent = behest.as({ actor: { name: "agent", agent: true }, cwd, root: cwd });
  const { forecasts } = await forecastCalls(agent, [["fs.unpack", { path: "a.tar" }]]);
  expect(forecasts[0].problem).toMatch(/git's own files/);
});
