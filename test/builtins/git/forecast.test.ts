import { rmSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { GitForecast } from "../../../src/builtins/git/forecast.ts";
import { gitChangedSince } from "../../../src/builtins/git/uncommitted.ts";
import { sessionOn } from "../../drivers/support.ts";
import { records, seeded } from "../../support/trees.ts";
import { disturb, PATHS, repository } from "./support.ts";

const bundled = (id, rest = {}) => ({ id, effect: "write", origin: { layer: "bundled" }, ...rest });
const [ADD, COMMIT, WRITE] = ["git.add", "git.commit", "fs.write"].map((id) => bundled(id));

async function forecasting(box, folder = ".") {
  const { session } = await sessionOn({ box, cwd: join(box.cwd, folder) });
  return { session, git: new GitForecast(session) };
}

test.each([1, 2, 3, 10, 15, 26])("what a commit is said to include is what it includes (seed %i)", async (seed) => {
  const random = seeded(seed * 7919);
  const box = await repository({ ".gitignore": "*.log\n", "src/keep": "", "a.txt": "a\n", "src/c.txt": "c\n" });
  disturb(box, random, 7);
  const folder = random.pick([".", "src"]);
  const { git } = await forecasting(box, folder);
  const fromFolder = (path) => relative(join(box.cwd, folder), join(box.cwd, path));
  const written = ["src/new.txt", "src/new.log", random.pick(PATHS)];
  const all = random.below(2) === 1;

  const writes = written.map((path) => ({ path: fromFolder(path), change: "modified" }));
  await git.forecast(WRITE, {}, [...writes, { path: fromFolder("src/keep"), change: "deleted" }]);
  await git.forecast(ADD, { paths: ["."] });
  const { includes } = await git.forecast(COMMIT, { all });

  for (const path of [...written, "src/keep"]) rmSync(join(box.cwd, path), { force: true });
  for (const path of written) box.write(path, "written\n");
  box.git("add", folder);
  box.git("commit", "-qm", "x", ...(all ? ["--all"] : []));
  const fields = records(box.git("diff", "-z", "--name-status", "--no-renames", "HEAD^", "HEAD"));
  const words = { A: "added", D: "deleted", M: "modified", T: "modified" };
  const rows = fields.flatMap((path, at) => (at % 2 ? { path: fromFolder(path), change: words[fields[at - 1]] } : []));
  expect(includes).toEqual(rows);
});

test("an add names only what is under its paths, and a second commit has nothing left", async () => {
  const box = await repository({ "a.txt": "one\n", "src/b.txt": "one\n" });
  for (const path of ["a.txt", "src/b.txt", "src/c.txt", "src.txt"]) box.write(path, "two\n");
  const { git } = await forecasting(box);
  const includes = [
    { path: "src/b.txt", change: "modified" },
    { path: "src/c.txt", change: "added" },
  ];
  expect(await git.forecast(ADD, { paths: ["./src/"] })).toEqual({ includes });
  expect(await git.forecast(COMMIT, {})).toEqual({ includes });
  expect((await git.forecast(COMMIT, {})).problem).toMatch(/nothing to commit/);
  expect((await git.forecast(bundled("git.push"), {})).irreversible).toMatch(/push/);
});

test.each([
  ["a change to .gitignore", WRITE, [{ path: ".gitignore", change: "added" }]],
  ["a folder's move", WRITE, [{ path: "src", to: "lib", change: "moved", files: 2 }]],
  ["another program", bundled("make.all", { exec: {} }), undefined],
])("after %s it says that it cannot list the files", async (_, capability, changes) => {
  const box = await repository({ "a.txt": "one\n" });
  box.write(".env", "");
  const { git } = await forecasting(box);
  await git.forecast(capability, {}, changes);
  expect(await git.forecast(ADD, { paths: ["."] })).toEqual({
    uncertain: expect.stringMatching(/cannot be listed, because an earlier step/),
  });
});

test.each([
  ["a new file that it would add", ({ write }) => write("src/.env", ""), ["src/.env"]],
  ["an edit of one that it would add", ({ write }) => write("src/b.txt", "three\n"), ["src/b.txt"]],
  ["another file staged", ({ git }) => git("add", "a.txt"), ["a.txt"]],
  ["another branch", ({ git }) => git("switch", "-qc", "side"), [".git/HEAD"]],
  ["nothing, for an edit that it would leave out", ({ write }) => write("a.txt", "three\n"), []],
  ["nothing, for a look at the status", ({ git }) => git("status"), []],
])("approval is stopped by %s", async (_, meanwhile, changed) => {
  const box = await repository({ "a.txt": "one\n", "src/b.txt": "one\n" });
  for (const path of ["a.txt", "src/b.txt"]) box.write(path, "two\n");
  const { git, session } = await forecasting(box);
  await git.forecast(ADD, { paths: ["src"] });
  await git.forecast(COMMIT, {});
  const snapshot = JSON.parse(JSON.stringify(await git.snapshot()));
  meanwhile(box);
  expect(await gitChangedSince(session, snapshot)).toEqual(changed.map((path) => join(box.cwd, path)));
});

test("an approved commit-all does not take in a file that appeared after its preview", async () => {
  const { cli, write, git } = await repository({ "a.txt": "one\n" });
  write("a.txt", "two\n");
  const plan = write("../plan.yaml", { steps: [{ id: "all", use: "git.commit-all", with: { message: "Two" } }] });
  const { job } = (await cli("execute", plan, "--preview")).data;
  const includes = [{ path: "a.txt", change: "modified" }];
  expect(job.pending).toMatchObject([{ includes }, { includes, summary: 'Commit what is staged, as "Two"' }]);
  write(".env", "");
  expect(await cli("jobs", "approve", job.id, "--yes")).toMatchObject({ exitCode: 82 });
  expect(git("status", "--short")).toBe(" M a.txt\n?? .env\n");
});
