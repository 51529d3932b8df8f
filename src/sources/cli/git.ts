import { parseHelp } from "./help/parse.ts";
import { blankPage, type HelpReader, withOptionalOperand } from "./page.ts";
import type { Probe } from "./probe.ts";

/** Every built-in command of git answers `-h` with its usage, and so do these scripts. Others, such as `gui`, would start. */
const SCRIPTS = ["bisect", "mergetool", "request-pull", "submodule"];
const NOT_FOR_USERS = /Internal Helpers|interfaces|External|aliases/;

/** Git lists only its common commands in `--help`, and opens a manual for a subcommand's. */
export async function gitReader(probe: Probe): Promise<HelpReader> {
  const [all, builtins] = await Promise.all([probe.ask(["help", "--all"]), probe.ask(["--list-cmds=builtins"])]);
  const answersDashH = new Set([...builtins.split("\n"), ...SCRIPTS]);
  const subcommands = all
    .split("\n\n")
    .filter((section) => !NOT_FOR_USERS.test(section.split("\n", 1)[0] as string))
    .flatMap((section) => [...section.matchAll(/^ {3}([a-z\d-]+) +(.*)$/gm)])
    .map(([, name = "", description = ""]) => ({ name, description }))
    .filter(({ name }) => !["gitk", "gitweb", "scalar"].includes(name));

  return async (path) => {
    const [name] = path;
    if (!name) return { ...blankPage(), description: "Git version control", subcommands, runnable: false };
    const page = answersDashH.has(name) && path.length === 1 && parseHelp(await probe.ask([name, "-h"]), "git", path);
    return page ? withOptionalOperand(page) : undefined;
  };
}
