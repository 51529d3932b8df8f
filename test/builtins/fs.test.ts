import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { list } from "tar";
import { expect, test } from "vitest";
import { library } from "../support/library.ts";

const paths = (rows) => rows.map(({ path }) => path);

test("walks skip .git and what git ignores, unless asked", async () => {
  const { call, write, git, cwd } = await library();
  git("init", "-q");
  for (const path of ["a.md", "docs/B.MD", "docs/c.txt", "dist/d.md"]) write(path, path);
  write(".gitignore", "dist\n");
  utimesSync(join(cwd, "a.md"), 0, 0);
  expect(paths(await call("fs.find", { glob: "*.md" }))).toEqual(["a.md", "docs/B.MD"]);
  expect(paths(await call("fs.find", { glob: "*.md", include_ignored: true }))).toContain("dist/d.md");
  expect(paths(await call("fs.find", { path: "dist" }))).toEqual(["dist/d.md"]);
  expect(paths(await call("fs.find", { glob: "docs/*", sort: "largest", limit: 1 }))).toEqual(["docs/c.txt"]);
  expect(paths(await call("fs.find", { until: "2 days ago" }))).toEqual(["a.md"]);
  expect(paths(await call("fs.list"))).toEqual(["a.md", "dist", "docs"]);
  expect(await call("fs.info", { path: "docs" })).toMatchObject({ type: "folder", size: 19 });
  expect(paths(await call("fs.sizes", { type: "folder" }))).toEqual([".git", "docs", "dist"]);
  await expect(call("fs.list", { path: "nowhere" })).rejects.toThrow(/nowhere does not exist/);
});

test("an agent's walk stays in its folders and out of behest's home", async () => {
  const { behest, write, writeHome, root, cwd } = await library();
  writeHome("config.yaml", { policy: { paths: [cwd], rules: [{ match: "*", action: "allow" }] } });
  write("../outside/secret.txt", "needle");
  write("a.txt", "needle");
  symlinkSync(join(root, "outside"), join(cwd, "door"));
  symlinkSync(join(root, "outside/secret.txt"), join(cwd, "window"));
  const agent = behest.as({ actor: { name: "bot", surface: "mcp", agent: true } });
  const run = async (id, args) => (await agent.run(id, args)).job;
  expect(paths((await run("text.search", { pattern: "needle" })).output)).toEqual(["a.txt"]);
  expect((await run("fs.find", { glob: "../**" })).output).toEqual([]);
  await expect(run("fs.read", { path: "window" })).rejects.toMatchObject({ type: "denied" });

  writeHome("config.yaml", { policy: { paths: [root], rules: [{ match: "*", action: "allow" }] } });
  expect(paths((await run("fs.find", { path: root })).output).join()).not.toContain("config.yaml");
  await expect(run("fs.copy", { from: root, to: "copy" })).rejects.toMatchObject({ type: "denied" });
});

test("nothing goes onto or into itself, even by a link", async () => {
  const { call, write, read, cwd } = await library();
  write("src/sub/a.txt", "kept");
  symlinkSync("src/sub/a.txt", join(cwd, "link"));
  symlinkSync("src/sub", join(cwd, "door"));
  await expect(call("fs.move", { from: "link", to: "src/sub/a.txt", overwrite: true })).rejects.toThrow(/itself/);
  await expect(call("fs.copy", { from: "src", to: "door" })).rejects.toThrow(/itself/);
  await call("fs.archive", { path: "src" });
  await expect(call("fs.archive", { path: "src.zip", to: "src.zip", overwrite: true })).rejects.toThrow(/itself/);
  await expect(call("fs.archive", { path: "src", to: "src.rar" })).rejects.toThrow(/not a name for a zip/);
  await call("fs.move", { from: "src/sub/a.txt", to: "b.txt", in_place: true });
  expect(read("src/sub/b.txt")).toBe("kept");
});

test("a file keeps its CRLF and its byte-order mark", async () => {
  const { call, write, read } = await library();
  write("a.txt", "\ufeffa=1\r\nb=2");
  await call("text.replace", { path: "a.txt", pattern: "^(\\w)=(.*)$", replacement: "$2=$1", regex: true });
  await call("fs.append", { path: "a.txt", content: "é\nz" });
  expect(read("a.txt")).toBe("\ufeff1=a\r\n2=b\r\né\r\nz\r\n");
});

