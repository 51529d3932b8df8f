import { type Command, InvalidArgumentError, Option } from "commander";
import { DURATION } from "../../core/duration.ts";
import type { LoginOptions } from "../../drivers/mcp/login.ts";
import { OPERATIONS } from "../../operations/index.ts";
import { serverFields } from "../../operations/table/mcp.ts";
import { openInBrowser } from "../../platform/desktop.ts";
import { action, type Cli, type DefineCommand } from "../action.ts";
import { declareInputs, plainCommand, toOption } from "../operation-command.ts";
import { showImport } from "../views/sources.ts";
import { oneLine } from "../views/text.ts";
import { manageSources } from "./sources.ts";

type Pairs = Record<string, string>;

interface AddFlags {
  url?: string;
  header?: Pairs;
  env?: Pairs;
  transport?: "http" | "sse";
  protocol?: string;
  trust?: boolean;
  timeout?: string;
}

const { mcp: operations } = OPERATIONS;

/** The server is given as flags, or as a command after `--`. */
function defineAdd(command: Command): void {
  declareInputs(command, operations.add, {
    timeout: (description) => new Option("--timeout <duration>", description).argParser(duration),
  });
  command
    .usage("NAME [options] (--url URL | -- COMMAND…)")
    .argument("[command...]", "the program that serves over stdio, after --")
    .addOption(toOption(serverFields.url))
    .option("--header <name: value>", "a header to send; repeatable", pair(/^([\w-]+)\s*[:=]\s*(.*)$/, "Name: value"))
    .option("--env <name=value>", "a variable for the program; repeatable", pair(/^(\w+)=(.*)$/s, "NAME=value"))
    .addOption(toOption(serverFields.transport))
    .addOption(toOption(serverFields.protocol))
    .action(action(add, showImport));
}

export const mcp: DefineCommand = (command) => {
  defineAdd(command.command("add").description(operations.add.summary));
  plainCommand(command.command("import"), operations.importFile, { view: showImport });
  const loginCommand = command.command("login").description(operations.login.summary);
  declareInputs(loginCommand, operations.login);
  loginCommand.option("--no-browser", "only print the address").action(action(login, showImport));
  plainCommand(command.command("logout"), operations.logout, { view: ({ name }) => `Signed out of ${name}.` });
  command
    .command("serve")
    .description("Be an MCP server over stdio")
    .option("--profile <name>", "offer that set of capabilities as tools, in place of search, run and the rest")
    // Only the protocol may go to stdout, and this sends an error to stderr.
    .hook("preAction", (serve) => void serve.setOptionValue("human", true))
    .action(
      action(async ({ behest }, { profile }: { profile?: string }) =>
        (await import("../../server/mcp/stdio.ts")).serveOverStdio(behest, profile),
      ),
    );

  manageSources(command, "mcp");
};

function add({ behest }: Cli, name: string, [program, ...args]: string[], flags: AddFlags) {
  const { url, header: headers, env, transport, protocol, trust, timeout } = flags;
  const server = { ...(program && { command: program, args }), env, url, headers, transport, protocol };
  return behest.mcp.add(name, server, { trust, timeout });
}

function login({ behest, interactive }: Cli, name: string, flags: Omit<LoginOptions, "onUrl"> & { browser: boolean }) {
  return behest.mcp.login(name, {
    ...flags,
    async onUrl(url) {
      process.stderr.write(`Sign in at this address:\n${oneLine(url)}\n`);
      if (flags.browser && interactive) await openInBrowser(url);
    },
  });
}

const pair =
  (pattern: RegExp, form: string) =>
  (text: string, earlier?: Pairs): Pairs => {
    const [, name, value = ""] = pattern.exec(text) ?? [];
    if (!name) throw new InvalidArgumentError(`Write it as "${form}".`);
    return { ...earlier, [name]: value };
  };

function duration(text: string): string {
  if (!DURATION.test(text)) throw new InvalidArgumentError("Write a time such as 30s or 5m.");
  return text;
}
