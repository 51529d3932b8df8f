import type { Command } from "commander";
import { type Source, type SourceKind, withoutCredentials } from "../../catalog/sources/source.ts";
import { action } from "../action.ts";
import { showImport } from "../views/sources.ts";
import { table } from "../views/table.ts";
import { localTime, oneLine } from "../views/text.ts";
import type { Define } from "./index.ts";

const toShow = <S extends Source>(source: S): S => ({ ...source, location: withoutCredentials(source.location) });

/** Adds the subcommands that every kind of source has, apart from those that the command defines for itself. */
export function manageSources(command: Command, kind?: SourceKind): void {
  const defined = new Set(command.commands.map((inner) => inner.name()));
  const subcommand = (name: string) => (defined.has(name) ? undefined : command.command(name));
  const done = (verb: string) => (source: Source) => `${verb} ${oneLine(source.name)}.`;

  subcommand("list")
    ?.description("List what has been imported")
    .action(
      action(
        async ({ behest }) => (await behest.sources.list(kind)).map(toShow),
        (all) =>
          table(
            all.map(({ name, kind, enabled, capabilities, imported_at, location }) => ({
              name,
              kind,
              capabilities: enabled ? capabilities : "off",
              imported: localTime(imported_at),
              location,
            })),
          ),
      ),
    );
  subcommand("refresh")
    ?.description("Import again; a source that fails keeps what it had")
    .argument("[name]", "by default, all")
    .action(action(({ behest }, name: string | undefined) => behest.sources.refresh(name, kind), showImport));
  subcommand("disable")
    ?.description("Switch a source off, and keep it")
    .argument("<name>")
    .action(action(({ behest }, name: string) => behest.sources.enable(name, false, kind), done("Switched off")));
  subcommand("enable")
    ?.description("Switch a source on again")
    .argument("<name>")
    .action(action(({ behest }, name: string) => behest.sources.enable(name, true, kind), done("Switched on")));
  subcommand("remove")
    ?.description("Remove a source and its capabilities")
    .argument("<name>")
    .action(action(({ behest }, name: string) => behest.sources.remove(name, kind), done("Removed")));
}

export const sources: Define = (command) => manageSources(command);
