import type { Value } from "../core/value.ts";
import { isCredentialPath } from "./credential-files.ts";
import { type Found, valuesInFile } from "./find.ts";
import { mapScalars } from "./map-scalars.ts";

const FILE_HEADER = "diff --git ";
const BEFORE_HEADER = /(?<=\n)(?=diff --git )/;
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

/** An output in which each credential file of a patch has only its header, unless `mayShow` allows its path. */
export function withoutCredentialPatches(output: Value, mayShow: (path: string) => boolean): Value {
  const trim = (section: string) => {
    const [header = ""] = section.split("\n", 1);
    const path = HEADER_LINE.exec(header)?.[1];
    return path && isCredentialPath(path) && !mayShow(path) ? `${header}\n` : section;
  };
  // Most outputs hold no patch, and those are not copied.
  if (!holdsPatch(output)) return output;
  return mapScalars(output, (text) => (typeof text === "string" ? text.split(BEFORE_HEADER).map(trim).join("") : text));
}

function holdsPatch(output: Value): boolean {
  if (typeof output === "string") return output.includes(FILE_HEADER);
  return typeof output === "object" && output !== null && Object.values(output).some(holdsPatch);
}
