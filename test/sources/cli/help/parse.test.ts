import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compileManifest } from "../../../../src/catalog/compile.ts";
import { toCapability } from "../../../../src/sources/cli/capability.ts";
import { parseFishScript } from "../../../../src/sources/cli/completion/script.ts";
import { parseHelp } from "../../../../src/sources/cli/help/parse.ts";

const brief = ({ name, type, many, required, choices }) =>
  `${name}${required ? "" : "?"}:${choices?.join("|") ?? type}${many ? "[]" : ""}`;
const flagsOf = (rows) =>
  parseHelp(`Options:\n${rows}`, "pot").flags.map(
    (flag) => `${flag.spellings.at(-1)}${flag.joined ? "=" : ""} ${brief(flag)}`,
  );
const namesIn = (help) => parseHelp(help, "pot").subcommands.map(({ name }) => name);

describe("flags", () => {
  test.each([
    ["  -q, --quiet    Say less", "--quiet quiet?:boolean"],
    ["  -n, --cups int   How many", "--cups cups?:integer"],
    ["      --leaf strings   Leaves", "--leaf leaf?:string[]"],
    ["  -o FILE, --out FILE  Where", "--out out?:string"],
    ["  --heat <HEAT>  How hot [possible values: low, high]", "--heat heat?:low|high"],
    ["  --heat {low,high}", "--heat heat?:low|high"],
    ["  --heat [low|high]  How hot  [required]", "--heat heat:low|high"],
    ["  --from <file|url>  Its source", "--from from?:string"],
    ["  --froth[=WHEN]  Froth it", "--froth= froth?:string"],
    ["    --cups=2:\n\tHow many", "--cups= cups?:integer"],
    ["    --note='a [b':\n\tA note", "--note= note?:string"],
    ["    --lid=false:\n\tCover it", "--lid lid?:boolean"],
    ["    --lid=true:\n\tCover it", "--lid=false no-lid?:boolean"],
    ["  -lid=false   Leave it open", "-lid=false no-lid?:boolean"],
    ["  --milk / --no-milk  Add milk", "--milk milk?:boolean,--no-milk no-milk?:boolean"],
    ["  --[no-]milk  Add milk", "--milk milk?:boolean,--no-milk no-milk?:boolean"],
    ["  -f, --force --cup   Needs --cup", "--force force?:boolean"],
    ["  --very-long-name Pours it all out", "--very-long-name very-long-name?:boolean"],
    ["  --stir   Like\n             --shake but slower", "--stir stir?:boolean"],
    ["│ *  --cups   -n    INTEGER  How many [required] │", "--cups cups:integer"],
    ["  \x1b[1m--quiet\x1b[0m  Say less\r", "--quiet quiet?:boolean"],
  ])("%j", (row, expected) => expect(flagsOf(row).join()).toBe(expected));

  test("values come from a synopsis when the table has none", () => {
    const help =
      "Usage:\npot fill\n\nOptions:\n[-c|--cup <name> [-c|--cup <name> ...]] [--hot]\n\n  -c|--cup\n    Which cup\n";
    expect(parseHelp(help, "pot", ["fill"]).flags).toMatchObject([
      { name: "cup", many: true, description: "Which cup" },
      { name: "hot", type: "boolean" },
    ]);
  });
});

test.each([
  ["[OPTIONS] CUP [NOTE]...", "cup:string note?:string[]"],
  ["[flags] CUP [CUP...]", "cup:string[]"],
  ["[-q] [--heat <n>] <cup> [<file>]", "cup:string file?:string"],
  ["[<number> | <url>] [flags]", "number?:string"],
  ["{tea,coffee}", "choice:tea|coffee"],
  ["[--mode=fast|slow] CUP", "cup:string"],
  // Given only the second, the program would take it for the first.
  ["CUP [FROM] [TO]", "cup:string args?:string[]"],
  ["(CUP SIZE | -f FILE)", "args?:string[]"],
  ["CUP\n   or: pot fill FROM TO", "args?:string[]"],
])("the operands of %j", (usage, expected) => {
  expect(parseHelp(`usage: pot fill ${usage}`, "pot", ["fill"]).operands.map(brief).join(" ")).toBe(expected);
});

