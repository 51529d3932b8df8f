import { spawnSync } from "node:child_process";
import { chmodSync, existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { sandbox } from "../../support/sandbox.ts";

const LIST = "Usage: pot [OPTIONS] COMMAND\n\nCommands:\n  fill  Fill a cup\n  lid   Work the lid\n";
const SHARED = `${LIST}\nOptions:\n  --help  Show this message and exit.\n`;
const FILL =
  "Usage: pot fill [OPTIONS] CUP\n\nOptions:\n  --cups INTEGER  How many\n  --froth[=WHEN]  Froth it\n  --dry-run  Pretend\n";
const LID = "Usage: pot lid COMMAND\n\nCommands:\n  open  Open it\n  shut  Shut it\n";
const POT = {
  "--help": SHARED,
  "fill --help": FILL,
  "lid --help": LID,
  "lid open --help": "Usage: pot lid open",
  "lid shut --help": "Usage: pot lid shut",
};

/** A program that prints the answer for its arguments, runs it if it starts with `!`, or else echoes them. */
async function withProgram(answers, variables = {}) {
  const box = sandbox(variables);
  const cases = Object.entries(answers).map(
    ([args, text]) => `'${args}') ${text.startsWith("!") ? text.slice(1) : `cat <<'END'\n${text}\nEND`}\n;;`,
  );
  const script = `#!/bin/sh\necho "$*" >> ${box.cwd}/calls\ncase "$*" in\n${cases.join("\n")}\n*) printf '<%s>' "$@";;\nesac\n`;
  chmodSync(box.write("pot", script), 0o755);
  const behest = await box.open();
  const ids = () => behest.context.catalog.summaries("pot").map(({ id }) => id);
  const calls = () => [...new Set(box.read("calls").trimEnd().split("\n"))].sort();
  return { ...box, behest, ids, calls, discover: (options) => behest.discovery.cli("./pot", options) };
}

test("discovered commands are typed, of unknown effect, and run with the right arguments", async () => {
  const { behest, discover, ids } = await withProgram(POT);
  expect(await discover()).toEqual({ added: 3, skipped: [] });
  expect(ids()).toEqual(["pot.fill", "pot.lid.open", "pot.lid.shut"]);
  await expect(behest.run("pot.fill", { cup: "a" })).rejects.toMatchObject({ code: 77 });
  await expect(behest.run("pot.fill", { cup: "a", cups: "many" }, { yes: true })).rejects.toMatchObject({ code: 82 });
  const { job } = await behest.run("pot.fill", { cup: "a; b", cups: 2, froth: "now", dry_run: true }, { yes: true });
  expect(job.output).toBe("<fill><--cups><2><--froth=now><--dry-run><a; b>");
});

test("include and depth limit what is read", async () => {
  const { discover, ids, calls } = await withProgram(POT);
  expect((await discover({ include: ["lid open", "boil"] })).skipped).toMatchObject([{ what: "boil" }]);
  expect(ids()).toEqual(["pot.lid.open"]);
  expect(calls()).toEqual(["--help", "lid --help", "lid open --help"]);
  await discover({ maxDepth: 1 });
  expect(ids()).toEqual(["pot.fill", "pot.lid"]);
  await expect(discover({ include: ["boil"] })).rejects.toMatchObject({ code: 92 });
});

test("a user's entry wins, and survives a refresh; a failed refresh keeps the rest", async () => {
  const { behest, discover, writeHome, write, ids } = await withProgram(POT);
  await discover();
  writeHome("capabilities/pot.yaml", {
    namespace: "pot",
    capabilities: { fill: { description: "Mine", effect: "read", exec: { argv: ["true"] } } },
  });
  await behest.sources.refresh("pot");
  expect(behest.context.catalog.get("pot.fill")).toMatchObject({ description: "Mine", effect: "read" });
  write("pot", "#!/bin/sh\nexit 1");
  await expect(behest.sources.refresh("pot")).rejects.toMatchObject({ code: 105 });
  expect(ids()).toHaveLength(3);
});

test("output writes a manifest in place of a source, and never over an edited file", async () => {
  const { discover, read, write, ids } = await withProgram(POT);
  await discover({ output: "pot.yaml" });
  await discover({ output: "pot.yaml", include: ["fill"] });
  expect(Object.keys(parse(read("pot.yaml")).capabilities)).toEqual(["fill"]);
  expect(ids()).toEqual([]);
  write("pot.yaml", read("pot.yaml").replace("Fill a cup", "Mine"));
  await expect(discover({ output: "pot.yaml" })).rejects.toMatchObject({ code: 85 });
  expect(read("pot.yaml")).toContain("Mine");
  expect(await discover({ output: "pot.yaml", force: true })).toMatchObject({ added: 3 });
});

test("git keeps its bundled capabilities", async () => {
  const behest = await sandbox().open();
  const { skipped } = await behest.discovery.cli("git", { include: ["status", "worktree"] });
  expect(skipped).toMatchObject([{ what: "git.status" }]);
  const { get } = behest.context.catalog;
  expect(get("git.status")).toMatchObject({ effect: "read", origin: { layer: "bundled" } });
  expect(get("git.worktree.add")).toMatchObject({ effect: "unknown", inputs: { path: { format: "path" } } });
});

describe("no action is performed", () => {
  test("without evidence that subcommands have help, none is run", async () => {
    const { discover, calls } = await withProgram({ "--help": `${LIST}  completion  Generate a script\n` });
    expect(await discover()).toMatchObject({ added: 3, skipped: { length: 3 } });
    expect(calls()).toEqual(["--help"]);
  });

  test("a program that takes operands is given none", async () => {
    const help =
      'Usage: pot FILE...\n\nOptions:\n  --help  Show this message and exit.\n\nUse "pot [command] --help" for more information about a command.';
    const { discover, calls, ids } = await withProgram({ "--help": help });
    await discover();
    expect([calls(), ids()]).toEqual([["--help"], ["pot.run"]]);
  });

  test("a help command is preferred to entering the subcommand", async () => {
    const { discover, calls } = await withProgram({
      "--help": `${LIST}  help  Explain a command\n`,
      "help fill": FILL,
    });
    await discover();
    expect(calls()).toEqual(["--help", "help fill", "help lid"]);
  });

  test("the program has no input, keys, home or folder of the user's", async () => {
    const help =
      '!cat; touch made; echo "Usage: pot\n\nKey $API_TOKEN, home $HOME, in $(pwd), end"; pwd > $(dirname $0)/where';
    const { discover, behest, read, exists } = await withProgram({ "--help": help }, { API_TOKEN: "hunter2hunter2" });
    await discover();
    expect(behest.context.catalog.get("pot.run").description).toBe("Key , home ~, in ~, end");
    expect([exists("made"), existsSync(read("where").trim())]).toEqual([false, false]);
  });

  test("a command that hangs is ended with its children, and skipped", async () => {
    const { discover, read } = await withProgram({
      ...POT,
      "fill --help": "!sleep 60 & echo $! > $(dirname $0)/pid; wait",
    });
    expect(await discover({ timeout: 2 })).toMatchObject({ added: 2, skipped: [{ what: "fill" }] });
    // It may linger as a zombie where nothing reaps orphans.
    expect(spawnSync("ps", ["-o", "stat=", "-p", read("pid").trim()], { encoding: "utf8" }).stdout ?? "").toMatch(
      /^(Z|$)/,
    );
  });

  test("a group that repeats its help does not nest for ever", async () => {
    const { discover, ids } = await withProgram({ ...POT, "lid open --help": LID });
    await discover();
    expect(ids()).toEqual(["pot.fill", "pot.lid.open", "pot.lid.shut"]);
  });
});

describe("completion adds what the help leaves out", () => {
  test("Cobra", async () => {
    const { discover, behest, ids, calls } = await withProgram({
      "--help": `${LIST}\nUse "pot [command] --help" for more information about a command.`,
      "__complete ": "fill\tFill a cup\nboil\tBoil it\nhelp\tHelp\n:4",
      "help fill": FILL,
      "help lid": LID,
      "help boil": "Usage: pot boil",
      "__complete boil --": "--heat\tHow hot\n:4",
    });
    await discover();
    expect(ids()).toContain("pot.boil");
    expect(behest.context.catalog.get("pot.boil").inputs).toHaveProperty("heat");
    expect(calls().filter((call) => !/^(--help|help |__complete)/.test(call))).toEqual([]);
  });

  test("Click", async () => {
    const help = `!if [ "$_POT_COMPLETE $COMP_WORDS" = "zsh_complete pot " ]; then printf 'plain\\nboil\\nBoil it\\n'; else echo '${SHARED}'; fi`;
    const { discover, behest } = await withProgram({ ...POT, "--help": help });
    await discover();
    expect(behest.context.catalog.get("pot.boil").description).toBe("Boil it");
  });

  test("a generated script", async () => {
    const { discover, behest } = await withProgram({
      "--help": `${LIST}  completions  Generate completions\n\nOptions:\n  -h, --help  Print help`,
      "completions --help": "Usage: pot completions <SHELL>\n\nOne of bash, fish",
      "completions fish":
        'complete -c pot -n "__fish_use_subcommand" -a boil\ncomplete -c pot -n "__fish_seen_subcommand_from boil" -l heat -r',
    });
    await discover();
    expect(behest.context.catalog.get("pot.boil").inputs.heat.type).toBe("string");
  });
});

test("--fig reads the spec and does not run the program, or says what to install", async () => {
  const { cli, write, cwd, exists, read } = await withProgram(POT);
  const args = ["discover", "cli", "./pot", "--fig", "--output", "pot.yaml"];
  expect((await cli(...args)).error).toMatchObject({ code: 78, suggestion: expect.stringContaining("npm install") });
  const spec = (name, value) =>
    write(`fig/@withfig/autocomplete/${name}.js`, `exports.default = ${JSON.stringify(value)}`);
  spec("index", []);
  spec("pot", {
    name: "pot",
    options: [{ name: ["-q", "--quiet"], isPersistent: true }],
    subcommands: [{ name: ["e", "empty"], loadSpec: "pot/empty" }],
  });
  spec("pot/empty", { name: "empty", isDangerous: true, args: { name: "cup" } });
  expect((await cli(...args, { env: { NODE_PATH: `${cwd}/fig` } })).data).toMatchObject({ added: 1 });
  expect(parse(read("pot.yaml")).capabilities.empty).toMatchObject({
    effect: "destructive",
    inputs: { cup: {}, quiet: {} },
  });
  expect(exists("calls")).toBe(false);
});

test("a script that only borrows a library's wording has no subcommand run", async () => {
  const { discover, calls } = await withProgram({ "--help": `${LIST}\nOptions:\n  -h, --help  Show help\n` });
  expect((await discover()).added).toBe(2);
  expect(calls()).toEqual(["--help"]);
});

test("a flag of several values takes none of the operands", async () => {
  const help = "usage: pot [-h] cup\n\noptions:\n  --at H M  When\n  --tags [TAGS ...]  Labels\n";
  const { behest, discover } = await withProgram({ "--help": help });
  await discover();
  const run = async (args) => (await behest.run("pot.run", { cup: "a", ...args }, { yes: true })).job.output;
  expect(await run({ at: ["7", "30"], tags: "x" })).toBe("<--at><7><30><--tags=x><a>");
  expect(await run({})).toBe("<a>");
  await expect(run({ at: ["7"] })).rejects.toMatchObject({ code: 82 });
});

test("a group's flag goes before the subcommand, where Click and argparse want it", async () => {
  const { behest, discover } = await withProgram({ ...POT, "--help": `${SHARED}  --site TEXT  Which kitchen\n` });
  await discover();
  expect((await behest.run("pot.lid.open", { site: "a" }, { yes: true })).job.output).toBe("<--site><a><lid><open>");
});
