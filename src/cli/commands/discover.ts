import type { Command } from "commander";
import type { DiscoverOptions } from "../../api/discovery.ts";
import type { ImportReport } from "../../catalog/sources/source.ts";
import { BehestError } from "../../errors.ts";
import { action, type Cli } from "../action.ts";
import { integer } from "../inputs.ts";
import { showImport } from "../views/sources.ts";
import { oneLine } from "../views/text.ts";
import type { Define } from "./index.ts";
import { manageSources } from "./sources.ts";

type Options = DiscoverOptions & { output?: string; force?: boolean };

const commaList = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text.split(",").filter((part) => part.trim()),
];

const forProgram = (parent: Command, description: string): Command =>
  parent
    .command("cli")
    .description(description)
    .argument("<program>", "a name on PATH, or a path")
    .option("--name <namespace>", "the namespace of its capabilities (default: the program's name)")
    .option("--fig", "read the program's Fig spec, if it has one")
    .option("--timeout <seconds>", "how long one help call may take (default: 20)", integer)
    .option("-o, --output <file>", "write the manifest to a file, and add nothing")
    .option("--force", "replace that file even if it was edited");

const showResult = ({ file, ...report }: ImportReport & { file?: string }): string =>
  file
    ? showImport(report).replace(/^Added (\d+ \w+)/, (_, count) => `Wrote ${count} to ${oneLine(file)}`)
    : showImport(report);

export const discover: Define = (command) => {
  forProgram(command, "Turn a program's commands into capabilities, running only its help and completion")
    .option("--include <commands>", 'only these, with all below them, as in "issue,pr list"', commaList)
    .option("--max-depth <n>", "how many levels of subcommands to read (default: 4)", integer)
    .action(
      action(({ behest }, program: string, options: Options) => behest.discovery.cli(program, options), showResult),
    );
  manageSources(command, "cli");
};

async function choose({ behest }: Cli, program: string, { output, ...options }: Options) {
  if (!process.stdin.isTTY || !process.stderr.isTTY)
    throw new BehestError("invalid_argument", "The picker needs a terminal.", {
      suggestion: `In a script, use: behest discover cli ${program} --include COMMAND,…`,
    });
  const [{ Picker }, { copy, pick }] = await Promise.all([
    import("../picker/picker.ts"),
    import("../picker/terminal.ts"),
  ]);
  const { tree, name, earlier } = await behest.discovery.browse(program, options);
  const picker = new Picker((path) => tree.page(path));
  const outcome = await picker
    .start(earlier && (earlier.include ?? ["*"]))
    .then(() => pick(picker, program))
    .finally(() => tree.close());
  if (outcome === "quit") throw new BehestError("cancelled", "Nothing was changed.");

  const chosen = { ...earlier, ...options, maxDepth: undefined, include: [...picker.chosen].filter(Boolean).sort() };
  process.stderr.write("Reading the chosen commands…\n");
  if (outcome === "save") return behest.discovery.cli(program, chosen);
  if (outcome === "write")
    return behest.discovery.cli(program, { ...chosen, output: output ?? `${name}-commands.yaml` });
  const { yaml } = await behest.discovery.manifest(program, chosen);
  if (outcome === "copy") copy(yaml);
  else process.stdout.write(yaml);
  return undefined;
}

export const configure: Define = (command) => {
  forProgram(command, "Browse a program's commands, and choose which become capabilities").action(
    action(choose, showResult),
  );
};
