import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { until } from "../support/lab.ts";
import { sandbox } from "../support/sandbox.ts";
import { lacksScreen, screen } from "./screen.ts";
import { missing, withManifest } from "./support.ts";

const TEXT = `--delay 1 "it's" $HOME exec touch x`;

test.skipIf(lacksScreen || ["xterm", "xclip", "maim"].some(missing))("desktop works real windows", async () => {
  const { DISPLAY, start } = await screen(sandbox().root);
  const { call, cwd, read, exists } = await withManifest("desktop", { DISPLAY });
  const terminal = (title, geometry, file) =>
    start("xterm", "-T", title, "-geometry", geometry, "-e", "sh", "-c", 'cat > "$0"', join(cwd, file));
  terminal("left  one", "30x10+0+0", "left");
  terminal("right", "30x10+400+0", "right");
  await until(
    async () => exists("left") && exists("right") && (await call("window.list").catch(() => [])).length === 2,
  );
  const [left, right] = (await call("window.list")).sort((a, b) => a.x - b.x);
  expect(left).toMatchObject({ title: "left  one", pid: expect.any(Number) });

  await call("window.focus", { id: left.id });
  await call("type", { text: TEXT });
  await call("press", { key: "Return" });
  await until(() => read("left") === `${TEXT}\n`);
  await call("click", { window: right.id, x: 20, y: 20 });
  await call("type", { text: "clicked\n" });
  await until(() => read("right") === "clicked\n");
  await expect(call("press", { key: "NoSuchKey" })).rejects.toThrow("NoSuchKey");

  await call("clipboard.write", { text: "é\nline\n" });
  expect(await call("clipboard.read")).toBe("é\nline\n");
  await call("screenshot", { path: "screen.png" });
  const picture = readFileSync(join(cwd, "screen.png"));
  expect([picture.toString("latin1", 1, 4), picture.readUInt32BE(16)]).toEqual(["PNG", 800]);

  await call("window.close", { id: left.id });
  await until(async () => (await call("window.list")).length === 1);
});