test("head, tail and read agree with the file", async () => {
  const { call, write } = await library();
  const lines = Array.from({ length: 20_000 }, (_, index) => `línea ${index}`);
  write("big.log", `${lines.join("\r\n")}\r\n`);
  write("short.log", "a\nb");
  expect(await call("fs.head", { path: "big.log", lines: 2 })).toBe("línea 0\nlínea 1");
  expect(await call("fs.tail", { path: "big.log", lines: 9000 })).toBe(lines.slice(-9000).join("\n"));
  expect(await call("fs.tail", { path: "short.log" })).toBe("a\nb");
  expect(await call("fs.read", { path: "short.log" })).toBe("a\nb");
  await expect(call("fs.read", { path: "." })).rejects.toThrow(/is a folder/);
});

test("of writers that race for a name, one wins and no draft is left", async () => {
  const { call, read, cwd } = await library();
  const results = await Promise.allSettled(
    ["a", "b", "c", "d"].map((content) => call("fs.write", { path: "x", content })),
  );
  const winners = results.flatMap(({ status }, index) => (status === "fulfilled" ? "abcd"[index] : []));
  expect(winners).toEqual([read("x")]);
  expect(readdirSync(cwd)).toEqual(["x"]);
});

test("overwriting is destructive, and keeps the file's mode and links", async () => {
  const { call, behest, write, read, cwd } = await library();
  chmodSync(write("run.sh", "old"), 0o750);
  symlinkSync("run.sh", join(cwd, "link"));
  const args = { path: "link", content: "new", overwrite: true };
  expect((await behest.plan({ steps: [{ id: "w", use: "fs.write", with: args }] })).plan.effect).toBe("destructive");
  await call("fs.write", args);
  await call("fs.append", { path: "run.sh", content: "more" });
  expect(read("run.sh")).toBe("new\nmore\n");
  expect(statSync(join(cwd, "run.sh")).mode & 0o777).toBe(0o750);
  expect(lstatSync(join(cwd, "link")).isSymbolicLink()).toBe(true);
});

test("a large binary file passes through a plan unchanged", async () => {
  const { behest, write, cwd } = await library();
  const bytes = Buffer.alloc(1_500_000, Buffer.from([0xff, 0, 10]));
  write("in.bin", bytes);
  const steps = [
    { id: "read", use: "fs.read", with: { path: "in.bin" } },
    { id: "write", use: "fs.write", with: { path: "out.bin", content: "${{ steps.read.output }}" } },
  ];
  await behest.execute({ steps }, { yes: true });
  expect(readFileSync(join(cwd, "out.bin")).equals(bytes)).toBe(true);
});

test("copy, move and delete lose nothing that they were not told to", async () => {
  const { call, write, read, exists } = await library();
  write("a.txt", "a");
  write("docs/a.txt", "other");
  await expect(call("fs.copy", { from: "a.txt", to: "docs" })).rejects.toThrow(/already exists/);
  await expect(call("fs.move", { from: "a.txt", to: "docs" })).rejects.toThrow(/already exists/);
  await expect(call("fs.copy", { from: "docs", to: "docs/inner" })).rejects.toThrow(/itself/);
  await expect(call("fs.move", { from: "a.txt", to: "a.txt", overwrite: true })).rejects.toThrow(/itself/);
  await call("fs.copy", { from: "docs", to: "spare" });
  await call("fs.move", { from: "spare", to: "kept" });
  expect(await call("fs.move", { from: "a.txt", to: "docs", overwrite: true })).toEqual({ path: "docs/a.txt" });
  expect([read("kept/a.txt"), read("docs/a.txt"), exists("a.txt")]).toEqual(["other", "a", false]);
  await expect(call("fs.delete", { path: "docs" })).rejects.toThrow(/recursive/);
  await expect(call("fs.delete", { path: "docs/..", recursive: true })).rejects.toThrow(/working folder/);
  await call("fs.delete", { path: "docs", recursive: true });
  expect(exists("docs")).toBe(false);
});

test("archives hold the folder, and never themselves", async () => {
  const { call, write, cwd } = await library();
  write("@docs/é.txt", "hello");
  expect(await call("fs.archive", { path: "@docs" })).toMatchObject({ path: "@docs.zip", files: 1 });
  const zipped = unzipSync(readFileSync(join(cwd, "@docs.zip")));
  expect(Buffer.from(zipped["@docs/é.txt"]).toString()).toBe("hello");
  await call("fs.archive", { path: "@docs", to: "@docs/all.tgz" });
  await call("fs.archive", { path: "@docs", to: "@docs/all.tgz", overwrite: true });
  const names = [];
  await list({ file: join(cwd, "@docs/all.tgz"), onReadEntry: ({ path }) => names.push(path) });
  expect(names).toEqual(["@docs/", "@docs/é.txt"]);
});
