import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, failureOf } from "../drivers/mcp/support.ts";
import { sandbox } from "../support/sandbox.ts";

test("a note is written, added to and found, and replaced only on request", async () => {
  const behest = await sandbox().open();
  const name = "trips/rome";
  await call(behest, "notes.write", { name, content: "Forum" });
  await call(behest, "notes.write", { name: "other.md", content: "Tea" });
  expect(failureOf(await call(behest, "notes.write", { name, content: "x" })).message).toContain("exists already");
  await call(behest, "notes.write", { name, content: "Pantheon", append: true });
  expect((await call(behest, "notes.read", { name })).output).toBe("Forum\nPantheon");
  expect((await call(behest, "notes.list", { contains: "pantheon" })).output).toMatchObject([{ name: `${name}.md` }]);
  await call(behest, "notes.write", { name, content: "Off", overwrite: true });
  expect((await call(behest, "notes.read", { name })).output).toBe("Off");
});

test("no name or link leads out of the folder", async () => {
  const box = sandbox();
  box.write("notes/own.md", "own");
  const outside = box.write("notes-private/a.md", "private");
  box.writeHome("config.yaml", { notes: { dir: join(box.cwd, "notes") } });
  symlinkSync(outside, join(box.cwd, "notes/file.md"));
  symlinkSync(join(box.cwd, "notes-private"), join(box.cwd, "notes/folder"));
  symlinkSync(join(box.cwd, "new.md"), join(box.cwd, "notes/broken.md"));
  const behest = await box.open();
  for (const name of ["../notes-private/a", outside, "file", "folder/a", "folder/deep/b", "broken"]) {
    expect(failureOf(await call(behest, "notes.read", { name })).type).toBe("denied");
    expect(failureOf(await call(behest, "notes.write", { name, content: "x", append: true })).type).toBe("denied");
  }
  expect((await call(behest, "notes.list")).output).toMatchObject([{ name: "own.md" }]);
});
