import type * as plugins from "../../operations/handlers/plugins.ts";
import { showSummaries } from "./summaries.ts";
import { table } from "./table.ts";
import { color, oneLine } from "./text.ts";

type PluginsResult<Operation extends (...args: never[]) => unknown> = Awaited<ReturnType<Operation>>;

export function showPlugin(plugin: PluginsResult<typeof plugins.show>): string {
  const { name, description, format, location, installed, programs, hosts, secrets, capabilities } = plugin;
  const facts = {
    from: `${location} (${format}${installed ? "" : ", not installed"})`,
    starts: programs.map(({ program }) => program).join(", "),
    reaches: hosts.map((host) => (host === "*" ? "a host that an input names" : host)).join(", "),
    secrets: secrets.join(", "),
  };
  const lines = Object.entries(facts).flatMap(([label, text]) =>
    text ? `${color.dim(label.padEnd(8))} ${oneLine(text)}` : [],
  );
  return [`${color.bold(oneLine(name))}  ${oneLine(description)}`, ...lines, "", showSummaries(capabilities)].join(
    "\n",
  );
}

export const showEntries = (entries: PluginsResult<typeof plugins.explore>): string =>
  entries.length === 0
    ? "No plugin in the index matches."
    : table(
        entries.map(({ name, installed, description }) => ({ name, installed: installed ? "yes" : "", description })),
      );

export function showChecks({ checks }: PluginsResult<typeof plugins.doctor>): string {
  const lines = checks.map(({ plugin, check, ok, advice }) =>
    [ok ? color.green("✓") : color.red("✗"), oneLine(`${plugin}: ${check}`), color.dim(oneLine(advice ?? ""))]
      .join(" ")
      .trimEnd(),
  );
  return lines.join("\n") || "No plugin is installed.";
}

export const showPublished = ({ registry, published }: PluginsResult<typeof plugins.publish>): string =>
  oneLine(`Entered ${published.map(({ name }) => name).join(", ")} in ${registry}.`);
