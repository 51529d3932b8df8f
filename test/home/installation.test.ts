import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { split } from "shlex";
import { expect, test } from "vitest";
import { packageFile } from "../../src/home/files.ts";
import { commandToAdd, commandToUpgrade, findInstallation } from "../../src/home/installation.ts";
import { sandbox } from "../support/sandbox.ts";

const GLOBAL = "my tools/lib/node_modules/behest";
const IN_PROJECT = "lib/node_modules/behest";
const URL = "git+https://example.com/behest.git";

test.each([
  ["clone", "src", { "src/.git/HEAD": "" }, "src/dist/cli.cjs", "cd ROOT/src && git pull --ff-only && npm install"],
  ["link", "src", { "src/.git": "" }, "bin/behest", "cd ROOT/src && git pull --ff-only && npm install"],
  ["folder", "src", {}, "src/dist/cli.cjs", "cd ROOT/src && npm install"],
  ["tarball", GLOBAL, {}, "", "--global --prefix 'ROOT/my tools' --allow-scripts=better-sqlite3 ./behest-NEW.tgz"],
  ["tarball", IN_PROJECT, { "lib/package.json": "{}" }, "", "npm install --prefix ROOT/lib ./behest-NEW.tgz"],
  ["git", GLOBAL, { [`${GLOBAL}/git-url.txt`]: `${URL}#abc\n` }, "", `${URL} && npm install --global`],
])("a %s in %s is told how to upgrade, and never by name", (kind, folder, files, startedBy, expected) => {
  const { cwd, write } = sandbox();
  for (const [path, text] of Object.entries(files)) write(path, text);
  const installation = findInstallation(join(cwd, folder), join(cwd, startedBy));
  const command = commandToUpgrade(installation);
  expect([installation.kind, command]).toEqual([kind, expect.stringContaining(expected.replace("ROOT", cwd))]);
  expect(split(command).filter((word) => /^behest(@|$)/.test(word))).toEqual([]);
});

test.each([
  ["src", "--prefix ROOT/src --no-save"],
  [GLOBAL, "--global --prefix 'ROOT/my tools'"],
  ["shop/node_modules/behest", "npm install --prefix ROOT/shop --include"],
])("a package for the copy in %s goes where that copy finds it", (folder, expected) => {
  const { cwd } = sandbox();
  const command = commandToAdd(["@duckdb/node-api"], findInstallation(join(cwd, folder)));
  expect(command).toContain(expected.replace("ROOT", cwd));
  expect(command).toMatch(/ @duckdb\/node-api@\d/);
});

/** The built package in a prefix, with only these packages beside it. */
function installedWith(packages) {
  const box = sandbox();
  const folder = join(box.cwd, GLOBAL);
  for (const part of ["dist", "capabilities", "plans", "prompts", "package.json"]) {
    cpSync(packageFile(part), join(folder, part), { recursive: true });
  }
  box.write(`${GLOBAL}/node_modules/.keep`, "");
  for (const name of packages) symlinkSync(packageFile("node_modules", name), join(folder, "node_modules", name));
  async function cli(...args) {
    const options = { cwd: box.cwd, env: box.env, extendEnv: false, reject: false, stdin: "ignore" };
    return JSON.parse((await execa(process.execPath, [join(folder, "dist", "cli.cjs"), ...args], options)).stdout);
  }
  return { ...box, folder, cli };
}

test("without the optional packages the rest works, and what needs one gives the command for this prefix", async () => {
  const { cli, write, cwd } = installedWith(["better-sqlite3", "acorn", "re2js"]);
  write("sales.csv", "item,price\ntea,4\n");
  expect((await cli("data", "read", "sales.csv")).data).toEqual([{ item: "tea", price: 4 }]);
  const needs = {
    "@duckdb/node-api@": ["data", "query", "--sql", "SELECT 1"],
    "@temporalio/worker@": ["worker"],
    "@withfig/autocomplete@": ["discover", "cli", "git", "--fig"],
  };
  for (const [name, args] of Object.entries(needs)) {
    const { suggestion } = (await cli(...args)).error;
    expect(suggestion).toContain(`npm install --global --prefix '${cwd}/my tools'`);
    expect(suggestion).toContain(name);
  }
});

test("an addon that is missing, or will not load, gets the command that builds it, and upgrade still answers", async () => {
  const { cli, write, folder } = installedWith(["acorn", "re2js"]);
  const advice = async () => (await cli("list")).error.suggestion;
  expect(await advice()).toContain("Install behest again");
  const build = `npm run install --prefix '${folder}/node_modules/better-sqlite3'`;
  write(`${GLOBAL}/node_modules/better-sqlite3/package.json`, "{}");
  expect(await advice()).toContain(build);
  write(`${GLOBAL}/node_modules/better-sqlite3/build/Release/better_sqlite3.node`, "for another Node");
  expect(await advice()).toContain(build);
  expect((await cli("upgrade")).data).toMatchObject({ kind: "tarball", folder });
});
