import { readFileSync, statSync } from "node:fs";
import { BehestError } from "../../core/errors.ts";
import { clickCompletions, isClick } from "./completion/click.ts";
import { cobraCompletions, isCobra } from "./completion/cobra.ts";
import { installedScript, parseFishScript } from "./completion/script.ts";
import { gitReader } from "./git.ts";
import { parseHelp } from "./help/parse.ts";
import { extendPage, type HelpPage, type HelpReader, withOptionalOperand } from "./page.ts";
import type { Probe } from "./probe.ts";

type HelpCall = (path: string[]) => string[];

/** How argparse, Click, Clap, Commander, yargs, Kingpin, Kong, CLI11 and HashiCorp's library describe a `--help` that subcommands share. */
const SHARED_HELP =
  /(show|print) this (help )?message and exit|Print(s)? help|display help for command|Show help|context-sensitive help|help for a specified subcommand/i;

const MAX_SCRIPT_BYTES = 2 ** 20;

const helpCommand: HelpCall = (path) => ["help", ...path];

/** Whether the program is a script that only imitates a library's help. Its subcommands would then run if given `--help`. */
function hasOneHelp(file: string, wording: string): boolean {
  if (statSync(file).size > MAX_SCRIPT_BYTES) return false;
  const source = readFileSync(file, "utf8");
  return source.startsWith("#!") && source.includes(wording) && source.split(/usage\b:/i).length <= 2;
}

/** How to ask for a subcommand's help, according to the top-level help. If that does not say, no subcommand is run. */
function findHelpCall(help: string, root: HelpPage, file: string): HelpCall | undefined {
  // A help command never enters the subcommand, so it is safe even for one that passes its flags on.
  if (root.subcommands.some(({ name, description }) => name === "help" && description)) return helpCommand;
  const [wording] = SHARED_HELP.exec(help) ?? [];
  const flag =
    /(?:[<[]?(?:sub)?command[>\]]|COMMAND) (--help|-h)\b/.exec(help)?.[1] ??
    (wording && !hasOneHelp(file, wording) && "--help");
  if (flag) return (path) => [...path, flag];
  return /\bhelp [<[]?(sub)?command[>\]]|\bhelp (SUB)?COMMAND/.test(help) ? helpCommand : undefined;
}

/** Some programs, such as cargo, show only their common commands and say that `--list` gives the rest. */
async function withFullCommandList(probe: Probe, help: string, root: HelpPage): Promise<HelpPage> {
  if (!/all commands with --list/.test(help)) return root;
  const all = parseHelp(await probe.ask(["--list"]), probe.name)?.subcommands ?? [];
  return extendPage(root, { subcommands: all.filter(({ description }) => !/^(alias|REMOVED):/.test(description)) });
}

/** Some programs, such as kubectl, list the flags of all their commands under `PROGRAM options`. */
async function sharedFlags(probe: Probe, help: string): Promise<HelpPage["flags"]> {
  if (!help.includes(`"${probe.name} options" for a list of global`)) return [];
  return parseHelp(await probe.ask(["options"]), probe.name)?.flags ?? [];
}

/** The completion script that the program says it can print, or else the one installed with it. */
async function completionScript(probe: Probe, file: string, root: HelpPage, helpCall?: HelpCall): Promise<string> {
  const printer = root.subcommands.find(
    ({ name, description }) => /^completions?$/.test(name) && /^(generate|print|output)/i.test(description),
  );
  if (printer && helpCall && /\bfish\b/.test(await probe.ask(helpCall([printer.name]))))
    return probe.ask([printer.name, "fish"]);
  return installedScript(file, probe.name) ?? "";
}

/** Reads a program by its help and by whichever completion protocol its top-level help gives evidence of. */
export async function programReader(probe: Probe, file: string): Promise<{ read: HelpReader; method: string }> {
  if (probe.name === "git") return { read: await gitReader(probe), method: "help" };
  const help = await probe.ask(["--help"]);
  const parsed = parseHelp(help, probe.name);
  if (!parsed)
    throw new BehestError("integration_error", `\`${probe.name} --help\` printed no usage, flags or commands.`, {
      suggestion: "Try --fig, or write a manifest for it: see docs/reference/manifests.md.",
    });

  const isGroup = parsed.subcommands.length > 0;
  // A program that takes operands of its own would take `__complete` for one.
  const takesOperands = parsed.runnable && parsed.operands.length > 0;
  const cobra = isGroup && !takesOperands && isCobra(help) ? await cobraCompletions(probe, [], parsed) : undefined;
  const click = isGroup && isClick(help);
  const helpCall = cobra ? helpCommand : findHelpCall(help, parsed, file);
  const flagsGoFirst = click || help.includes("show this help message and exit");
  const script = parseFishScript(cobra || click ? "" : await completionScript(probe, file, parsed, helpCall));
  const flags = await sharedFlags(probe, help);
  const root = await withFullCommandList(probe, help, parsed);

  async function helpPage(path: string[]): Promise<HelpPage | undefined> {
    if (!path.length) return root;
    const text = helpCall && (await probe.ask(helpCall(path)));
    // A program that has no help for a subcommand may repeat its own.
    const page = text && text !== help ? parseHelp(text, probe.name, path) : undefined;
    return page && probe.name === "npm" ? withOptionalOperand(page) : page;
  }

  async function completions(path: string[], page: HelpPage): Promise<Partial<HelpPage> | undefined> {
    if (cobra) return path.length ? cobraCompletions(probe, path, page) : cobra;
    if (click && page.subcommands.length) return clickCompletions(probe, path, help);
    return script.get(path.join(" "));
  }

  let method = script.size > 0 ? "completion script" : "help";
  if (click) method = "Click";
  if (cobra) method = "Cobra";
  return {
    method,
    async read(path) {
      const page = (await helpPage(path)) ?? script.get(path.join(" "));
      if (!page) return undefined;
      const completed = extendPage({ ...page, flagsGoFirst }, (await completions(path, page)) ?? {});
      return extendPage(completed, { flags });
    },
  };
}
