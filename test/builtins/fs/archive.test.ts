import { chmodSync, linkSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { osPath } from "../../../src/home/file-names.ts";
import { findProgram } from "../../../src/platform/programs.ts";
import { library } from "../../support/library.ts";
import { isLinux, NOT_UTF8, records, seeded, tool, writeTree } from "../../support/trees.ts";

describe.skipIf(!isLinux)("against tar and Python's zipfile", () => {
  async function project(seed) {
    const box = await library();
    const root = join(box.cwd, "proj");
    writeTree(root, seeded(seed), { stems: ["long".repeat(30)] });
    box.git("init", "-q", "proj");
    box.write("proj/.gitignore", "*.db\nbuild/\n");
    chmodSync(box.write("proj/data.db", "rows"), 0o660);
    chmodSync(box.write("proj/build/run", "#!/bin/sh"), 0o755);
    for (let index = 0; index < 9; index++) linkSync(join(root, "data.db"), join(root, `hard${index}`));
    symlinkSync("/nowhere", join(root, "soft"));
    mkdirSync(join(root, "empty"));
    return box;
  }

  test.each(["tar", "tar.gz"])("a %s holds everything, as it was", async (format) => {
    const { call, cwd, root } = await project(format.length);
    writeFileSync(osPath(join(cwd, "proj", NOT_UTF8)), "odd");
    symlinkSync("é".repeat(70), join(cwd, "proj/far"));
    await call("fs.archive", { path: "proj", format });
    tool(["tar", "-xpf", join(cwd, `proj.${format}`), "-C", root]);
    const describeIn = (folder) =>
      records(tool(["find", "proj", "-printf", "%p %y %m %n %l\\0"], { cwd: folder })).sort();
    expect(describeIn(root)).toEqual(describeIn(cwd));
    expect(tool(["diff", "-r", "--no-dereference", join(cwd, "proj"), join(root, "proj")])).toBe("");
  });

  test.skipIf(!findProgram("python3", process.env))("a zip holds everything, as it was", async () => {
    const { call, cwd } = await project(1);
    await call("fs.archive", { path: "proj" });
    const script = `
import os, zipfile
archive = zipfile.ZipFile("proj.zip")
for entry in archive.infolist():
    name = entry.filename.rstrip("/")
    assert entry.external_attr >> 16 == os.lstat(name).st_mode, name
    if os.path.islink(name): assert archive.read(entry).decode() == os.readlink(name), name
    elif not entry.is_dir(): assert archive.read(entry) == open(name, "rb").read(), name
    print(name, end="\\0")`;
    const packed = records(tool(["python3", "-c", script], { cwd }));
    expect(packed.sort()).toEqual(records(tool(["find", "proj", "-print0"], { cwd })).sort());
  });

  test("what is left out on request is named", async () => {
    const { behest, cwd } = await project(1);
    const { job } = await behest.run(
      "fs.archive",
      { path: "proj", format: "tar", include_ignored: false },
      { yes: true },
    );
    expect(JSON.stringify(job.notices)).toContain("proj/.git, proj/build, proj/data.db");
    expect(tool(["tar", "-tf", "proj.tar"], { cwd })).not.toMatch(/\.git\/|build|data\.db/);
  });

  test("a name that a zip cannot hold fails the step", async () => {
    const { call, cwd, exists } = await project(1);
    writeFileSync(osPath(join(cwd, "proj", NOT_UTF8)), "");
    await expect(call("fs.archive", { path: "proj" })).rejects.toThrow(/not UTF-8/);
    expect(exists("proj.zip")).toBe(false);
  });
});
