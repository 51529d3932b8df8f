import type { Command } from "commander";
import type { Source, SourceKind } from "../../catalog/source-files.ts";
import { OPERATIONS } from "../../operations/index.ts";
import type { DefineCommand } from "../action.ts";
import { plainCommand } from "../operation-command.ts";
import { showRefresh } from "../views/sources.ts";
import { table } from "../views/table.ts";
import { localTime, oneLine } from "../views/text.ts";

const { sources: operations } = OPERATIONS;

const showSources = (sources: (Source & { capabilities: number })[]) =>
  table(
    sources.map(({ name, kind, enabled, capabilities, imported_at, location }) => ({
      name,
      kind,
      capabilities: enabled ? capabilities : "off",
      imported: localTime(imported_at),
      location,
    })),
  );

const done = (verb: string) => (source: Source) => `${verb} ${oneLine(source.name)}.`;

/** Adds the subcommands that every kind of source has. A command that has its own `remove` keeps that. */
export function manageSources(command: Command, kind?: SourceKind): void {
  const hasOwnRemove = command.commands.some((inner) => inner.name() === "remove");
  plainCommand(command.command("list"), operations.list, { fixed: { kind }, view: showSources });
  plainCommand(command.command("refresh"), operations.refresh, { fixed: { kind }, view: showRefresh });
  plainCommand(command.command("disable"), operations.enable, {
    summary: "Switch a source off, and keep it",
    fixed: { kind, enabled: false },
    view: done("Switched off"),
  });
  plainCommand(command.command("enable"), operations.enable, {
    summary: "Switch a source on again",
    fixed: { kind, enabled: true },
    view: done("Switched on"),
  });
  if (!hasOwnRemove)
    plainCommand(command.command("remove"), operations.remove, { fixed: { kind }, view: done("Removed") });
}

export const sources: DefineCommand = (command) => manageSources(command);
