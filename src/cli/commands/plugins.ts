import type { Command } from "commander";
import type { InstallOptions } from "../../api/plugins.ts";
import { BehestError } from "../../errors.ts";
import { action, type Cli } from "../action.ts";
import { print } from "../output.ts";
import { showChecks, showEntries, showPlugin, showPublished } from "../views/plugins.ts";
import { showImport } from "../views/sources.ts";
import { oneLine, plural } from "../views/text.ts";
import type { Define } from "./index.ts";
import { manageSources } from "./sources.ts";

type Options = InstallOptions & { tags?: string[] };
type Target = string | undefined;

const commaSeparated = (text: string): string[] => text.split(",").flatMap((tag) => tag.trim() || []);

const fromIndex = (command: Command): Command =>
  command.option("--registry <index>", "the path or URL of an index, in place of the one in the settings");

const fromAnywhere = (command: Command): Command =>
  fromIndex(command)
    .option("--git <url>", "a repository; the path is then inside it")
    .option("--ref <ref>", "its branch, tag or commit");

async function doctor({ behest, human }: Cli, name: Target) {
  const report = await behest.plugins.doctor(name);
  const failed = report.checks.filter(({ ok }) => !ok);
  if (report.ok) return report;
  if (human) print(showChecks(report));
  throw new BehestError("config_error", `${plural(failed.length, "check")} failed.`, {
    suggestion: failed[0]?.advice,
    data: report,
  });
}

export const plugins: Define = (command) => {
  fromAnywhere(command.command("install"))
    .description("Install behest, supercli, xcli, Uni-CLI, Airlock or superskills files; none of their code runs")
    .argument("[path-or-name]", "a file, a whole folder, or a name from `plugins explore`")
    .action(
      action(({ behest }, target: Target, options: Options) => behest.plugins.install(target, options), showImport),
    );
  fromIndex(command.command("explore"))
    .description("List the plugins in the index")
    .argument("[words...]")
    .option("--tags <a,b>", "only those with one of these tags", commaSeparated)
    .action(
      action(
        ({ behest }, words: string[], options: Options) => behest.plugins.explore(words.join(" "), options),
        showEntries,
      ),
    );
  fromIndex(command.command("show"))
    .description("Show what a plugin offers, starts, reaches and reads")
    .argument("<name>", "installed, or in the index")
    .action(action(({ behest }, name: string, options: Options) => behest.plugins.show(name, options), showPlugin));
  command
    .command("doctor")
    .description("Check that plugins have the programs, secrets and folders that they need")
    .argument("[name]", "by default, all")
    .action(action(doctor, showChecks));
  command
    .command("update")
    .description("Read plugins again from where they came; one that fails keeps what it had")
    .argument("[name]", "by default, all")
    .action(action(({ behest }, name: Target) => behest.plugins.update(name), showImport));
  command
    .command("remove")
    .description("Remove a plugin and its capabilities")
    .argument("<name>")
    .action(
      action(
        ({ behest }, name: string) => behest.plugins.remove(name),
        ({ name }) => `Removed ${oneLine(name)}.`,
      ),
    );
  fromAnywhere(command.command("publish"))
    .description("Check a plugin, and enter it in an index file")
    .argument("[path]")
    .option("--tags <a,b>", "words to find it by", commaSeparated)
    .action(
      action(({ behest }, target: Target, options: Options) => behest.plugins.publish(target, options), showPublished),
    );
  manageSources(command, "plugin");
};
