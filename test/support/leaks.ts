import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";

export const AGENT = { actor: { name: "bot", surface: "library", agent: true } };

export const privateKey = (body) =>
  `-----BEGIN OPENSSH PRIVATE KEY-----\n${body}\nc2Vjb25kIGxpbmUgb2YgYSBtYWRlLXVwIGtleQ==\n-----END OPENSSH PRIVATE KEY-----\n`;

/** The files of a home whose bytes hold a text, the database and its write-ahead log among them. */
export function filesHolding(home, text) {
  const files = readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => join(entry.parentPath, entry.name));
  return paths.filter((path) => readFileSync(path).includes(text)).map((path) => relative(home, path));
}
