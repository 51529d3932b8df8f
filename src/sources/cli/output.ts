import { createHash } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { BehestError, messageOf } from "../../core/errors.ts";
import { readText } from "../../home/files.ts";

const heading = (body: string): string =>
  `# Written by \`behest discover cli\`, which will not replace it once it is edited (${createHash("sha256").update(body).digest("hex").slice(0, 12)}).\n`;

function onFile<T>(file: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new BehestError("invalid_argument", `Cannot write ${file}: ${messageOf(error)}`, {
      suggestion: "Name a file in a folder that you can write to.",
    });
  }
}

/** Refuses a file that holds anything but an earlier discovery, untouched. */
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
