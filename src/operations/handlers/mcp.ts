import { findSource } from "../../catalog/source-files.ts";
import { BehestError, messageOf } from "../../core/errors.ts";
import { suggest } from "../../core/suggest.ts";
import { type Fields, own } from "../../core/value.ts";
import { loginFile } from "../../drivers/mcp/credentials.ts";
import { LoginNeeded } from "../../drivers/mcp/failure.ts";
import { type LoginOptions, signInWithOAuth } from "../../drivers/mcp/login.ts";
import { storeSecrets } from "../../home/dotenv.ts";
import { expandPath } from "../../home/paths.ts";
import type { McpServer } from "../../plan/capability.ts";
import { Secrets } from "../../secrets/secrets.ts";
import { readServers, toServer } from "../../sources/mcp/client-config.ts";
import { extractServerSecrets, slotSecretReferences } from "../../sources/mcp/extract-secrets.ts";
import { importSource, type McpOptions } from "../../sources/mcp/import.ts";
import { type ImportReport, requireName, toName } from "../../sources/source.ts";
import type { Context } from "../context.ts";
import type { McpInputs } from "../table/mcp.ts";
import * as sources from "./sources.ts";

/** Adds a server, whose text may name `${{ secrets.NAME }}`. One that wants a login is kept for `login`, and throws. */
export async function add(context: Context, { name, server, ...options }: McpInputs["add"]) {
  const wrong = (message: string) =>
    new BehestError("invalid_argument", message, {
      suggestion: "Write `behest mcp add NAME --url URL` or `behest mcp add NAME -- COMMAND…`.",
    });
  requireName(name);
  if (!server.url === !server.command) throw wrong("Give either the server's address or the command that starts it.");
  if (server.url && !/^(https?:\/\/|\$\{\{)/i.test(server.url)) throw wrong("The address must start with http(s)://.");
  if (server.url ? server.env : server.headers) throw wrong("--header is for an address, and --env for a command.");
  // Always the same folder: relative paths keep their meaning, and no cloned repository can stand in for the server.
  const cwd = server.command && expandPath(server.cwd ?? ".", context.cwd);
  return install(context, name, slotSecretReferences({ ...server, cwd }), options);
}

/** Adds every server of an `mcpServers` file. One that fails is skipped. */
export async function importFile(
  context: Context,
  { file: path, ...options }: McpInputs["importFile"],
): Promise<ImportReport> {
  const file = expandPath(path, context.cwd);
  const report: ImportReport = { added: 0, skipped: [] };
  const taken = new Set<string>();
  for (const [label, entry] of Object.entries(readServers(file))) {
    try {
      const name = toName(label);
      if (taken.has(name)) throw new Error(`another server of the file is already called ${name}`);
      taken.add(name);
      const { added, skipped } = await install(context, name, toServer(entry, file, context.home), options);
      report.added += added;
      report.skipped.push(...skipped.map(({ what, reason }) => ({ what: `${label}: ${what}`, reason })));
    } catch (error) {
      const advice = error instanceof BehestError ? ` ${error.suggestion}` : "";
      report.skipped.push({ what: label, reason: messageOf(error) + advice });
    }
  }
  return report;
}

/** Signs in with OAuth, then lists the server's tools. */
export async function login(
  context: Context,
  { name, ...options }: McpInputs["login"] & Partial<Pick<LoginOptions, "onUrl">>,
): Promise<ImportReport> {
  const { onUrl = (url) => context.home.notify(`Sign in at ${url}`) } = options;
  await signInWithOAuth(context.home, addressOf(context, name), { ...options, onUrl });
  if (findSource(context.home, { name, kind: "mcp" })) return sources.refresh(context, { name, kind: "mcp" });
  context.home.notify(`${name} is the project's, so run \`behest trust\` to load its tools.`);
  return { added: 0, skipped: [] };
}

export function logout(context: Context, { name }: McpInputs["logout"]): { name: string } {
  loginFile(context.home, addressOf(context, name)).remove();
  return { name };
}

async function install(
  context: Context,
  name: string,
  given: McpServer,
  options: Omit<McpOptions, "server">,
): Promise<ImportReport> {
  const { home } = context;
  const { server, secrets } = extractServerSecrets(home, name, given);
  const location = server.url ?? [server.command, ...(server.args ?? [])].join(" ");
  const source = { name, kind: "mcp" as const, location, options: { ...options, server: server as Fields } };
  // The credentials are tried from memory, and written down only once the server has answered.
  home.dotenv = { ...home.dotenv, ...secrets };
  const earlier = sources.storedSources(context, "mcp").find((known) => known.name === name);
  const outcome = await importSource(source, home).catch((error) => {
    if (error instanceof LoginNeeded && earlier?.location !== location) return error;
    throw error;
  });
  storeSecrets(home, secrets);
  if (!(outcome instanceof LoginNeeded)) return sources.save(context, { imports: [{ source, imported: outcome }] });
  if (earlier) await sources.remove(context, { name, kind: "mcp" });
  await sources.save(context, { imports: [{ source, imported: { manifests: [], skipped: [] } }] });
  throw outcome;
}

function addressOf(context: Context, name: string): string {
  const servers = sources.storedSources(context, "mcp").filter((source) => /^(https?:|\$\{\{)/i.test(source.location));
  const ofProject = own(context.catalog.project?.readTrust()?.servers, name);
  const address = servers.find((source) => source.name === name)?.location ?? ofProject;
  if (address) return new Secrets(context.home).render(address) as string;
  const names = servers.map((source) => source.name);
  throw new BehestError("resource_not_found", `No MCP server with an address is called ${name}.`, {
    suggestion: `Add it with \`behest mcp add ${name} --url URL\`; ${suggest(name, names)}`,
  });
}
