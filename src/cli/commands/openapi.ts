import { InvalidArgumentError, Option } from "commander";
import { OPERATIONS } from "../../operations/index.ts";
import type { DefineCommand } from "../action.ts";
import { integer } from "../inputs.ts";
import { plainCommand } from "../operation-command.ts";
import { showImport } from "../views/sources.ts";
import { manageSources } from "./sources.ts";

const DEFAULT_PAGES = 50;

function header(line: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value = ""] = /^([\w-]+):\s*(.*)$/.exec(line) ?? [];
  if (!name) throw new InvalidArgumentError("Expected 'Name: value'.");
  return { ...earlier, [name]: value };
}

export const openapi: DefineCommand = (command) => {
  const add = plainCommand(command.command("add"), OPERATIONS.openapi.add, {
    view: showImport,
    customFlags: {
      headers: (description) => new Option("--header <line>", `${description}; repeat for more`).argParser(header),
      max_pages: (description) =>
        new Option("--paginate [pages]", description).preset(String(DEFAULT_PAGES)).argParser(integer),
    },
  });
  // Only a program can give the document itself in place of its location.
  add.registeredArguments.at(-1)?.argRequired();
  manageSources(command, "openapi");
};
