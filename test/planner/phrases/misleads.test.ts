import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandbox } from "../../support/sandbox.ts";

/** Runs each request's plan for real, as a person who approves it would. */
async function folderWith(files) {
  const box = sandbox();
  for (const [path, content] of Object.entries(files)) box.write(path, content);
  const behest = await box.open();
  const run = async (request) => (await behest.execute((await behest.ask(request)).plan.id, { yes: true })).job;
  const left = () => Object.keys(files).filter(box.exists);
  return { ...box, behest, run, left };
}

test.each([
  ["find files named core and delete them", ["core", "sub/core"]],
  ['find files called "core", then delete them', ["core", "sub/core"]],
  ["find *.log files and delete them, with names in that letter case", ["a.log"]],
  ["list the files in sub and delete them", ["sub/core", "sub/Core"]],
])("%j deletes only what it names", async (request, deleted) => {
  const names = ["core", "core.py", "Core.java", "sub/core", "sub/Core", "sub/deep/x", "a.log", "B.LOG"];
  const { run, left } = await folderWith(Object.fromEntries(names.map((name) => [name, ""])));
  expect((await run(request)).status).toBe("succeeded");
  expect(left()).toEqual(names.filter((name) => !deleted.includes(name)));
});

test("a search that changes nothing still shows the near names", async () => {
  const { run } = await folderWith({ core: "", "core.py": "" });
  expect((await run("find files named core")).output.map(({ path }) => path)).toEqual(["core", "core.py"]);
});

test.each([
  ["save config.yaml as backup.yaml", "backup.yaml"],
  ["export config.yaml to backup.yml", "backup.yml"],
  ["write config.yaml to config.bak", "config.bak"],
  ["read config.yaml and save it as backup.yaml", "backup.yaml"],
])("%j copies the bytes", async (request, copy) => {
  const bytes = Buffer.from("# Ren\xe9's\r\nmode: 0644\r\npython: 3.10\r\nenv: !Ref Foo\r\n", "latin1");
  const { run, cwd } = await folderWith({ "config.yaml": bytes });
  expect((await run(request)).status).toBe("succeeded");
  expect(readFileSync(join(cwd, copy))).toEqual(bytes);
});

test("a .tar is not compressed", async () => {
  const { run, cwd } = await folderWith({ "a.php": "<?php" });
  await run("tar the file a.php to a.tar");
  expect(readFileSync(join(cwd, "a.tar"), "latin1").slice(257, 262)).toBe("ustar");
});

test("subfolders are counted when the request says so", async () => {
  const { run } = await folderWith({ "docs/a": "", "docs/b/c": "", "docs/b/d": "" });
  expect((await run("Counts all files in the docs folder and subfolders.")).output).toBe(3);
});

test("lines are saved as lines, and a file is appended as it is", async () => {
  const { run, read } = await folderWith({ "a.log": "ERROR a\nok\nERROR b\n", "b.csv": "n\n1.50\n", "all.txt": "" });
  await run("read a.log, keep the lines containing ERROR and save them to errors.txt");
  await run("append b.csv to all.txt");
  expect([read("errors.txt"), read("all.txt")]).toEqual(["ERROR a\nERROR b\n", "n\n1.50\n"]);
});

test.each([
  ["package.json", '{"version": "1.0.0"}', "replace version with 2.0.0 in package.json"],
  ["package.json", '{"version": "1.0.0"}', 'replace "version" with "2.0.0" in package.json'],
  ["Cargo.toml", 'edition = "old"', "replace edition with newest2 in Cargo.toml"],
  ["pom.xml", "<version>1</version>", "replace version with 2 in pom.xml"],
  ["setup.py", '__version__ = "1"', "replace version with 2.0 in setup.py"],
  [".env", "DEBUG=false", "replace DEBUG with true in .env"],
  ["users.csv", "name,email\n", "replace email with ann@example.com in users.csv"],
  ["notes.txt", "a cat in a category", "replace cat with dog in notes.txt"],
  ["ports.txt", "80 and 8080", "replace 80 with 90 in ports.txt"],
])("in %s, holding %j, %j is declined", async (path, content, request) => {
  const { behest } = await folderWith({ [path]: content });
  await expect(behest.ask(request)).rejects.toMatchObject({ code: 78 });
});

