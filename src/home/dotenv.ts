import { existsSync } from "node:fs";
import { parseEnv } from "node:util";
import { BehestError } from "../core/errors.ts";
import { readText, writePrivate } from "./files.ts";
import type { Env, Home } from "./home.ts";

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
