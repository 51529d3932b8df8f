// Reads the MCP servers that another client, such as Claude Desktop or VS Code, has in its settings.

import { homedir } from "node:os";
import { basename, dirname, sep } from "node:path";
import stripJsonComments from "strip-json-comments";
import { z } from "zod";
import { BehestError, messageOf } from "../../core/errors.ts";
import { type Fields, isFields, mapValues, own, toJson, type Value } from "../../core/value.ts";
import { readUtf8 } from "../../home/files.ts";
import type { Home } from "../../home/home.ts";
import { expandPath } from "../../home/paths.ts";
import type { McpServer } from "../../plan/capability.ts";
import { namesCredential } from "../../secrets/credentials.ts";
import { secretSlot } from "../../secrets/extract.ts";

/** VS Code's variables for the slash between folders. */
const PATH_SEPARATOR = /\$\{(\/|pathSeparator)\}/g;

const text = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const withoutNulls = (values: Record<string, string | null>): Record<string, string> =>
  Object.fromEntries(Object.entries(values).flatMap(([name, value]) => (value === null ? [] : [[name, value]])));
const entryShape = z.object({
  command: z.string().optional(),
  args: z.array(text).optional(),
  // VS Code writes null for a variable that it does not set.
  env: z.record(z.string(), text.nullable()).transform(withoutNulls).optional(),
  cwd: z.string().optional(),
  url: z.string().optional(),
  serverUrl: z.string().optional(),
  httpUrl: z.string().optional(),
  headers: z.record(z.string(), text).optional(),
  type: z.string().optional(),
  disabled: z.boolean().optional(),
  envFile: z.undefined("behest reads no envFile; put its variables in `env`").optional(),
});

interface ClientSettings {
  mcpServers?: Value;
  servers?: Value;
  mcp?: { servers?: Value };
  projects?: Value;
}

/** The servers in the settings of Claude Desktop, Claude Code, Cursor or VS Code, by name. */
export function readServers(file: string): Fields {
  const refuse = (reason: string) =>
    new BehestError("invalid_argument", `Cannot import ${file}: ${reason}`, {
      suggestion: 'Give a JSON file such as { "mcpServers": { "NAME": { "command": "…", "args": [] } } }.',
    });
  let settings: ClientSettings | null;
  try {
    settings = JSON.parse(stripJsonComments(readUtf8(file).text, { trailingCommas: true }));
  } catch (error) {
    throw refuse(messageOf(error));
  }
  const lists = [settings?.mcpServers, settings?.servers, settings?.mcp?.servers].filter(isFields);
  const inProjects = projectServers(settings?.projects);
  if (lists.length === 0 && inProjects.length === 0) throw refuse("it has no `mcpServers`.");

  const servers = new Map<string, Value>();
  for (const [name, entry] of [...lists.flatMap((list) => Object.entries(list)), ...inProjects]) {
    let free = name;
    // Two projects may each have a server of one name.
    for (let count = 2; servers.has(free) && toJson(servers.get(free)) !== toJson(entry); count++) {
      free = `${name}-${count}`;
    }
    servers.set(free, entry);
  }
  return Object.fromEntries(servers);
}

/** Claude Code keeps a project's own servers under `projects[PATH]`, and starts them in that folder. */
function projectServers(projects: Value | undefined): [name: string, entry: Value][] {
  return Object.entries(isFields(projects) ? projects : {}).flatMap(([folder, project]) => {
    const servers = isFields(project) && isFields(project.mcpServers) ? project.mcpServers : {};
    return Object.entries(servers).map(([name, entry]): [string, Value] => [
      name,
      isFields(entry) && entry.command ? { cwd: folder, ...entry } : entry,
    ]);
  });
}

/** One entry of such a file. Throws with the reason if it cannot be used. */
export function toServer(value: Value, file: string, home: Home): McpServer {
  const { data: entry, error } = entryShape.safeParse(value);
  if (!entry) throw new Error(z.prettifyError(error));
  if (toJson(entry).includes("\\u0000")) throw new Error("it holds a NUL character");
  if (entry.disabled) throw new Error("it is disabled in the file");
  const folder = /^\.(cursor|vscode)$/.test(basename(dirname(file))) ? dirname(dirname(file)) : dirname(file);
  const known = { workspaceFolder: folder, workspaceFolderBasename: basename(folder), userHome: homedir() };

  /** The clients' `${NAME}`, `${env:NAME}`, `${input:name}` and `${NAME:-default}`. */
  const expand = (template: string, leave?: Record<string, string>): string =>
    template
      .replace(PATH_SEPARATOR, sep)
      .replace(/\$\{(?:(env|input):)?([A-Za-z_][\w-]*)(?::-([^}]*))?\}/g, (whole, kind, name, fallback) => {
        // A bridge such as mcp-remote fills these in itself, from the entry's own `env`.
        if (!kind && own(leave, name) !== undefined) return whole;
        const variable = kind === "input" ? name.toUpperCase().replaceAll("-", "_") : name;
        if (home.ownKeys.includes(variable)) throw new Error(`it asks for ${variable}, which is behest's own key`);
        const set = home.variable(variable);
        const isSecret = kind === "input" || namesCredential(variable) || own(home.dotenv, variable) !== undefined;
        if (isSecret && (set !== undefined || fallback === undefined)) return secretSlot(variable);
        return own(known, variable) ?? set ?? fallback ?? (kind ? secretSlot(variable) : whole);
      });
  const expandAll = (values?: Record<string, string>) => values && mapValues(values, (item) => expand(item));

  const url = entry.url ?? entry.serverUrl ?? entry.httpUrl;
  if (url) {
    return { url: expand(url), headers: expandAll(entry.headers), ...(entry.type === "sse" && { transport: "sse" }) };
  }
  if (!entry.command) throw new Error("it has neither `command` nor `url`");
  return {
    command: expand(entry.command),
    args: entry.args?.map((argument) => expand(argument, entry.env)),
    env: expandAll(entry.env),
    cwd: expandPath(expand(entry.cwd ?? "."), folder),
  };
}
