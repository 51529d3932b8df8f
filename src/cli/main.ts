// The command line. It is only transport and views, over operations/. Start here, and go on to commands/index.ts.
// operation-command.ts makes the plain commands, output.ts prints results, and views/ shows them to people.

import { Command, CommanderError, Option } from "commander";
import { description, version } from "../../package.json" with { type: "json" };
import { BehestError } from "../core/errors.ts";
import { COMMANDS } from "./commands/index.ts";
import { present } from "./output.ts";
import { watchStandardStreams } from "./standard-output.ts";

const EXAMPLES = `
Examples:
  behest ask "show the last 10 commits"     plan it, review it, run it
  behest git log --limit 5                  call one capability; \`behest git\` lists the rest
  behest execute last --preview             see what the plan would really change
  behest undo                               take the last change back`;

function createProgram(): Command {
  return new Command("behest")
    .description(description)
    .usage("<command> [options]\n       behest <namespace> <action> [--name value]")
    .option("--json", "print the JSON envelope (the default when piped)")
    .option("--compact", "print the envelope on one line")
    .option("--human", "print for people (the default at a terminal)")
    .option("--format <format>", "table, json, jsonl, yaml, csv, md, or mermaid for a plan")
    .option("--select <expression>", "shape the result, as in 'data.map(row => row.id)'")
    .option("--cwd <folder>", "work in this folder")
    .addOption(new Option("--help-json", "describe every command as JSON"))
    .configureOutput({ outputError: () => {} })
    .exitOverride();
}

function declare(program: Command, name: string): Command {
  const [group, summary] = COMMANDS[name] ?? [];
  return program
    .command(name)
    .helpGroup(`${group}:`)
    .description(summary ?? "");
}

async function define(program: Command, name: string): Promise<void> {
  (await COMMANDS[name]?.[2]())?.(declare(program, name), COMMANDS);
}

async function dispatch(program: Command, argv: string[]): Promise<void> {
  const probe = createProgram();
  const [first, second] = probe.parseOptions(argv).operands;
  if (probe.opts().helpJson) {
    for (const name of Object.keys(COMMANDS)) await define(program, name);
    return (await import("./help-json.ts")).printHelpJson(program);
  }
  // `behest help git` is `behest git --help`.
  if (first === "help" && second !== undefined && second !== "help" && !Object.hasOwn(COMMANDS, second)) {
    return dispatch(program, [...argv.toSpliced(argv.indexOf("help"), 1), "--help"]);
  }
  if (first === undefined || first === "help") {
    program.version(version, "-V, --version", "print the version").addHelpText("after", EXAMPLES);
    program.commandsGroup("Set up:").helpCommand("help [command]", "Show a command's flags");
    for (const name of Object.keys(COMMANDS)) await (name === second ? define(program, name) : declare(program, name));
    return void (await program.parseAsync(argv.length > 0 ? argv : ["--help"], { from: "user" }));
  }
  // Any other first word is a namespace.
  const known = Object.hasOwn(COMMANDS, first);
  await define(program, known ? first : "run");
  await program.parseAsync(known ? argv : ["run", ...argv], { from: "user" });
}

async function main(argv: string[]): Promise<void> {
  watchStandardStreams();
  const program = createProgram();
  try {
    await dispatch(program, argv);
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return;
    const [only, ...others] = program.commands;
    const command = only && others.length === 0 ? only : program;
    // A wrong value is the fault of the subcommand that takes it.
    const isWrongValue = error instanceof CommanderError && error.code === "commander.invalidArgument";
    const atFault = (isWrongValue && subcommandOf(command)) || command;
    await present(atFault, undefined, () => Promise.reject(usageError(error, command)));
  }
}

const subcommandOf = ({ commands, args }: Command) => commands.find((candidate) => candidate.name() === args[0]);

/** What most often lies behind a mistake that commander reports. */
function likelyRemedy({ code, message }: CommanderError, { options }: Command): string | undefined {
  if (code === "commander.excessArguments") return "Put quotes around a value that has spaces.";
  if (code === "commander.missingArgument" && /'(job|plan)'/.test(message))
    return "Give its id, or `last` for the latest.";
  const takesInputs = code === "commander.unknownOption" && options.some(({ long }) => long === "--input");
  return takesInputs ? "A plan's input is given as --input NAME=VALUE." : undefined;
}

function usageError(error: unknown, command: Command): unknown {
  if (!(error instanceof CommanderError)) return error;
  const [message = "", nearest] = error.message.replace(/^error: /, "").split("\n");
  const path = command.parent ? [command, subcommandOf(command)].flatMap((part) => part?.name() ?? []) : [];
  const help = `See \`${["behest", ...path, "--help"].join(" ")}\`.`;
  const remedy = likelyRemedy(error, subcommandOf(command) ?? command);
  return new BehestError("invalid_argument", error.code === "commander.help" ? "A subcommand is missing." : message, {
    suggestion: nearest?.replace(/^\(|\)$/g, "") ?? (remedy ? `${remedy} ${help}` : help),
  });
}

void main(process.argv.slice(2));
