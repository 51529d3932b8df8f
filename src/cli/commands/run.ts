// `behest NAMESPACE ACTION …` and `behest run ID …`: lists a namespace, shows a capability's help, or calls it.

import type { Command } from "commander";
import type { Summary } from "../../catalog/catalog.ts";
import { BehestError, toBehestError } from "../../core/errors.ts";
import { didYouMean } from "../../core/suggest.ts";
import type { Fields, Value } from "../../core/value.ts";
import { type Capability, passthroughId } from "../../plan/capability.ts";
import { action, type Cli, type DefineCommand } from "../action.ts";
import { isFlag, readFlags, withFlagAdvice } from "../capability-flags.ts";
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

async function listUnder(cli: Cli, path: string[], commandNames: string[]): Promise<Summary[]> {
  try {
    return await cli.behest.list(path.join("."));
  } catch (error) {
    throw await explainUnknown(cli, path, commandNames, toBehestError(error));
  }
}

/** Words that name nothing may be a mistyped command, a mistyped id before its arguments, or a request. */
async function explainUnknown({ behest }: Cli, path: string[], commandNames: string[], error: BehestError) {
  const { catalog } = behest.context;
  const [first = ""] = path;
  if (error.type !== "resource_not_found" || (path.length > 1 && catalog.trustAdvice)) return error;
  const namespaces = catalog.namespaces().map(({ name }) => name);
  const nearest = didYouMean(first, [...namespaces, ...commandNames]);
  const noCommand = `There is no command or namespace \`${first}\`.`;
  if (nearest && nearest === didYouMean(first, commandNames)) {
    return new BehestError("invalid_argument", noCommand, { suggestion: nearest });
  }
  if (!catalog.isEnabled(path.join("."))) return error;

  if (namespaces.includes(first.split(".")[0] as string)) {
    const prefixes = path.map((_, at) => path.slice(0, at + 1).join("."));
    const unknown = prefixes.find((prefix) => catalog.summaries(prefix).length === 0);
    return behest.list(unknown).then(() => error, toBehestError);
  }
  const request = path.join(" ");
  const other = request.includes(" ")
    ? `To ask in plain words: \`behest ask ${JSON.stringify(request)}\``
    : "`behest --help` lists the commands.";
  return new BehestError(error.type, noCommand, { suggestion: `${error.suggestion}\n${other}` });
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
    suggestion: `Call one of its capabilities: \`behest list ${namespace}\`. Raw arguments need \`passthrough\` in its manifest.`,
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
  return call(cli, flags, capability.id, args).catch((error) => {
    throw withFlagAdvice(capability, args, error);
  });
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
