// `behest NAMESPACE ACTION …` and `behest run ID …`: lists a namespace, shows a capability's help, or calls it.

import type { Command } from "commander";
import type { Summary } from "../../catalog/catalog.ts";
import { BehestError } from "../../core/errors.ts";
import { didYouMean } from "../../core/suggest.ts";
import type { Fields, Value } from "../../core/value.ts";
import { type Capability, passthroughId } from "../../plan/capability.ts";
import { action, type Cli, type DefineCommand } from "../action.ts";
import { isFlag, readFlags } from "../capability-flags.ts";
import { runWithApproval } from "../confirm.ts";
import { inputOption } from "../inputs.ts";
import { print } from "../output.ts";
import { refuseFlagClash } from "../own-flags.ts";
import { summariesView } from "./catalog.ts";

interface Flags {
  input?: string[];
  yes?: boolean;
  preview?: boolean;
  events?: boolean;
  help?: boolean;
  json?: boolean;
  select?: string;
  format?: string;
}

/** Commander drops a `--` that follows plain words, and here it marks where the raw arguments start. */
function wordsOf(command: Command): { words: string[]; raw?: string[] } {
  const at = process.argv.indexOf("--", 2);
  if (at < 0) return { words: command.args };
  const raw = process.argv.slice(at + 1);
  return { words: command.args.slice(0, command.args.length - raw.length).filter((word) => word !== "--"), raw };
}

/** `-y` and `-h` are read here, because commander would take a value such as `-yada` for `-y -ada` and approve the call. */
function readCommandLine(command: Command): { flags: Flags; words: string[]; raw?: string[] } {
  const { words, raw } = wordsOf(command);
  const flags = command.optsWithGlobals<Flags>();
  return {
    flags: { ...flags, yes: flags.yes || words.includes("-y"), help: flags.help || words.includes("-h") },
    words: words.filter((word) => word !== "-y" && word !== "-h"),
    raw,
  };
}

/** The capability that the longest run of leading words names, and how many words that is. */
function findTarget({ behest }: Cli, path: string[]): { capability: Capability; length: number } | undefined {
  const { catalog } = behest.context;
  for (let length = path.length; length > 0; length--) {
    const id = path.slice(0, length).join(".");
    const capability = catalog.get(id);
    // With capabilities under it, a further word is more likely a mistyped id than a value.
    if (capability && (length === path.length || catalog.summaries(id).length === 0)) return { capability, length };
  }
  return undefined;
}

async function listUnder({ behest }: Cli, path: string[], commandNames: string[]): Promise<Summary[]> {
  try {
    return await behest.list(path.join("."));
  } catch (error) {
    const [first = ""] = path;
    const namespaces = (await behest.catalog.namespaces()).map(({ name }) => name);
    const nearest = didYouMean(first, [...namespaces, ...commandNames]);
    const mayBeUntrusted = path.length > 1 && behest.context.catalog.trustAdvice;
    if (mayBeUntrusted || !nearest || nearest !== didYouMean(first, commandNames)) throw error;
    throw new BehestError("invalid_argument", `There is no command or namespace \`${first}\`.`, {
      suggestion: nearest,
    });
  }
}

async function call(
  cli: Cli,
  { yes, preview, events, select, format }: Flags,
  id: string,
  args: Fields,
): Promise<Value | undefined> {
  const { job } = await runWithApproval(cli, { events, quiet: !cli.human }, (chosen) =>
    cli.behest.run(id, args, { yes, preview, ...chosen }),
  );
  if (!cli.human || select || format) return job.output;
  print(await (await import("../views/result.ts")).showResult({ job }, cli));
  return undefined;
}

function passThrough(cli: Cli, flags: Flags, namespace: string, args: string[]): Promise<Value | undefined> {
  const id = passthroughId(namespace);
  if (cli.behest.context.catalog.get(id)) return call(cli, flags, id, { args });
  throw new BehestError("invalid_argument", `\`${namespace}\` does not take raw arguments.`, {
    suggestion: "Its manifest would have to opt in, with `passthrough`.",
  });
}

async function route(cli: Cli, command: Command, commandNames: string[]): Promise<unknown> {
  const { flags, words, raw } = readCommandLine(command);
  const firstFlag = words.findIndex(isFlag);
  const path = firstFlag < 0 ? words : words.slice(0, firstFlag);
  if (path.length === 0) {
    if (flags.help) return print(command.helpInformation().trimEnd());
    throw new BehestError("invalid_argument", "Which capability?", {
      suggestion: "Name one, as in `behest run git.log`.",
    });
  }

  const target = findTarget(cli, path);
  if (!target && raw && words.length === 1) return passThrough(cli, flags, path.join("."), raw);
  if (!target) {
    const summaries = await listUnder(cli, path, commandNames);
    return cli.human || (flags.help && !flags.json) ? print(await summariesView(summaries)) : summaries;
  }

  const { capability, length } = target;
  if (flags.help) {
    const inspection = await cli.behest.inspect(capability.id);
    return flags.json ? inspection : print((await import("../views/capability.ts")).showCapability(inspection));
  }
  refuseFlagClash(capability, path[0] as string, process.argv.slice(2), flags.input ?? []);
  const args = readFlags(capability, [...words.slice(length), ...(raw ? ["--", ...raw] : [])], flags.input);
  return call(cli, flags, capability.id, args);
}

export const run: DefineCommand = (command, all) =>
  command
    .usage("<id> [--name value]")
    .argument("[words...]", "the capability's id, then its own flags")
    .addOption(inputOption)
    .option("--yes", "approve it without a prompt (or -y)")
    .option("--preview", "show what it would change, and leave the job waiting")
    .option("--events", "stream the job's events as JSON lines")
    .helpOption(false)
    .option("--help", "show the capability's flags (or -h)")
    .allowUnknownOption()
    .action(action((cli) => route(cli, command, Object.keys(all))));
