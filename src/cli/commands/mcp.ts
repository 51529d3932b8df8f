import { InvalidArgumentError, Option } from "commander";
import type { LoginOptions } from "../../drivers/mcp/login.ts";
import { findProgram } from "../../home/programs.ts";
import { DURATION } from "../../plan/duration.ts";
import { action, type Cli } from "../action.ts";
import { integer } from "../inputs.ts";
import { showImport } from "../views/sources.ts";
import { oneLine } from "../views/text.ts";
import type { Define } from "./index.ts";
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

const TRUST = "believe the server's own hints, so that the tools it calls read-only run without asking";

export const mcp: Define = (command) => {
  command
    .command("add")
    .description("Add a server's tools as NAME.TOOL")
    .usage("NAME [options] (--url URL | -- COMMAND…)")
    .argument("<name>", "the namespace of its tools")
    .argument("[command...]", "the program that serves over stdio, after --")
    .option("--url <url>", "the address of a remote server")
    .option("--header <name: value>", "a header to send; repeatable", pair(/^([\w-]+)\s*[:=]\s*(.*)$/, "Name: value"))
    .option("--env <name=value>", "a variable for the program; repeatable", pair(/^(\w+)=(.*)$/s, "NAME=value"))
    .addOption(
      new Option("--transport <kind>", "by default http, then sse if that is refused").choices(["http", "sse"]),
    )
    .option("--protocol <revision>", "`auto` for the newest that the server has, or one such as 2026-07-28")
    .option("--timeout <duration>", "the longest that a call may take (default: 10m)", duration)
    .option("--trust", TRUST)
    .action(action(add, showImport));

  command
    .command("import")
    .description("Add the servers in the settings of Claude Desktop, Cursor or VS Code")
    .argument("<file>", "a JSON file with `mcpServers`")
    .option("--trust", TRUST)
    .action(
      action(
        ({ behest }, file: string, { trust }: { trust?: boolean }) => behest.mcp.importFile(file, { trust }),
        showImport,
      ),
    );

  command
    .command("login")
    .description("Sign in to a remote server with OAuth")
    .argument("<name>")
    .option("--no-browser", "only print the address")
    .option("--port <number>", "the loopback port that the browser returns to", integer)
    .option("--scope <scopes>", "what to ask for, in place of what the server suggests")
    .option("--client-id <id>", "a client that you have registered")
    .option("--client-secret <secret>", "that client's secret")
    .action(action(login, showImport));

  command
    .command("logout")
    .description("Forget a remote server's tokens")
    .argument("<name>")
    .action(
      action(
        ({ behest }, name: string) => behest.mcp.logout(name),
        ({ name }) => `Signed out of ${name}.`,
      ),
    );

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
      const opener = findProgram(process.platform === "darwin" ? "open" : "xdg-open", process.env);
      if (!(flags.browser && interactive && opener)) return;
      const { spawn } = await import("node:child_process");
      spawn(opener, [url], { stdio: "ignore", detached: true }).unref();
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