test.each([
  "Commands:\n  fill, f  Fill it, and go on\n           over two lines\n  pour     Pour it\n  ...      More",
  "MAIN COMMANDS\n  fill:  Fill it\n  pour:  Pour it\n\nHELP TOPICS\n  leaves:  About leaves",
  "All commands:\n\n    fill, pour\n\nSettings are in:\n    home",
  "Commands:\n  pot fill <cup>  Fill it\n  pot pour        Pour it",
  "Commands:\n  fill|f [options] <cup>  Fill it\n  pour                    Pour it",
  "usage: pot [-h] {fill,pour} ...\n\npositional arguments:\n  {fill,pour}\n    fill   Fill it\n    pour   Pour it",
  "╭─ Commands ──╮\n│ fill  Fill it │\n│ pour  Pour it │\n╰─────────────╯",
  "usage: pot fill <cup>\n   or: pot pour [--all]",
])("the commands of %j", (help) => expect(namesIn(help)).toEqual(["fill", "pour"]));

test("prose below a sentence about commands names none", () => {
  expect(
    namesIn("Usage: pot\n\nThese go with both commands:\n\n  -a mode\n    One of these:\n    fast  or so\n    slow"),
  ).toEqual([]);
});

test("text that is no help gives nothing", () => {
  expect(parseHelp("pot: unknown option\n", "pot")).toBeUndefined();
});

test("a fish script gives commands and flags", () => {
  const pages = parseFishScript(
    [
      String.raw`complete -c pot -n "__fish_use_subcommand" -f -a "fill" -d 'The pot\'s job'`,
      `complete -c pot -n "__fish_seen_subcommand_from fill" -s c -l cups -d 'How many' -r`,
      `complete -c pot -n "__fish_seen_subcommand_from fill" -a "(pot cups)"`,
    ].join("\n"),
  );
  expect(pages.get("").subcommands).toEqual([{ name: "fill", description: "The pot's job" }]);
  expect(pages.get("fill")).toMatchObject({ flags: [{ name: "cups", type: "string" }], subcommands: [] });
});

test("any text gives a sound capability, and none of it becomes an expression", () => {
  const pieces = [
    "Usage: pot ",
    "\nOptions:\n",
    "\nCommands:\n",
    "\n  ",
    "\n",
    " ",
    "  ",
    "--",
    "-",
    "a",
    "1",
    "B",
    "constructor",
    "__proto__",
    "...",
    "=",
    ":",
    ",",
    "${{ x }}",
    ..."[]<>(){}|/'",
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 60, size: "max" }).map((parts) => parts.join(""));
  fc.assert(
    fc.property(text, text, (usage, rows) => {
      const definition = toCapability(["pot"], parseHelp(`Usage: pot ${usage}\n\nOptions:\n  --${rows}`, "pot"));
      const { faults } = compileManifest(
        { namespace: "pot", capabilities: { run: definition } },
        { layer: "user", file: "" },
      );
      expect(faults).toEqual([]);
      expect(JSON.stringify(definition.exec)).not.toContain("{{ x");
    }),
    { seed: 5, numRuns: 500 },
  );
});

test.each(["[", "[a ", "(a|", "-a, ", " ", "a, ", "<", "."])("long runs of %j end", (run) => {
  const line = run.repeat(20_000);
  const help = `Usage: pot ${line}\n${`  [${line}\n`.repeat(20)}Options:\n${`  --a ${line}\n`.repeat(20)}Commands:\n  ${line}`;
  expect(parseHelp(help, "pot").flags[0].name).toBe("a");
});

test("choices that follow each other do not multiply the subcommands without end", () => {
  const count = (page) => page.subcommands.reduce((sum, { page }) => sum + 1 + count(page), 0);
  const page = parseHelp(`Usage: pot ${"(a|b|c|d|e|f|g|h) ".repeat(6)}`, "pot");
  expect(count(page)).toBeLessThanOrEqual(200);
  expect(page.subcommands[0].page.subcommands[0].page.operands).toHaveLength(4);
});
