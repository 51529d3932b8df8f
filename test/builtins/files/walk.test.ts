import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { osPath } from "../../../src/home/file-names.ts";
import { library } from "../../support/library.ts";
import { isLinux, NOT_UTF8, normalized, records, seeded, tool, writeTree } from "../../support/trees.ts";

const paths = (rows) => normalized(rows.map(({ path }) => path));

describe.skipIf(!isLinux)("against find and bash", () => {
  test.each([1, 2])("a glob for names finds what find does (seed %i)", async (seed) => {
    const { call, cwd } = await library();
    writeTree(cwd, seeded(seed), { count: 150, stems: [NOT_UTF8] });
    const globs = [
      "*",
      "*.txt",
      "a*",
      "?.log",
      "x (1).*",
      "*(*",
      "!n*",
      "a|b*",
      "^u*",
      "$v*",
      '"q"*',
      "[a-c]*",
      "[!a]*",
    ];
    for (const glob of [...globs, "[[:upper:]]*", "\\**", "*\\\\*", "*l.t?t", "-*", "caf*", "??", "a**t", "*)"]) {
      const found = await call("fs.find", { glob, glob_case: true });
      expect(paths(found), glob).toEqual(
        normalized(records(tool(["find", "-type", "f", "-name", glob, "-print0"], { cwd }))),
      );
    }
    const anyCase = records(tool(["find", "-type", "f", "-iname", "a*.txt", "-print0"], { cwd }));
    expect(paths(await call("fs.find", { glob: "a*.txt" }))).toEqual(normalized(anyCase));
  });

  test("a glob with folders finds what bash does", async () => {
    const { call, cwd } = await library();
    writeTree(cwd, seeded(3), { count: 300, stems: [NOT_UTF8] });
    const globs = [
      "(shop)/*",
      "**/(shop)/*.tsx",
      "src/**/*.log",
      "*/*/*",
      "a+b/*",
      "@scope/**/*",
      "./*.txt",
      "./a b/*",
    ];
    for (const glob of [...globs, "{src,é}/*.{txt,log}", "\\[id\\]/*", "{c}/*", "c:d/*"]) {
      const quoted = glob.replace(/[() ]/g, "\\$&");
      const script = `shopt -s globstar dotglob nullglob; for f in ${quoted}; do [ -f "$f" ] && printf '%s\\0' "$f"; done`;
      const expected = normalized(records(tool(["bash", "--norc", "-c", script], { cwd })));
      expect(expected.length, glob).toBeGreaterThan(0);
      expect(paths(await call("fs.find", { glob, glob_case: true })), glob).toEqual(expected);
    }
  });

  test("a name that is not UTF-8 passes from one step to the next", async () => {
    const { behest, call, cwd } = await library();
    mkdirSync(osPath(join(cwd, "in", NOT_UTF8)), { recursive: true });
    writeFileSync(osPath(join(cwd, "in", NOT_UTF8, `${NOT_UTF8}.txt`)), "old\n");
    await call("fs.copy", { from: "in", to: "out" });
    const each = { for_each: "${{ steps.found.output }}" };
    const steps = [
      { id: "found", use: "fs.find", with: { path: "in" } },
      {
        id: "edit",
        use: "text.replace",
        ...each,
        with: { path: "${{ item.path }}", pattern: "old", replacement: "new" },
      },
      { id: "move", use: "fs.move", ...each, needs: ["edit"], with: { from: "${{ item.path }}", to: "." } },
    ];
    expect((await behest.execute({ steps }, { yes: true })).job.status).toBe("succeeded");
    expect(await call("text.search", { pattern: "new" })).toEqual([{ path: `${NOT_UTF8}.txt`, line: 1, text: "new" }]);
    expect(await call("fs.read", { path: `out/${NOT_UTF8}/${NOT_UTF8}.txt` })).toBe("old\n");
    await call("fs.delete", { path: "out", recursive: true });
    expect(paths(await call("fs.list"))).toEqual([`${NOT_UTF8}.txt`, "in"]);
  });

  test("the guard follows a link whose name is not UTF-8", async () => {
    const { behest, write, writeHome, cwd } = await library();
    writeHome("config.yaml", { policy: { paths: [cwd] } });
    symlinkSync(write("../outside.txt", "private"), osPath(join(cwd, NOT_UTF8)));
    await expect(behest.run("fs.read", { path: NOT_UTF8 })).rejects.toMatchObject({ type: "denied" });
  });
});

test("a glob with no wildcard is an exact name, and brackets can be part of a name", async () => {
  const { call, write, cwd } = await library();
  for (const path of ["a/core", "b/Core", "core.py", "app/[id]/page.tsx"]) write(path, "");
  expect(paths(await call("fs.find", { glob: "core" }))).toEqual(["a/core"]);
  expect(paths(await call("fs.find", { glob: "core", glob_case: false }))).toEqual(["a/core", "b/Core"]);
  expect(paths(await call("fs.find", { glob: "app/[id]/*.tsx" }))).toEqual(["app/[id]/page.tsx"]);
  expect(paths(await call("fs.find", { glob: `${cwd}/*.py` }))).toEqual(["core.py"]);
});

describe("what git ignores", () => {
  async function project() {
    const box = await library();
    box.git("init", "-q");
    box.write(".gitignore", "*.log\nnode_modules/\ncache\ntmp/*\n");
    const files = [
      "a.log",
      "logs/app.log",
      "logs/cache/b.log",
      "node_modules/p/node_modules/c.js",
      "tmp/d",
      "src/e.js",
    ];
    for (const path of files) box.write(path, "ERROR\n");
    const search = async (args) => {
      const { job } = await box.behest.run("text.search", { pattern: "ERROR", ...args });
      return { found: paths(job.output), notices: JSON.stringify(job.notices ?? []) };
    };
    return { ...box, files, search };
  }

  test("only ignored folders are passed over, with a notice", async () => {
    const { search } = await project();
    const { found, notices } = await search({});
    expect(found).toEqual(["a.log", "logs/app.log", "src/e.js", "tmp/d"]);
    expect(notices).toContain("logs/cache, node_modules");
    expect(await search({ path: "logs" })).toEqual({
      found: ["logs/app.log"],
      notices: expect.stringContaining("cache"),
    });
    expect(await search({ glob: "src/*" })).toEqual({ found: ["src/e.js"], notices: "[]" });
  });

  test("a folder that is named is not", async () => {
    const { search, call } = await project();
    for (const args of [{ path: "node_modules" }, { path: "node_modules/p" }, { glob: "node_modules/**/*.js" }]) {
      expect((await search(args)).found).toEqual(["node_modules/p/node_modules/c.js"]);
    }
    expect(paths(await call("fs.find", { glob: "node_modules", type: "folder" }))).toEqual(["node_modules"]);
  });

  test("include_ignored takes in everything, or nothing that is ignored", async () => {
    const { search, files } = await project();
    expect((await search({ include_ignored: true })).found).toEqual(files.toSorted());
    expect((await search({ include_ignored: false })).found).toEqual(["src/e.js"]);
  });
});

test("a glob finds a name whose accents are stored apart from their letters", async () => {
  const { call, write } = await library();
  const stored = "été/café.txt".normalize("NFD");
  write(stored, "");
  for (const glob of ["café*", "caf?.txt", "été/*.txt", stored]) {
    expect(paths(await call("fs.find", { glob })), glob).toEqual([stored]);
  }
});
