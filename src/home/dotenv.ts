import { existsSync } from "node:fs";
import { BehestError } from "../core/errors.ts";
import { parseDotenv } from "./dotenv-syntax.ts";
import { readUtf8, writePrivate } from "./files.ts";
import type { Home } from "./home.ts";

/** Appends to the home's `.env`, whose other lines stay as the user wrote them. */
export function storeSecrets(home: Home, secrets: Record<string, string>): void {
  if (Object.keys(secrets).length === 0) return;
  home.dotenv = { ...home.dotenv, ...secrets };
  const file = home.file(".env");
  const saved = existsSync(file) ? readUtf8(file) : undefined;
  const text = saved?.text ?? "";
  const stored = parseDotenv(text, file);
  const changed = Object.entries(secrets).filter(([name, value]) => stored[name] !== value);
  if (changed.length === 0) return;

  const mark = saved?.encoding.hasMark ? "\ufeff" : "";
  const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
  const separator = text === "" || text.endsWith("\n") ? "" : lineEnd;
  const lines = changed.map(([name, value]) => toLine(name, value) + lineEnd);
  writePrivate(file, mark + text + separator + lines.join(""));
}

function readsBackAs(line: string, name: string, value: string): boolean {
  try {
    return parseDotenv(line, ".env")[name] === value;
  } catch {
    return false;
  }
}

/** Uses the first kind of quote that gives the value back whole. */
function toLine(name: string, value: string): string {
  const spellings = [`'${value}'`, `\`${value}\``, `"${value.replaceAll('"', '\\"')}"`, value];
  const line = spellings.map((spelling) => `${name}=${spelling}`).find((line) => readsBackAs(line, name, value));
  if (line) return line;
  throw new BehestError("invalid_argument", `The value for ${name} mixes quotes in a way that .env cannot hold.`, {
    suggestion: `Export it as ${name}, and give \${{ secrets.${name} }} in its place.`,
  });
}
