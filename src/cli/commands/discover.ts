import { BehestError } from "../../core/errors.ts";
import { OPERATIONS } from "../../operations/index.ts";
import type { DiscoveryInputs } from "../../operations/table/discovery.ts";
import type { ImportReport } from "../../sources/source.ts";
import { action, type Cli, type DefineCommand } from "../action.ts";
import { declareInputs, plainCommand } from "../operation-command.ts";
import { showImport, showReport } from "../views/sources.ts";
import { oneLine } from "../views/text.ts";
import { manageSources } from "./sources.ts";

const { discovery } = OPERATIONS;

const showResult = ({ file, ...report }: ImportReport & { file?: string }): string =>
  file ? showReport(report, (count) => `Wrote ${count} to ${oneLine(file)}`) : showImport(report);

export const discover: DefineCommand = (command) => {
  plainCommand(command.command("cli"), discovery.cli, { view: showResult });
  manageSources(command, "cli");
};

async function choose({ behest }: Cli, { program, output, ...options }: DiscoveryInputs["cli"]) {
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

export const configure: DefineCommand = (command) => {
  const cliCommand = command
    .command("cli")
    .description("Browse a program's commands, and choose which become capabilities");
  // The picker does the choosing that these two flags do for `discover`.
  const options = discovery.cli.options.filter(({ name }) => name !== "include" && name !== "maxDepth");
  const readInput = declareInputs(cliCommand, { ...discovery.cli, options });
  cliCommand.action(action((cli) => choose(cli, readInput()), showResult));
};
