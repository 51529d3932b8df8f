import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";

const headerOf = (file) => JSON.parse(readFileSync(file, "latin1").replace(/ {8}.*/s, ""));
const chunksIn = (file) => Object.keys(headerOf(file).index).map((name) => /\w+/.exec(name)[0]);

async function warmed() {
  const box = sandbox();
  mkdirSync(box.home);
  const { stdout: version } = await box.cli("--version");
  const file = join(box.home, "code.cache");
  /** Runs the command again, and tells whether that replaced the cache. */
  const replaces = async () => {
    const before = statSync(file).ino;
    expect(await box.cli("--version")).toMatchObject({ exitCode: 0, stdout: version, stderr: "" });
    return statSync(file).ino !== before;
  };
  return { box, file, replaces };
}

test("compiled code is kept in a private file, and used as it is", async () => {
  const { file, replaces } = await warmed();
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(await replaces()).toBe(false);
});

test("it makes no home of its own", async () => {
  const box = sandbox();
  expect((await box.cli("--version")).exitCode).toBe(0);
  expect(existsSync(box.home)).toBe(false);
});

test("a home that cannot hold it makes no difference", async () => {
  const box = sandbox();
  writeFileSync(box.home, "");
  expect(await box.cli("--version")).toMatchObject({ exitCode: 0, stderr: "" });
});

const rewrite = (change) => (file) => writeFileSync(file, change(readFileSync(file, "latin1")), "latin1");

const flipByte = (share) => (file) => {
  const bytes = readFileSync(file);
  const start = 16 * 1024;
  bytes[start + Math.floor(share * (bytes.length - start - 1))] ^= 0x10;
  writeFileSync(file, bytes);
};

const changeIndex = (change) =>
  rewrite((text) => {
    const header = JSON.parse(text.slice(0, 16 * 1024));
    return JSON.stringify({ ...header, index: change(header.index) }).padEnd(16 * 1024) + text.slice(16 * 1024);
  });
const changeEntries = (change) =>
  changeIndex((index) =>
    Object.fromEntries(Object.keys(index).map((name, at) => [name, change(Object.values(index), at)])),
  );

test.each([
  ...[0, 0.21, 0.5, 0.83, 1].map((share) => [`wrong in one byte, at ${share} of its code`, flipByte(share)]),
  ["zeroed after its header", rewrite((text) => text.slice(0, 17_000).padEnd(text.length, "\0"))],
  ["without an index", changeIndex(() => null)],
  ["indexed with impossible lengths", changeEntries(() => [0, -1])],
  ["indexed with numbers for entries", changeEntries(() => 7)],
  ["indexed under the wrong names", changeEntries((entries, at) => entries.at(at - 1))],
  [
    "a named pipe",
    (file) => {
      rmSync(file);
      execFileSync("mkfifo", ["-m", "600", file]);
    },
  ],
  ["empty", rewrite(() => "")],
  ["cut short", rewrite((text) => text.slice(0, -100))],
  ["not a cache", rewrite(() => "null")],
  ["from another build", rewrite((text) => text.replace('"key":"p', '"key":"q'))],
  ["open to others", (file) => chmodSync(file, 0o666)],
])("a cache that is %s is replaced", async (_, damage) => {
  const { file, replaces } = await warmed();
  damage(file);
  expect(await replaces()).toBe(true);
  expect(await replaces()).toBe(false);
});

test("short commands load only the chunks of their own path", async () => {
  const { box, file } = await warmed();
  expect(chunksIn(file)).not.toContain("core");
  box.writeHome("capabilities/demo.yaml", {
    namespace: "demo",
    capabilities: { say: { description: "Say it", effect: "read", exec: { argv: ["echo", "hi"] } } },
  });
  await box.cli("list");
  rmSync(file);
  for (const command of ["inspect demo.say", "search say"]) await box.cli(...command.split(" "));
  // One stray import can bring the whole expression language along.
  const loaded = Object.keys(headerOf(file).index).map((name) => readFileSync(join("dist", name), "utf8"));
  expect(loaded.filter((source) => source.includes("function parseTemplate(")).length).toBe(0);
  await box.cli("jobs", "list");
  expect(chunksIn(file)).not.toContain("gate");
  rmSync(file);
  expect((await box.cli("demo", "say")).data).toBe("hi");
  expect(chunksIn(file).length).toBeLessThanOrEqual(12);
});
