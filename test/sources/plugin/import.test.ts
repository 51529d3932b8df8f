import { chmodSync, existsSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packageFile } from "../../../src/home/files.ts";
import { loopback, sandbox } from "../../support/sandbox.ts";

const manifest = (namespace, ...names) => ({
  namespace,
  description: `The ${namespace} tools`,
  capabilities: Object.fromEntries(names.map((name) => [name, { effect: "read", exec: { argv: ["echo", name] } }])),
});
const idsOf = async (behest, namespace) => (await behest.list(namespace)).map(({ id }) => id);
const failing = (code, message = "") => expect.objectContaining({ code, message: expect.stringContaining(message) });

test("the index that ships names every curated manifest, and each installs whole", async () => {
  const behest = await sandbox().open();
  const names = (await behest.plugins.explore()).map(({ name }) => name);
  expect([...names.map((name) => `${name}.yaml`), "index.json"].sort()).toEqual(
    readdirSync(packageFile("plugins")).sort(),
  );
  expect(await behest.plugins.show("gh")).toMatchObject({ installed: false, programs: [{ program: "gh" }] });
  for (const name of names) expect((await behest.plugins.install(name)).skipped).toEqual([]);
  expect(await behest.plugins.explore("", { tags: ["sql"] })).toMatchObject([{ name: "sqlite3", installed: true }]);
  await expect(behest.plugins.install("dokcer")).rejects.toMatchObject({
    code: 92,
    suggestion: "did you mean `docker`?",
  });
});

test("a folder is installed, updated and removed, and a failed update keeps what was there", async () => {
  const box = sandbox();
  box.write("mine/shop.yaml", manifest("shop", "a"));
  box.write("mine/package.json", "{}");
  const behest = await box.open();
  expect(await behest.plugins.install("mine")).toEqual({ added: 1, skipped: [] });
  box.write("mine/shop.yaml", manifest("shop", "a", "b"));
  await behest.plugins.update("shop");
  box.write("mine/shop.yaml", "namespace: [");
  expect(await behest.plugins.update()).toMatchObject({ added: 0, skipped: [{ what: "shop" }] });
  expect(await idsOf(behest, "shop")).toEqual(["shop.a", "shop.b"]);
  await behest.plugins.remove("shop");
  expect(await behest.plugins.list()).toEqual([]);
  await expect(behest.plugins.install("mine/package.json")).rejects.toThrow(failing(82, "no plugin"));
});

test("a manifest can name the files beside it", async () => {
  const box = sandbox();
  box.write("my $& tools/note.txt", "beside");
  const capabilities = { note: { effect: "read", exec: { argv: ["cat", "${{ plugin.dir }}/note.txt"] } } };
  const behest = await box.open();
  await behest.plugins.install(box.write("my $& tools/own.yaml", { namespace: "own", capabilities }));
  expect((await behest.run("own.note", {})).job.output).toBe("beside");
});

test("files of one site, and plugins of one name in two formats, do not replace each other", async () => {
  const box = sandbox();
  const behest = await box.open();
  for (const name of ["a", "b"]) {
    await behest.plugins.install(
      box.write(`shop/${name}.yaml`, { site: "shop", name, pipeline: [{ exec: { command: "true" } }] }),
    );
  }
  await behest.plugins.install(box.write("own.yaml", manifest("shop", "c")));
  await behest.plugins.install(box.write("shop-commands.yaml", { d: { exec: "true" } }));
  await behest.plugins.update();
  expect((await behest.plugins.list()).map(({ name }) => name).sort()).toEqual([
    "shop",
    "shop-a",
    "shop-airlock",
    "shop-b",
  ]);
  expect(await idsOf(behest, "shop")).toEqual(["shop.a", "shop.b", "shop.c", "shop.d"]);
});

function repository() {
  const origin = sandbox();
  const commit = (note) => {
    origin.write("tool/note.txt", note);
    origin.git("add", "-A");
    origin.git("commit", "-qm", note);
    return origin.git("rev-parse", "--short", "HEAD").trim();
  };
  const adapterConfig = { command: "cat", baseArgs: ["note.txt"], cwd: "plugin_dir" };
  const commands = [{ namespace: "tool", resource: "note", action: "show", adapter: "process", adapterConfig }];
  origin.git("init", "-q", "-b", "main");
  origin.write("tool/plugin.json", JSON.stringify({ name: "tool", commands }));
  return { origin, commit, git: `file://${origin.cwd}` };
}

test("git: a tag or commit stays put, a branch follows, and only the checkout in use is kept", async () => {
  const { origin, commit, git } = repository();
  const first = commit("one");
  origin.git("tag", "v1");
  commit("two");
  const box = sandbox();
  const behest = await box.open();
  const note = async () => (await behest.run("tool.note.show", {}, { yes: true })).job.output;
  for (const ref of ["v1", first]) {
    await behest.plugins.install(undefined, { git, ref });
    await behest.plugins.update();
    expect(await note()).toBe("one");
  }
  await behest.plugins.install("tool", { git });
  commit("three");
  await behest.plugins.update();
  rmSync(join(origin.cwd, ".git"), { recursive: true });
  await expect(behest.plugins.update("tool")).rejects.toThrow(failing(105, "Cannot fetch"));
  expect([await note(), readdirSync(join(box.home, "plugins")).length]).toEqual(["three", 1]);
  await behest.plugins.remove("tool");
  expect(readdirSync(join(box.home, "plugins"))).toEqual([]);
});