test("text that can only mean itself is replaced", async () => {
  const { run, read } = await folderWith({ "a.json": '{"version": "1.0.0", "host": "localhost"}' });
  await run("replace 1.0.0 with 2.0.0 in a.json");
  await run("replace localhost with 0.0.0.0 in a.json");
  await run('replace "host" with "server" in a.json');
  expect(read("a.json")).toBe('{"version": "2.0.0", "server": "0.0.0.0"}');
});

const TREE = ["a.log", "a.md", "logs/a.log", "logs/B.LOG", "logs/.h.log", "logs/old/c.log", "tmp/x", "docs/d.txt"];
const inTree = () => folderWith(Object.fromEntries(TREE.map((name) => [name, ""])));

test.each([
  ["delete a.log in logs", ["logs/a.log"]],
  ["remove the file a.log from the logs folder", ["logs/a.log"]],
  ["please delete logs/*.log", ["logs/a.log"]],
  ["delete *.log", ["a.log"]],
  ["delete all files in tmp", ["tmp/x"]],
  ["move *.md to docs", ["a.md"], "docs/a.md"],
  ["move a.log from logs to docs", ["logs/a.log"], "docs/a.log"],
  ["find md files and copy them to docs", [], "docs/a.md"],
])("%j takes the files that a shell would", async (request, gone, made = "docs/d.txt") => {
  const { run, left, exists } = await inTree();
  expect((await run(request)).status).toBe("succeeded");
  expect(left()).toEqual(TREE.filter((name) => !gone.includes(name)));
  expect(exists(made)).toBe(true);
});

test.each([
  "find files for docs and delete them",
  "delete all files in logs",
  "delete *.log in nowhere",
  "delete *.log in logs",
  "delete all *.log files",
  "delete *.log except b.log",
  "delete *",
  "move *.md to a.log",
  "move *.md to nowhere",
  "find log files and copy them to docs, overwrite",
  "find md files and rename them to docs",
])("%j is declined", async (request) => {
  await expect((await inTree()).behest.ask(request)).rejects.toMatchObject({ code: 78 });
});

test.each([
  ["list hidden files", [".a"]],
  ["list hidden files in sub", ["sub/.b"]],
  ["find hidden files", [".a", "sub/.b"]],
  ["list hidden files recursively", [".a", "sub/.b"]],
  ["list files including hidden ones", [".a", "sub"]],
  ["find folders", ["sub", "sub/deep"]],
  ["find all folders in sub", ["sub/deep"]],
  ["list the folders", ["sub"]],
])("%j gives just those", async (request, paths) => {
  const { run } = await folderWith({ ".a": "", "sub/.b": "", "sub/deep/c": "" });
  expect((await run(request)).output.map(({ path }) => path)).toEqual(paths);
});

test.each([
  ["a.json", '{"data":[{"id":1},{"id":2}]}'],
  ["a.yaml", "# Users\ndata:\n- id: 1\n- id: 2\n"],
  ["a.toml", "[[data]]\nid = 1\n[[data]]\nid = 2\n"],
  ["a.xml", "<data><id>1</id><id>2</id></data>"],
])("the keys of %s are not counted as its rows", async (name, content) => {
  const { behest } = await folderWith({ [name]: content });
  await expect(behest.ask(`how many rows are in ${name}`)).rejects.toThrow(`no list at the top of ${name}`);
});

