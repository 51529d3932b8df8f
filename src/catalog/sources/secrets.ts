import { existsSync } from "node:fs";
import { parseEnv } from "node:util";
import { BehestError } from "../../errors.ts";
import { escapeTemplate } from "../../expression/template.ts";
import { mapValues } from "../../expression/value.ts";
import { readText, writePrivate } from "../../home/files.ts";
import type { Env, Home } from "../../home/home.ts";
import type { McpServer } from "../../plan/capability.ts";

const SECRET_NAME =
  /key|token|secret|passw|passphrase|auth(?!or(?!iz))|credential|cookie|signature|(^|[_-])(pat|pass|pwd|dsn)$/i;
const PLAIN_VALUE = /^(true|false|\d{0,3})$/i;
const PLACE_NAME = /(file|path|dir|folder|root|credentials)$/i;
const PATH = /^(~|\.{0,2})\//;
const HOLDS_A_SECRET = /(authorization|key|token|secret|password)["']?\s*[:=]/i;
const RANDOM_VALUE = /^(?=.*\d)(?=.*[a-z])[\w+/=.-]{20,}$/i;
const ADDRESS = /^[a-z][\w+.:-]*:\/\//i;

export const isSecretName = (name: string): boolean => SECRET_NAME.test(name);

/** Marks the place of a secret in a text until that is escaped. No argument, variable or header can hold a NUL. */
export const secretMark = (name: string): string => `\0${name}\0`;

/** What a user types may name a secret that they keep themselves. An imported file may not. */
export const markReferences = (server: McpServer): McpServer =>
  JSON.parse(JSON.stringify(server), (_, value) =>
    typeof value === "string" ? value.replace(/\$\{\{\s*secrets\.(\w+)\s*\}\}/g, secretMark("$1")) : value,
  );

export const toTemplate = (text: string): string =>
  text
    .split("\0")
    .map((part, index) => (index % 2 ? `\${{ secrets.${part} }}` : escapeTemplate(part)))
    .join("");

/**
 * Takes credentials out of texts, and marks their places. Plain settings stay, because a secret is masked wherever it
 * shows: `LOG_LEVEL=info` would blank that word in every result.
 */
export class Lifter {
  readonly secrets: Record<string, string> = {};

  constructor(
    private readonly home: Home,
    private readonly prefix: string,
  ) {}

  lift(label: string, value: string): string {
    if (value.includes("\0")) return value;
    const stem = `${this.prefix}_${label}`.toUpperCase().replace(/[^A-Z0-9]+/g, "_");
    // A name in use may be another source's, so it is never given a new value.
    let free = stem;
    for (let count = 2; (this.secrets[free] ?? this.home.variable(free) ?? value) !== value; count++)
      free = `${stem}_${count}`;
    this.secrets[free] = value;
    return secretMark(free);
  }

  inAddress(address: string): string {
    return address
      .replace(/(?<=:\/\/[^/:@]*:)[^/]+(?=@)/, (password) => this.lift("password", password))
      .replace(/(?<=[?&;]([\w-]+)=)[^&;#]+/g, (value, label) => this.named(label, value))
      .replace(/(?<=\/)(?=[\w=-]*\d)[\w=-]{32,}(?=[/?]|$)/g, (key) => this.lift("path", key));
  }

  named(label: string, value: string): string {
    if (ADDRESS.test(value)) return /dsn|webhook/i.test(label) ? this.lift(label, value) : this.inAddress(value);
    if (PLAIN_VALUE.test(value)) return value;
    if (PATH.test(value) && (PLACE_NAME.test(label) || !isSecretName(label))) return value;
    // Only the token is the secret, so that it is also masked where it shows without its scheme.
    const [, scheme = "", rest = value] = /^((?:Bearer|Basic|Token) +)(.+)$/i.exec(value) ?? [];
    const secret = scheme || isSecretName(label) || RANDOM_VALUE.test(rest) || HOLDS_A_SECRET.test(rest);
    return secret ? scheme + this.lift(label, rest) : value;
  }
}

/** A server's definition with `${{ secrets.NAME }}` in place of its credentials. */
export function liftSecrets(home: Home, name: string, given: McpServer) {
  const lifter = new Lifter(home, `MCP_${name}`);
  const argument = (text: string, index: number, all: string[]): string => {
    if (ADDRESS.test(text)) return lifter.inAddress(text);
    const [, prefix, label, value] = /^(-{0,2}([\w-]+)(?:=|: *))(.+)$/s.exec(text) ?? [];
    if (label && value && (isSecretName(label) || ADDRESS.test(value))) return prefix + lifter.named(label, value);
    if (text.startsWith("{") && HOLDS_A_SECRET.test(text)) return lifter.lift("settings", text);
    const flag = /^--([\w-]+)$/.exec(all[index - 1] ?? "")?.[1];
    // A switch such as `--no-auth` takes no value, so only a flag that ends in a secret's name counts.
    return flag && /(key|token|secret|password)$/i.test(flag) && !text.startsWith("-")
      ? lifter.named(flag, text)
      : text;
  };
  const fields = (values: Record<string, string>) =>
    mapValues(values, (text, key) => toTemplate(lifter.named(key, text)));

  const { command, args, env, cwd, url, headers, ...rest } = given;
  const server: McpServer = {
    ...(command && { command: toTemplate(command) }),
    ...(args && { args: args.map(argument).map(toTemplate) }),
    ...(env && { env: fields(env) }),
    ...(cwd && { cwd: toTemplate(cwd) }),
    ...(url && { url: toTemplate(lifter.inAddress(url)) }),
    ...(headers && { headers: fields(headers) }),
    ...rest,
  };
  return { server, secrets: lifter.secrets };
}

/** Appends to the home's `.env`, whose other lines stay as the user wrote them. */
export function storeSecrets(home: Home, secrets: Record<string, string>): void {
  if (Object.keys(secrets).length === 0) return;
  home.dotenv = { ...home.dotenv, ...secrets };
  const file = home.file(".env");
  const text = existsSync(file) ? readText(file) : "";
  const stored = parseEnv(text) as Env;
  const lines = Object.entries(secrets)
    .filter(([name, value]) => stored[name] !== value)
    .map(([name, value]) => toLine(name, value));
  if (lines.length > 0) writePrivate(file, `${text.replace(/(?<=[^\n])$/, "\n")}${lines.join("")}`);
}

/** The format has no escapes, so the quote is one that gives the value back whole. */
function toLine(name: string, value: string): string {
  const line = ["'", "`", '"', ""]
    .map((quote) => `${name}=${quote}${value}${quote}\n`)
    .find((candidate) => (parseEnv(candidate) as Env)[name] === value);
  if (line) return line;
  throw new BehestError("invalid_argument", `The value for ${name} mixes quotes in a way that .env cannot hold.`, {
    suggestion: `Export it as ${name}, and give \${{ secrets.${name} }} in its place.`,
  });
}
