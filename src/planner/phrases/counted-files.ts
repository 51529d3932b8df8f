// The rows of `{ "data": [...] }` are somewhere inside it, and a count of the file would be one of its keys.

import type { WorkingFolder } from "../folder.ts";
import { fileTypeOf } from "./file-types.ts";
import { isTable } from "./links.ts";
import { isPiped, outputOf, type Reading, wholeFileOf } from "./reading.ts";

/** A list starts with a bracket or, in YAML, a dash. Comments and a `---` line may come first. */
const STARTS_LIST = /^\s*(?:(?:#|\/\/|---).*\s+)*(?:\[|-\s)/;

/** The files that are counted whole, and are of a kind that need not hold a list. */
function countedFiles({ capability, links }: Reading): string[] {
  return Object.values(links).flatMap(({ from }) => {
    if (isPiped(from)) return [];
    const isCounted = capability.output?.type === "integer" && !outputOf(from).type && !isTable(from);
    return (isCounted && wholeFileOf(from)) || countedFiles(from);
  });
}

/** Why a count of a file's rows is not certain, or nothing if each one is. */
export function doubtOfCount(readings: Reading[], folder: WorkingFolder): string | undefined {
  const isList = (path: string) => fileTypeOf(path) !== "toml" && STARTS_LIST.test(folder.sample(path) ?? "");
  const path = readings.flatMap(countedFiles).find((counted) => !isList(counted));
  return path && `it sees no list at the top of ${path}, so it cannot tell which part holds the rows`;
}
