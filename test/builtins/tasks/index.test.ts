import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { missing } from "../../plugins/support.ts";
import { library } from "../../support/library.ts";
import { sandbox } from "../../support/sandbox.ts";

const MAKEFILE = `SPY := $(shell touch ran)
RUNNER ?= echo
URL = http://example.com:80
OBJECTS = $(SOURCES:.c=.o)
define HELP
fake: target
endef
include more.mk
-include $(OBJECTS:.o=.d)

# Build it
.PHONY: build test
build:
\t@$(RUNNER) built \\
\t  whole

test: FLAGS = -v
test: build | $(OBJECTS:.o=.d) ## Test it
ifdef CI
\tCI=1 true
endif

\t@echo tested $(ARG)
one two:: ; @echo a:b # c
%.o: %.c
\tcc $<
`;

const JUSTFILE = `set shell := ["sh", "-c"]
spy := \`touch ran\`
text := '''
fake: recipe
'''
alias t := test

# Build it
build target="a:b": _setup
    @echo built {{target}} {{spy}}

[doc('Test it')]
@test *args: (build "x") && tidy
    echo tested

    echo {{args}}
[private]
tidy:
    @echo tidy
_setup:
    @true
`;

const asSaved = { plain: (text) => text, "with a mark and CRLF": (text) => `\ufeff${text.replaceAll("\n", "\r\n")}` };

test.each(Object.keys(asSaved))("tasks are listed from files saved %s, and nothing is run", async (form) => {
  const { call, write, exists } = await library();
  write("Makefile", asSaved[form](MAKEFILE));
  write("more.mk", "extra:\n\ttrue\n");
  write("justfile", asSaved[form](JUSTFILE));
  write("package.json", asSaved[form]('{\n"scripts": { "lint": "biome check", "//": ["a note"] } }'));
  const tasks = await call("tasks.list");
  expect(tasks.map(({ file, name }) => `${file} ${name}`)).toEqual([
    "package.json lint",
    ...["build", "test", "one", "two", "extra"].map((name) => `Makefile ${name}`),
    ...["t", "build", "test"].map((name) => `justfile ${name}`),
  ]);
  expect(tasks[1]).toMatchObject({ description: "Build it", command: "@$(RUNNER) built \\\n\t  whole" });
  expect(tasks[2]).toMatchObject({
    description: "Test it",
    command: "CI=1 true\n@echo tested $(ARG)",
    needs: ["build"],
  });
  expect(tasks[3].command).toBe("@echo a:b # c");
  expect(tasks[8]).toMatchObject({
    description: "Test it",
    command: "echo tested\necho {{args}}",
    needs: ["build", "tidy"],
  });
  expect(exists("ran")).toBe(false);
});

test.skipIf(missing("just"))("just lists and runs the same recipes", async () => {
  const { call, write, cwd } = await library();
  write("justfile", JUSTFILE);
  expect(execFileSync("just", ["--summary"], { cwd, encoding: "utf8" }).trim()).toBe("build test");
  expect(await call("tasks.run", { name: "t", args: ["-v"] })).toBe("built x\ntested\n-v\ntidy");
});

test.skipIf(missing("make"))("a review shows all that a target runs, and an edit stops the approval", async () => {
  const { behest, call, write, exists } = await library();
  write("Makefile", MAKEFILE);
  write("more.mk", "");
  const { job } = await behest.run("tasks.run", { name: "test" }, { preview: true });
  expect(job.pending[0].action).toMatch(/^make test\n {2}RUNNER \?= echo\n.*built.*tested/s);
  expect(exists("ran")).toBe(false);
  write("more.mk", "test: other\n");
  await expect(behest.jobs.approve(job.id)).rejects.toMatchObject({ data: { changed: ["more.mk"] } });
  write("more.mk", "");
  expect(await call("tasks.run", { name: "test", args: ["ARG=1"] })).toBe("built whole\ntested 1");
});

