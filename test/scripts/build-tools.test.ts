import { chmodSync } from "node:fs";
import { execa } from "execa";
import { expect, test } from "vitest";
import { packageFile } from "../../src/home/files.ts";
import { sandbox } from "../support/sandbox.ts";

/** Runs one of npm's scripts in an empty folder, on a Node that gives this version, with only these programs. */
function runScript(script, version, programs = [], env = {}) {
  const { cwd, write } = sandbox();
  for (const program of programs) chmodSync(write(`bin/${program}`, "#!/bin/sh\n"), 0o755);
  write("package-lock.json", "{}");
  const disguise = write("version.cjs", `Object.defineProperty(process.versions, "node", { value: "${version}" });`);
  const options = { cwd, env: { PATH: `${cwd}/bin`, ...env }, extendEnv: false, reject: false };
  return execa(process.execPath, ["--require", disguise, packageFile("scripts", script)], options);
}

test.each(["ready.mjs", "preinstall.mjs"])(
  "%s names the tools that Node 20 lacks, and how to get them",
  async (script) => {
    const { exitCode, stderr } = await runScript(script, "20.20.0", ["make"]);
    expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/lacks g\+\+, python3\..*apt install/s)]);
  },
);

test.each([
  ["a Node with a prebuilt SQLite", "22.12.0", [], {}],
  ["all the tools", "20.20.0", ["g++", "make", "python3"], {}],
  ["another compiler", "20.20.0", ["clang++", "make", "python3"], { CXX: "clang++" }],
  ["a mirror of addons", "20.20.0", [], { npm_config_better_sqlite3_binary_host: "http://127.0.0.1:1" }],
])("an install goes on with %s", async (_, version, programs, env) => {
  expect(await runScript("preinstall.mjs", version, programs, env)).toMatchObject({ exitCode: 0, stderr: "" });
});

test.each(["20.18.3", "21.7.0", "22.11.0"])("Node %s is told that it cannot build", async (version) => {
  for (const script of ["ready.mjs", "prepare.mjs"]) {
    expect((await runScript(script, version)).stderr).toContain(`Node ${version} is too old to build`);
  }
});

test("a git URL that npm would leave as a broken link is refused, with the flag that mends it", async () => {
  const env = { _PACOTE_NO_PREPARE_: "git+file:///behest#abc", npm_config_global: "true" };
  const { exitCode, stderr } = await runScript("prepare.mjs", "22.12.0", [], env);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining("--install-links")]);
});

test.each([
  ["git+https://token@example.com/a/behest.git#abc", "git+https://example.com/a/behest.git#abc"],
  ["git+https://ann:p@ss@example.com/behest.git#abc", "git+https://example.com/behest.git#abc"],
  ["git+ssh://git:word@example.com/behest.git#abc", "git+ssh://git@example.com/behest.git#abc"],
  ["git+ssh://git@example.com:a/behest.git#abc", "git+ssh://git@example.com:a/behest.git#abc"],
])("the record of %s holds no password", async (url, recorded) => {
  const { cwd, write, read } = sandbox();
  chmodSync(write("bin/npm", "#!/bin/sh\n"), 0o755);
  await execa(process.execPath, [packageFile("scripts", "prepare.mjs")], {
    cwd,
    env: { PATH: `${cwd}/bin`, _PACOTE_NO_PREPARE_: url },
    extendEnv: false,
  });
  expect(read("git-url.txt")).toBe(`${recorded}\n`);
});
