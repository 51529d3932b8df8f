import { createHash } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { BehestError, messageOf } from "../../core/errors.ts";
import { readText } from "../../home/files.ts";

/** The file's first line holds a checksum of the rest, by which an edit is noticed. */
function heading(body: string): string {
  const checksum = createHash("sha256").update(body).digest("hex").slice(0, 12);
  return `# Written by \`behest discover cli\`, which will not replace it once it is edited (${checksum}).\n`;
}

function onFile<T>(file: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new BehestError("invalid_argument", `Cannot write ${file}: ${messageOf(error)}`, {
      suggestion: "Name a file in a folder that you can write to.",
    });
  }
}

/** Refuses to replace a file unless it is empty, or discovery wrote it and nobody has edited it since. */
export function requireReplaceable(file: string): void {
  const text = existsSync(file) ? onFile(file, () => readText(file)).replaceAll("\r\n", "\n") : "";
  if (!text.trim() || text.startsWith(heading(text.slice(text.indexOf("\n") + 1)))) return;
  throw new BehestError("invalid_argument", `${file} holds text that discovery did not write.`, {
    suggestion: "Name another file, or replace this one with --force.",
  });
}

export function writeManifest(file: string, yaml: string): void {
  onFile(file, () => {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, heading(yaml) + yaml);
  });
}
