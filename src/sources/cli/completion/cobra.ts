import { type HelpPage, isFlagName, newFlag } from "../page.ts";
import type { Probe } from "../probe.ts";

/** The closing line of Cobra's help, as its own template and the well-known custom ones word it. */
export const isCobra = (help: string): boolean =>
  /--help["'`] for more information (about|on) a (given )?command/.test(help);

async function complete(probe: Probe, words: string[]): Promise<{ name: string; description: string }[] | undefined> {
  const lines = (await probe.ask(["__complete", ...words])).trim().split("\n");
  if (!/^:\d+$/.test(lines.pop() ?? "")) return undefined;
  return lines.map((line) => {
    const [name = "", description = ""] = line.split("\t");
    return { name, description };
  });
}

/**
 * Asks Cobra's completion for a command's subcommands or flags, and gives nothing if the answer is not Cobra's.
 * It completes `help PATH` and not `PATH`, because completing a command's own operands can make it call its server.
 */
export async function cobraCompletions(
  probe: Probe,
  path: string[],
  known: HelpPage,
): Promise<Partial<HelpPage> | undefined> {
  if (known.subcommands.length) {
    const subcommands = await complete(probe, path.length ? ["help", ...path, ""] : [""]);
    return subcommands && { subcommands: subcommands.filter(({ description }) => description) };
  }
  if (known.flags.length) return {};
  // Completion gives no types. Cobra takes `--flag=value` for every flag, and the bare flag for a switch.
  const flags = (await complete(probe, [...path, "--"]))
    ?.filter(({ name }) => isFlagName(name))
    .map(({ name, description }) => newFlag([name], { description, type: "string", joined: true, bare: true }));
  return { flags };
}
