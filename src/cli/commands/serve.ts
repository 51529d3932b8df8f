import { existsSync } from "node:fs";
import { type Command, InvalidArgumentError, Option } from "commander";
import { BehestError, describeFault } from "../../core/errors.ts";
import { readText } from "../../home/files.ts";
import { openInBrowser } from "../../platform/desktop.ts";
import { tokenFile } from "../../server/auth.ts";
import { logFile, serveHere, serversOn, signalReload, startDaemon, stopServers } from "../../server/daemon.ts";
import { DEFAULT_PORT, type RunningServer } from "../../server/running-servers.ts";
import type { ServeOptions } from "../../server/server.ts";
import { installService, uninstallService } from "../../server/service.ts";
import { TUNNEL_NAMES } from "../../server/tunnel-programs.ts";
import { action, type Cli, type DefineCommand } from "../action.ts";
import { integer } from "../inputs.ts";
import { present } from "../output.ts";
import { color, oneLine, safeText } from "../views/text.ts";

interface Flags extends ServeOptions {
  daemon?: boolean;
  open?: boolean;
}

type Status = Awaited<ReturnType<typeof statusOf>>;

function port(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Expected a port, 0 to 65535.");
  return Number(text);
}

/** The link's code is in the fragment, which no server, proxy or log sees. */
async function statusOf({ behest }: Cli, presence: RunningServer, { open }: Flags) {
  const { home } = behest.context;
  const sign_in = `${presence.url}/dashboard/#/signin/${await behest.tokens.invite()}`;
  if (open && !(await openInBrowser(sign_in)))
    home.notify("There is no browser to start here, so open the link yourself.");
  return {
    running: true,
    ...presence,
    sign_in,
    token_file: home.variable("BEHEST_TOKEN") ? undefined : tokenFile(home),
  };
}

const showStatus = ({ url, pid, cwd, sign_in, token_file }: Status): string =>
  [
    `behest is serving ${oneLine(cwd)} ${color.dim(`(process ${pid})`)}`,
    `  Dashboard  ${oneLine(sign_in)} ${color.dim("(signs in once, within 10 minutes)")}`,
    `  API        ${oneLine(url)}/api`,
    `  MCP        ${oneLine(url)}/mcp`,
    `  Token      ${oneLine(token_file ?? "BEHEST_TOKEN")}`,
  ].join("\n");

async function start(cli: Cli, flags: Flags, command: Command): Promise<Status | undefined> {
  const mayReuse = flags.open && flags.port !== 0 && !flags.tunnel;
  const [known] = mayReuse ? serversOn(cli.behest.context.home, flags.port) : [];
  if (known) return statusOf(cli, known, flags);
  if (flags.daemon) return statusOf(cli, await startDaemon(cli.behest, flags), flags);
  await serveHere(cli.behest, flags, (presence) => present(command, showStatus, () => statusOf(cli, presence, flags)));
}

/** The servers that a subcommand means: the one on `--port`, or else all of this home's. */
const meant = ({ behest }: Cli, command: Command) => serversOn(behest.context.home, command.optsWithGlobals().port);

async function status(cli: Cli, _: object, command: Command) {
  const [first, ...others] = meant(cli, command);
  return first ? { ...(await statusOf(cli, first, command.optsWithGlobals())), others } : { running: false as const };
}

async function stop(cli: Cli, _: object, command: Command) {
  const stopped = meant(cli, command);
  await stopServers(cli.behest.context.home, stopped);
  return { stopped };
}

/** Every request sees the files as they are, so this mostly serves to say whether they are sound. */
async function reload(cli: Cli, _: object, command: Command) {
  const reloaded = meant(cli, command);
  if (reloaded.length === 0)
    throw new BehestError("resource_not_found", "No server is running.", {
      suggestion: "Start one with `behest serve -d`.",
    });
  await cli.behest.settings.show();
  signalReload(reloaded);
  return { reloaded, faults: cli.behest.context.catalog.faults().map(describeFault) };
}

async function logs({ behest }: Cli, { lines }: { lines: number }): Promise<string[]> {
  const file = logFile(behest.context.home);
  return existsSync(file) ? readText(file).trimEnd().split("\n").slice(-lines) : [];
}

const install = async ({ behest }: Cli, _: object, command: Command) =>
  installService(behest.context, command.optsWithGlobals());

function showInstalled({ manager, file, start }: ReturnType<typeof installService>, { behest }: Cli): string {
  const { home } = behest.context;
  const commands = serversOn(home).length > 0 ? `behest serve stop && ${start}` : start;
  return [
    `Wrote ${oneLine(file)}. The server will start at each login.`,
    `To start it now: ${oneLine(commands)}`,
    ...(manager === "systemd" ? ["To have it run while you are logged out: loginctl enable-linger"] : []),
    color.dim(`It does not get this shell's variables, so keep its secrets in ${oneLine(home.file(".env"))}.`),
  ].join("\n");
}

const showUninstalled = ({ removed, file, stop }: ReturnType<typeof uninstallService>): string =>
  removed ? `Removed ${oneLine(file)}.\nIf it is running, stop it: ${stop}` : "No service is installed.";

const addresses = (servers: RunningServer[]) => oneLine(servers.map(({ url }) => url).join(", "));
const NONE = "No server is running.";

export const serve: DefineCommand = (command) => {
  command
    .option("--port <number>", `0 takes any free one (default: ${DEFAULT_PORT})`, port)
    .option("--host <address>", "the interface to listen on (default: 127.0.0.1)")
    .option("--public-url <url>", "the address of a tunnel or proxy in front of it")
    .addOption(
      new Option("--tunnel [program]", "start a tunnel, and serve at its public address").choices(TUNNEL_NAMES),
    )
    .option("-d, --daemon", "run in the background")
    .option("--open", "open the dashboard, signed in")
    .action(action(start, showStatus));

  command
    .command("status")
    .description("Say whether it runs, with a new link that signs a browser in")
    .action(
      action(status, (found) =>
        "url" in found
          ? showStatus(found) + (found.others.length > 0 ? `\nAlso running: ${addresses(found.others)}` : "")
          : NONE,
      ),
    );
  command
    .command("stop")
    .description("Cancel its jobs and stop it")
    .action(action(stop, ({ stopped }) => (stopped.length > 0 ? `Stopped ${addresses(stopped)}.` : NONE)));
  command
    .command("reload")
    .description("Check the settings and manifests, and load them now")
    .action(action(reload, ({ reloaded }) => `Reloaded ${addresses(reloaded)}.`));
  command
    .command("install")
    .description("Write a user service (systemd or launchd) that serves this folder, also after a reboot")
    .action(action(install, showInstalled));
  command
    .command("uninstall")
    .description("Remove that service")
    .action(action(async ({ behest }) => uninstallService(behest.context.home), showUninstalled));
  command
    .command("logs")
    .description("Show the end of the background server's log")
    .option("-n, --lines <count>", "how many lines", integer, 50)
    .action(action(logs, (lines) => safeText(lines.join("\n"))));
};