test.each([
  ["a.json", '\ufeff\r\n[{"id":1},{"id":2}]'],
  ["a.yaml", "# Users\n---\n- id: 1\n- id: 2\n"],
  ["a.jsonl", '{"id":1}\n{"id":2}\n'],
])("the rows of %s are counted", async (name, content) => {
  const { run } = await folderWith({ [name]: content });
  expect((await run(`how many rows are in ${name}`)).output).toBe(2);
});

test.each([
  ['{"page":1,"data":[{"id":1},{"id":2}]}', "data"],
  ['{"result":{"items":[{"id":1}]},"ok":true}', "result.items"],
  ['{"columns":["id"],"data":[[1],[2]]}', "data"],
])("the rows under a key of %s do not become one cell of a table", async (json, key) => {
  const { run, exists } = await folderWith({ "a.json": json });
  const requests = [
    "convert a.json to a.csv",
    "convert a.json to csv",
    "save a.json as a.xlsx",
    "convert a.json to a.jsonl",
  ];
  for (const request of requests) expect((await run(request)).error.message).toContain(`under its key "${key}"`);
  expect(["a.csv", "a.xlsx", "a.jsonl"].filter(exists)).toEqual([]);
});

test("a file that was not searched is not said to lack a text", async () => {
  const files = { ".env": "KEEP=1\n", "a.bin": "KEEP\0x", "empty.txt": "", "no.txt": "no\n", "yes.txt": "KEEP\n" };
  const { run } = await folderWith(files);
  for (const request of ['files not containing "KEEP"', 'files smaller than 100 bytes not containing "KEEP"'])
    expect((await run(request)).output.map(({ path }) => path)).toEqual(["empty.txt", "no.txt"]);
});

test("to spare hidden files says nothing of those in a hidden folder", async () => {
  const { behest, run, left } = await folderWith({ ".cache/x.txt": "", ".cache/.y.txt": "", "n.txt": "" });
  const asked = behest.ask("delete the text files recursively except hidden ones");
  await expect(asked).rejects.toThrow("for .cache/x.txt it cannot tell whether what is in a hidden folder");
  await run('delete the text files in ".cache" recursively except hidden ones');
  expect(left()).toEqual([".cache/.y.txt", "n.txt"]);
});

test.each([
  ["NFC", "NFD"],
  ["NFD", "NFC"],
])("a name typed in %s means the one that is stored in %s", async (typed, stored) => {
  const { run, left, exists } = await folderWith({ "a.txt": "", ["café/été.md".normalize(stored)]: "" });
  for (const request of ["move a.txt to café/", "delete café/été.md"]) await run(request.normalize(typed));
  expect([left(), exists("café/a.txt".normalize(stored))]).toEqual([[], true]);
});

test.each(["Café", "Café".normalize("NFD"), "写真"])("the plain word %s is a folder's name", async (name) => {
  const { run, exists } = await folderWith({ "a.txt": "", [`${name}/b.txt`]: "" });
  await run(`move a.txt to ${name.normalize()}`);
  expect(exists(`${name}/a.txt`)).toBe(true);
  await run(`delete the ${name.normalize()} folder`);
  expect(exists(name)).toBe(false);
});

test("what is hidden raises a question about the empty ones only if it is empty too", async () => {
  const { behest, run, left, exists, git, write } = await folderWith({ ".gitignore": "x", "empty.txt": "" });
  git("init");
  await run("create a folder called drafts");
  await run("delete empty folders");
  await run("delete empty files but not in subfolders");
  expect([left(), exists("drafts"), exists(".git/refs/tags")]).toEqual([[".gitignore"], false, true]);
  write(".keep", "");
  await expect(behest.ask("delete empty files but not in subfolders")).rejects.toThrow("for .keep it cannot tell");
});

test("an author's name is not taken for a part of another's", async () => {
  const { behest, run, git } = await folderWith({});
  git("init");
  for (const author of ["Ann Lee <ann@example.com>", "Joanna <jo@example.com>"])
    git("commit", "--allow-empty", "--message=One", `--author=${author}`);
  for (const request of ["last commit by Ann", "how many commits by Ann"])
    await expect(behest.ask(request)).rejects.toThrow("also means Joanna <jo@example.com>");
  for (const name of ["Ann Lee", "Joanna", "ann@example.com"])
    expect((await run(`how many commits by ${name}`)).output).toBe(1);
});