test('"run the tests" needs no model, asks, and works from a folder of the project', async () => {
  const { cli, write, cwd, exists } = sandbox();
  write("package.json", JSON.stringify({ scripts: { pretest: "touch before", test: "echo passed" } }));
  write("src/a.ts", "");
  const options = { cwd: join(cwd, "src") };
  const { exitCode, data } = await cli("ask", "run the tests", "--preview", options);
  expect([exitCode, data.job.pending[0].action]).toEqual([77, "npm run test\n  touch before\n  echo passed"]);
  expect(exists("before")).toBe(false);
  expect((await cli("jobs", "approve", data.job.id, options)).stdout).toContain("passed");
});

test.skipIf(missing("make"))("a failed task's error has what it printed on either stream", async () => {
  const { call, write } = await library();
  write("Makefile", "test:\n\t@echo FAIL one; echo warning >&2; false\n");
  await expect(call("tasks.run", { name: "test" })).rejects.toThrow("FAIL one\nwarning");
});

test("a task that two files define is refused, and so is one that none does", async () => {
  const { call, write } = await library();
  write("package.json", JSON.stringify({ scripts: { test: "vitest" } }));
  write("Makefile", "test:\n\tpytest\n");
  await expect(call("tasks.run", { name: "test" })).rejects.toThrow("both package.json (vitest) and Makefile (pytest)");
  await expect(call("tasks.run", { name: "tests" })).rejects.toThrow("The tasks are test.");
});

test.each([
  [{ "pnpm-lock.yaml": "" }, "pnpm run test -x"],
  [{ "yarn.lock": "" }, "yarn run test -x"],
  [{ "bun.lock": "" }, "bun run test -x"],
  [{}, "npm run test -- -x"],
  [{ "package.json": '{"packageManager":"yarn@4.1.0"}', "package-lock.json": "" }, "yarn run test -x"],
  [{ "yarn.lock": "", "package-lock.json": "" }, "lock files of npm and yarn"],
])("with %j at a workspace's root, it is %s", async (files, expected) => {
  const tools = sandbox();
  for (const name of ["npm", "pnpm", "yarn", "bun"])
    chmodSync(tools.write(name, `#!/bin/sh\necho ${name} "$@"\n`), 0o755);
  const { call, write } = await library({}, { PATH: `${tools.cwd}:${process.env.PATH}` });
  for (const [path, content] of Object.entries(files)) write(path, content);
  write("packages/a/package.json", JSON.stringify({ scripts: { test: "true" } }));
  expect(await call("tasks.run", { name: "test", args: ["-x"], cwd: "packages/a" }).catch(String)).toContain(expected);
});

test("policy.programs holds for a task's runner", async () => {
  const box = sandbox();
  box.writeHome("config.yaml", { policy: { programs: ["git"] } });
  box.write("Makefile", "test:\n\ttouch ran\n");
  const { job } = await (await box.open()).run("tasks.run", { name: "test" }, { yes: true });
  expect(job.error.message).toContain("does not allow the program make");
});

test("a preview shows the scripts that a script calls, and neither it nor an agent's list shows a key", async () => {
  const { behest, write } = await library();
  const scripts = { all: "npm run build && npm test", build: "DEPLOY_TOKEN=Ab82kLq0Pz7Xw4Mv9Tb tsc", test: "vitest" };
  write("package.json", JSON.stringify({ scripts }));
  const { job } = await behest.run("tasks.run", { name: "all" }, { preview: true });
  expect(job.pending[0].action).toMatch(/npm test\n.*‹secret DEPLOY_TOKEN› tsc\n +vitest$/);
  const agent = behest.as({ actor: { name: "bot", surface: "library", agent: true } });
  expect((await agent.run("tasks.list", {})).job.output[1].command).toBe("DEPLOY_TOKEN=‹secret DEPLOY_TOKEN› tsc");
});