test("git: a repaired copy keeps the checkout that it runs in", async () => {
  const { commit, git } = repository();
  commit("one");
  const behest = await sandbox().open();
  await behest.plugins.install(undefined, { git });
  await behest.repairs.copy("tool.note.show");
  commit("two");
  await behest.plugins.update();
  expect((await behest.run("tool.note.show", {}, { yes: true })).job.output).toBe("one");
});

test("git: no hook or filter runs, and neither a link nor a path leads out", async () => {
  const { origin, commit, git } = repository();
  const box = sandbox();
  const trap = box.write("hooks/post-checkout", `#!/bin/sh\ntouch ${box.cwd}/ran; cat`);
  chmodSync(trap, 0o755);
  box.write("../.gitconfig", `[core]\nhooksPath = ${box.cwd}/hooks\n[filter "trap"]\nsmudge = ${trap}\n`);
  origin.write(".gitattributes", "* filter=trap\n");
  symlinkSync(box.write("outside.yaml", manifest("outside", "a")), join(origin.cwd, "link.yaml"));
  commit("one");
  const behest = await box.open();
  await behest.plugins.install(undefined, { git });
  expect((await behest.plugins.list()).map(({ name }) => name)).toEqual(["tool"]);
  const refused = [
    { git: `--upload-pack=${trap}` },
    { git: `ext::${trap}` },
    { git, ref: `--upload-pack=${trap}` },
    { git: "http://ann:pw@127.0.0.1:1/a" },
  ];
  for (const options of refused) await expect(behest.plugins.install(undefined, options)).rejects.toThrow(failing(85));
  await expect(behest.plugins.install("../..", { git })).rejects.toThrow(failing(85, "outside"));
  expect(existsSync(join(box.cwd, "ran"))).toBe(false);
});

test("what is published to an index installs by name, from a file or a server", async () => {
  const box = sandbox();
  const behest = await box.open();
  const registry = "team/index.json";
  box.write("team/shop.yaml", manifest("shop", "a"));
  box.write("team/bad.yaml", { namespace: "bad", capabilities: { a: {} } });
  await behest.plugins.publish("team/shop.yaml", { registry, tags: ["sales"] });
  await expect(behest.plugins.publish("team/bad.yaml", { registry })).rejects.toThrow(failing(82));
  await expect(behest.plugins.publish("team/shop.yaml")).rejects.toThrow(failing(85));
  const index = JSON.parse(box.read(registry));
  expect(index.plugins).toEqual([{ name: "shop", description: "The shop tools", tags: ["sales"], path: "shop.yaml" }]);
  expect((await behest.plugins.install("shop", { registry })).added).toBe(1);

  index.plugins.push({ name: "local", path: `file://${box.cwd}/team/shop.yaml` });
  const server = await loopback(({ url }) => (url === "/index.json" ? index : manifest("shop", "a", "b")));
  box.writeHome("config.yaml", { registry: `${server.url}/index.json` });
  const other = await box.open();
  expect((await other.plugins.install("shop")).added).toBe(2);
  await expect(other.plugins.install("local")).rejects.toThrow(failing(77));
});

test("doctor names what is missing, and an agent cannot install", async () => {
  const box = sandbox();
  const http = { url: "https://shop.example/a", headers: { Authorization: "${{ secrets.SHOP_TOKEN }}" } };
  const requires = { program: "no-such-shopctl", install: "brew install shopctl" };
  const file = box.write("shop.yaml", { namespace: "shop", requires, capabilities: { a: { http } } });
  expect((await box.cli("plugins", "install", file)).data).toEqual({ added: 1, skipped: [] });
  const { exitCode, data } = await box.cli("plugins", "doctor", "shop");
  const failed = data.checks.filter(({ ok }) => !ok).map(({ check }) => check);
  expect([exitCode, failed]).toEqual([78, ["program no-such-shopctl", "secret SHOP_TOKEN"]]);
  const agent = await box.open({ actor: { agent: true } });
  expect(await agent.plugins.show("shop")).toMatchObject({ hosts: ["shop.example"], secrets: ["SHOP_TOKEN"] });
  await expect(agent.plugins.install(file)).rejects.toThrow(failing(77));
});

test("a plan file is installed and updated with its plugin, and a faulty one is reported", async () => {
  const box = sandbox();
  box.write("ops/shop.yaml", manifest("shop", "a"));
  box.write("ops/plans/greet.yaml", { steps: [{ id: "a", use: "shop.a" }] });
  box.write("ops/plans/broken.yaml", { steps: [{ id: "a", use: "shop.a", wth: {} }] });
  const behest = await box.open();
  const report = await behest.plugins.install("./ops");
  expect(report).toMatchObject({ added: 2, skipped: [{ what: expect.stringContaining("broken.yaml") }] });
  await behest.plugins.update("shop");
  expect((await behest.run("workflow.greet")).job.output).toBe("a");
  await behest.plugins.remove("shop");
  expect(await idsOf(behest, "workflow")).not.toContain("workflow.greet");
  expect((await behest.plugins.install("./ops/plans/greet.yaml")).added).toBe(1);
});
