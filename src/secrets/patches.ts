import type { Value } from "../core/value.ts";
import { isCredentialPath } from "./credential-files.ts";
import { type Found, valuesInFile } from "./find.ts";

const FILE_HEADER = "diff --git ";
/** With `-z`, a NUL and not a line break comes before the first header. */
const HEADER_LINE = /(?:^|\0)diff --git .* "?[a-z](\/.*?)"?$/;
const LONGEST_LINE = 64 * 1024;

/**
 * Finds the values of credential files in git's patches, which show files that no argument names.
 * Call the result with each chunk of a program's output in turn.
 */
export function patchScanner(): (chunk: string) => Found[] {
  let isInCredentialFile = false;
  let unfinishedLine = "";
  return (chunk) => {
    const text = unfinishedLine + chunk;
    const end = text.lastIndexOf("\n") + 1;
    unfinishedLine = text.slice(end).slice(-LONGEST_LINE);
    if (!isInCredentialFile && !text.includes(FILE_HEADER)) return [];

    const content: string[] = [];
    for (const line of text.slice(0, end).split("\n")) {
      const header = HEADER_LINE.exec(line);
      if (header) isInCredentialFile = isCredentialPath(header[1] as string);
      else if (isInCredentialFile && /^(?!\+\+\+ |--- )[ +-]/.test(line)) content.push(line.slice(1));
      // The heading of a hunk repeats a line from above it.
      else if (isInCredentialFile && line.startsWith("@@")) content.push(line.replace(/^@@.*?@@ ?/, ""));
    }
    return valuesInFile(content.join("\n"));
  };
}

/** The same, for the patches anywhere in a finished output. */
export function* valuesInPatches(output: Value): Generator<Found> {
  if (typeof output === "string" && output.includes(FILE_HEADER)) yield* patchScanner()(`${output}\n`);
  if (typeof output === "object" && output !== null)
    for (const part of Object.values(output)) yield* valuesInPatches(part);
}
