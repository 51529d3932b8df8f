import { Argument, Command } from "commander";
import { hasFlag } from "../../plan/usage.ts";
import { action, type Cli, type CommandTable, type DefineCommand } from "../action.ts";
import { print } from "../output.ts";

/** Each script hands behest the words before the cursor, and the one under it. With no answer, it offers files. */
const SCRIPTS: Record<string, string> = {
  bash: `_behest() {
  local IFS=$'\\n'
  COMPREPLY=($(behest completion words -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _behest behest`,
  zsh: `_behest() {
  local -a found
  found=(\${(f)"$(behest completion words -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i }
compdef _behest behest`,
  fish: `function __behest
  set -l current (commandline -ct)
  set -l found (behest completion words -- (commandline -opc)[2..] "$current" 2>/dev/null)
  if set -q found[1]; printf '%s\\n' $found; else; __fish_complete_path "$current"; end
end
complete -c behest -f -a '(__behest)'`,
};

const RECENT = { limit: 20 };
const idsOf = (rows: { id: string }[]) => rows.map(({ id }) => id);
const flagsOf = (command: Command) => command.options.flatMap(({ long, hidden }) => (long && !hidden ? long : []));

/** Global flags can stand anywhere. One that still waits for its value stays. */
function withoutGlobals(words: string[], { options }: Command): string[] {
  const optionAt = (at: number) => options.find(({ long }) => long === words[at]);
  const awaits = (at: number) => at === words.length - 1 && optionAt(at)?.required;
  return words.filter((_, at) => awaits(at) || !(optionAt(at) || optionAt(at - 1)?.required));
}

/** The next words of a capability's path, or its flags, or the choices of the flag before the cursor. */
function underPath({ behest }: Cli, before: string[]): string[] {
  const { catalog } = behest.context;
  const firstFlag = before.findIndex((word) => word.startsWith("-"));
  const path = (firstFlag < 0 ? before : before.slice(0, firstFlag)).join(".");
  const inputs = catalog.get(path)?.inputs ?? {};
  const [, awaited] = Object.entries(inputs).find(([name]) => `--${name}` === before.at(-1)) ?? [];
  if (awaited && awaited.type !== "boolean") return awaited.enum?.map(String) ?? [];
  const children = idsOf(catalog.summaries(path)).map((id) => id.slice(path.length + 1).split(".")[0] as string);
  return [
    ...children,
    ...Object.keys(inputs)
      .filter(hasFlag)
      .map((name) => `--${name}`),
  ];
}

async function candidates(
  cli: Cli,
  all: CommandTable,
  before: string[],
  current: string,
  globals: string[],
): Promise<string[]> {
  const { catalog } = cli.behest.context;
  const namespaces = () => catalog.namespaces().map(({ name }) => name);
  const [first, ...rest] = before;
  if (first === undefined) return current.startsWith("-") ? globals : [...Object.keys(all), ...namespaces()];
  const entry = Object.hasOwn(all, first) && all[first];
  if (!entry) return underPath(cli, before);
  if (first === "run" && rest.length > 0) return underPath(cli, rest);

  let command = new Command(first);
  (await entry[2]())(command, all);
  for (const word of rest) command = command.commands.find((inner) => inner.name() === word) ?? command;
  const awaited = command.options.find(({ long, required }) => required && long === rest.at(-1));
  if (awaited) return awaited.argChoices ?? [];
  if (current.startsWith("-")) return [...flagsOf(command), ...globals];
  if (command.commands.length > 0) return command.commands.map((inner) => inner.name());
  if (first === "list") return namespaces();
  if (["run", "inspect", "repair"].includes(first)) return catalog.ids();
  if (first === "jobs" && command.name() === "approve")
    return idsOf(await cli.behest.jobs.list({ ...RECENT, status: "waiting" }));
  if (first === "jobs" || first === "undo") return ["last", ...idsOf(await cli.behest.jobs.list(RECENT))];
  if (["plan", "plans", "execute"].includes(first)) return ["last", ...idsOf(await cli.behest.plans.list(RECENT))];
  return [];
}

export const completion: DefineCommand = (command, all) => {
  command
    .addArgument(new Argument("<shell>").choices(Object.keys(SCRIPTS)))
    .addHelpText(
      "after",
      '\nIn your shell\'s start-up file:\n  eval "$(behest completion bash)"   # or zsh\n  behest completion fish | source',
    )
    .action((shell: string) => print(SCRIPTS[shell] as string));
  command
    .command("words", { hidden: true })
    .argument("[words...]")
    .action(
      action(async (cli, words: string[]) => {
        const current = words.at(-1) ?? "";
        const program = command.parent as Command;
        const found = await candidates(
          cli,
          all,
          withoutGlobals(words.slice(0, -1), program),
          current,
          flagsOf(program),
        );
        // A shell may expand what it is offered, and imported names can hold anything.
        print([...new Set(found)].filter((word) => word.startsWith(current) && /^[\w.-]+$/.test(word)).join("\n"));
      }),
    );
};