test("an author is not found by a domain, nor missed for an accent", async () => {
  const { behest, run, git } = await folderWith({});
  git("init");
  for (const author of ["Ann Lee <ann@example.com>", "Carl <carl@lee.org>", "Zoë <z@example.com>"])
    git("commit", "--allow-empty", "--message=One", `--author=${author}`);
  await expect(behest.ask("commits by Lee")).rejects.toThrow("also means Carl <carl@lee.org>");
  await expect(behest.ask("commits by Zoe")).rejects.toThrow("also means Zoë");
  expect((await run("how many commits by Zoë")).output).toBe(1);
});

test("untracked files are not counted as modified", async () => {
  const { behest, run, git } = await folderWith({ "new.txt": "" });
  git("init");
  await expect(behest.ask("how many files are modified")).rejects.toMatchObject({ name: "BehestError" });
  expect((await run("how many files are untracked")).output).toBe(1);
});

test.each([
  ["find files between 1000 bytes and 4000 bytes", ["1.bin", "2.bin", "4.bin"]],
  ["files between 1 kB and 2 kB", ["1.bin", "2.bin"]],
  ["find files named résumé", ["résumé.txt"]],
])("%j finds %j", async (request, found) => {
  const sized = [1, 2, 4, 5].map((size) => [`${size}.bin`, "x".repeat(size * 1000)]);
  const { run } = await folderWith({ ...Object.fromEntries(sized), "résumé.txt": "" });
  expect((await run(request)).output.map(({ path }) => path)).toEqual(found);
});

test("an extension before the word files is not a path", async () => {
  const { run } = await folderWith({ "a.bin": "123", "b.bin": "45", "c.txt": "6" });
  expect((await run("the total size of .bin files")).output).toBe(5);
});

test.each(["delete *.txt", "move *.txt to old", "zip *.txt into a.zip"])(
  "%j does not pass over a link",
  async (request) => {
    const { behest, cwd } = await folderWith({ "a.txt": "", "old/keep": "" });
    symlinkSync("a.txt", join(cwd, "link.txt"));
    await expect(behest.ask(request)).rejects.toThrow("whether links are meant too");
    expect((await behest.ask(request.replace("*.txt", "*.txt files"))).plan.steps).toHaveLength(2);
  },
);

test("a subfolder that is not empty casts no doubt on deleting empty ones", async () => {
  const { run, cwd, exists } = await folderWith({ "full/sub/a": "x" });
  mkdirSync(join(cwd, "void"));
  await run("delete empty folders");
  expect(["void", "full/sub/a"].filter(exists)).toEqual(["full/sub/a"]);
});

test("the first or last lines of a file are saved with their line ends", async () => {
  const { run, read } = await folderWith({ "a.txt": "a\nb\nc\n", "none.txt": "", "all.txt": "x\n" });
  await run("save the last 2 lines of a.txt to last.txt");
  await run("save the first 2 lines of none.txt to first.txt");
  await run("append the first 2 lines of a.txt to all.txt");
  expect(["last.txt", "first.txt", "all.txt"].map(read)).toEqual(["b\nc\n", "", "x\na\nb\n"]);
});

test.each(["rows of a.csv where amount is over 1.000", "find files larger than 1.500 bytes"])(
  "%j is declined, as the dot may group thousands",
  async (request) => {
    const { behest } = await folderWith({ "a.csv": "name;amount\nA;1.200,50\nB;30,25\n" });
    await expect(behest.ask(request)).rejects.toMatchObject({ name: "BehestError" });
    expect((await behest.ask(request.replace(/1\.\d+/, "1000"))).plan.steps.length).toBeGreaterThan(0);
  },
);
