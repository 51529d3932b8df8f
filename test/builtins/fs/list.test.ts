import { chmodSync, linkSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { library } from "../../support/library.ts";
import { isLinux, normalized, records, seeded, tool, writeTree } from "../../support/trees.ts";

describe.skipIf(!isLinux)("against the standard tools", () => {
  async function project() {
    const box = await library();
    writeTree(box.cwd, seeded(4));
    for (const folder of ["none", "src/x/none"]) mkdirSync(join(box.cwd, folder), { recursive: true });
    box.write("src/x/blank", "");
    chmodSync(box.write("src/x/run", "x".repeat(300_000)), 0o2750);
    linkSync(join(box.cwd, "src/x/run"), join(box.cwd, "src/run"));
    symlinkSync("src", join(box.cwd, "link"));
    return box;
  }

  test("depth and emptiness select what they do for find", async () => {
    const { call, cwd } = await project();
    const filters = [
      [{ max_depth: 1 }, "-maxdepth 1"],
      [{ min_depth: 2, max_depth: 3 }, "-mindepth 2 -maxdepth 3"],
      [{ empty: true }, "-empty"],
      [{ empty: false, max_depth: 2 }, "-maxdepth 2 ! -empty"],
    ];
    for (const [type, letter] of Object.entries({ file: "f", folder: "d", link: "l" })) {
      for (const [args, options] of filters) {
        const expected = tool(["find", ".", "-mindepth", "1", ...options.split(" "), "-type", letter, "-print0"], {
          cwd,
        });
        const found = await call("fs.find", { type, ...args });
        expect(normalized(found.map(({ path }) => path)), options).toEqual(normalized(records(expected)));
      }
    }
  });

  test("a row has the mode and the owners that find gives", async () => {
    const { call, cwd } = await project();
    const rows = (await call("fs.find")).map(({ path, mode, owner, group }) => `${path} ${mode} ${owner} ${group}`);
    const expected = tool(["find", ".", "-type", "f", "-printf", "%p %m %u %g\\0"], { cwd });
    expect(normalized(rows)).toEqual(normalized(records(expected)));
  });

  test("each folder's size counts a file with several names once", async () => {
    const { call, cwd } = await project();
    for (const { path, size } of await call("fs.find", { type: "folder" })) {
      const files = new Set(records(tool(["find", `./${path}`, "-type", "f", "-printf", "%s %i\\0"], { cwd })));
      expect(size, path).toBe([...files].reduce((sum, file) => sum + Number.parseInt(file, 10), 0));
    }
  });

  test.each(["sha256", "md5", "sha1", "sha512"])("checksums are those of %ssum", async (algorithm) => {
    const { call, cwd } = await project();
    const rows = await call("fs.checksum", { path: ".", algorithm });
    const expected = tool(["find", ".", "-type", "f", "-exec", `${algorithm}sum`, "-z", "{}", "+"], { cwd });
    const lines = rows.map(({ path, checksum }) => `${checksum}  ./${path.replace(/^\.\//, "")}`);
    expect(lines.sort()).toEqual(records(expected).sort());
  });
});
