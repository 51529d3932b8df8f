import type { Command } from "commander";
import { open } from "../behest.ts";
import { present } from "./output.ts";

export interface CommandHelp {
  name: string;
  description: string;
  arguments: { name: string; description: string; required: boolean; variadic: boolean }[];
  options: { flags: string; description: string; default?: unknown; choices?: string[] }[];
  commands: CommandHelp[];
}

export function describeCommand(command: Command): CommandHelp {
  const help = command.createHelp();
  return {
    name: command.name(),
    description: command.description(),
    arguments: command.registeredArguments.map((argument) => {
      const { description, required, variadic } = argument;
      return { name: argument.name(), description, required, variadic };
    }),
    options: command.options
      .filter(({ hidden }) => !hidden)
      .map(({ flags, description, defaultValue, argChoices }) => ({
        flags,
        description,
        default: defaultValue,
        choices: argChoices,
      })),
    commands: command.commands.filter((inner) => help.visibleCommands(command).includes(inner)).map(describeCommand),
  };
}

/** Every command, flag and namespace, for a program or an agent to read. */
export function printHelpJson(program: Command): Promise<void> {
  return present(program.setOptionValue("json", true), undefined, async () => {
    const behest = await open();
    const namespaces = await behest.catalog.namespaces().finally(() => behest.close());
    return { ...describeCommand(program), namespaces };
  });
}
