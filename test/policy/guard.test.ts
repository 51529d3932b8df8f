import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { capability, sessionOn } from "../drivers/support.ts";
import { sandbox } from "../support/sandbox.ts";

const denied = { type: "denied" };
const path = { type: "string", format: "path" };
const show = { inputs: { paths: { type: "array", items: path } }, exec: { argv: ["echo", "${{ inputs.paths }}"] } };

test.each([
  ["an agent", () => ({ agent: true })],
  ["a person under `paths`", (box) => ({ config: { policy: { paths: [box.cwd] } } })],
])("confines %s, after resolving links", async (_, setting) => {
  const box = sandbox();
  mkdirSync(join(box.root, "outside/deep"), { recursive: true });
  symlinkSync("../outside/deep", join(box.cwd, "link"));
  symlinkSync("../outside/new", join(box.cwd, "dangling"));
  const { call } = await sessionOn({ box, ...setting(box) });
  expect(await call(show, { paths: [".", "new/folder/file"] })).toBe(". new/folder/file");
  for (const outside of [
    "..",
    `${box.cwd}-other`,
    "link",
    "link/new/file",
    "link/../x",
    "dangling",
    "new/../link/x",
    "~",
  ]) {
    await expect(call(show, { paths: ["fine", outside] }), outside).rejects.toMatchObject(denied);
  }
});

test("a path is also read from the program's own folder", async () => {
  const { call, box } = await sessionOn({ agent: true });
  box.write("sub/file", "");
  symlinkSync(box.root, join(box.cwd, "sub/link"));
  const inSub = { ...show, exec: { ...show.exec, cwd: "sub" } };
  expect(await call(inSub, { paths: ["file"] })).toBe("file");
  await expect(call(inSub, { paths: ["link"] })).rejects.toMatchObject(denied);
});

test("a person is not confined by default, and `~` is expanded", async () => {
  const { call } = await sessionOn();
  expect(await call(show, { paths: ["..", "~/x"] })).toBe(`.. ${homedir()}/x`);
});

test("an agent gains nothing by choosing the folder, or from a server in / or ~", async () => {
  const box = sandbox();
  const moved = await sessionOn({ box, agent: true, cwd: box.root });
  await expect(moved.call({ exec: { argv: ["ls"] } })).rejects.toMatchObject(denied);
  for (const root of ["/", homedir()]) {
    const { session } = await sessionOn({ box, agent: true, root, cwd: root });
    expect(session.guard.allows("file")).toBe(false);
  }
});

test("an agent never reaches behest's home", async () => {
  const box = sandbox();
  const { call } = await sessionOn({ box, agent: true, config: { policy: { paths: [box.root] } } });
  expect(await call(show, { paths: [".."] })).toBe("..");
  await expect(call(show, { paths: ["../home/.env"] })).rejects.toMatchObject(denied);
  await expect(call({ ...show, effect: "destructive" }, { paths: [".."] })).rejects.toMatchObject(denied);
});

test("an agent starts a program of its choice only if `programs` lists it", async () => {
  const run = { inputs: { program: {} }, exec: { argv: ["${{ inputs.program }}"] } };
  await expect((await sessionOn({ agent: true })).call(run, { program: "true" })).rejects.toMatchObject(denied);
  const { call } = await sessionOn({ agent: true, config: { policy: { programs: ["true"] } } });
  expect(await call(run, { program: "true" })).toBe("");
  await expect(call(run, { program: "./true" })).rejects.toMatchObject(denied);
  await expect(call({ exec: { argv: ["ls"] } })).rejects.toMatchObject(denied);
});

test("what is known before the job is checked then", async () => {
  const { guard } = (await sessionOn({ config: { policy: { hosts: ["*.good.test"], programs: [] } } })).session;
  const http = (url) => capability({ inputs: { id: {} }, http: { url } });
  guard.check(http("https://api.good.test:8443/${{ inputs.id }}"), {});
  guard.check(http("${{ inputs.id }}"), {});
  expect(() => guard.check(http("https://bad.test/${{ inputs.id }}"), {})).toThrow("host bad.test");
  expect(() => guard.check(http("${{ inputs.id }}"), { id: "https://a.good.test@bad.test/" })).toThrow("host bad.test");
  expect(() => guard.check(capability(show), {})).toThrow("program echo");
});

test("a git step that names no path is refused outside `paths`", async () => {
  const box = sandbox();
  execFileSync("git", ["init", "--quiet"], { cwd: box.cwd });
  box.writeHome("config.yaml", { policy: { paths: [join(box.root, "elsewhere")] } });
  const behest = await box.open();
  await expect(behest.run("git.status", {})).rejects.toMatchObject(denied);
  await expect(behest.run("git.create-branch", { branch: "new" }, { yes: true })).rejects.toMatchObject(denied);
  box.writeHome("config.yaml", { policy: { paths: [box.cwd] } });
  await expect((await box.open()).run("git.status", {})).resolves.toBeDefined();
});
