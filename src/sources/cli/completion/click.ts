import type { HelpPage, Subcommand } from "../page.ts";
import type { Probe } from "../probe.ts";

export const isClick = (help: string): boolean => help.includes("Show this message and exit.");

/** Click prints three lines for each candidate. */
function clickCandidates(reply: string): Subcommand[] {
  const lines = reply.split("\n");
  return lines.flatMap((kind, at) => {
    const [name = "", description = "_"] = lines.slice(at + 1, at + 3);
    return at % 3 === 0 && kind === "plain" ? [{ name, description: description === "_" ? "" : description }] : [];
  });
}

/** Typer prints a zsh command that holds `"name":"description"` for each. */
const typerCandidates = (reply: string): Subcommand[] =>
  [...(reply.startsWith("_arguments") ? reply.matchAll(/"([\w.-]{1,64})":"(.{0,300}?)"(?:\)\)'|$)/gm) : [])].map(
    ([, name = "", description = ""]) => ({ name, description }),
  );

/** The subcommands of a Click or Typer group. It passes `--help`, so a program that ignores the variable does nothing else. */
export async function clickCompletions(probe: Probe, path: string[], help: string): Promise<Partial<HelpPage>> {
  const variable = `_${probe.name.replace(/[-.]/g, "_").toUpperCase()}_COMPLETE`;
  const line = `${[probe.name, ...path].join(" ")} `;
  const isTyper = help.includes("--show-completion");
  const reply = await probe.ask(
    ["--help"],
    isTyper
      ? { [variable]: "complete_zsh", _TYPER_COMPLETE_ARGS: line }
      : { [variable]: "zsh_complete", COMP_WORDS: line, COMP_CWORD: String(path.length + 1) },
  );
  return { subcommands: isTyper ? typerCandidates(reply) : clickCandidates(reply) };
}
