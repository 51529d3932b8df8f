// In "find *.jpg files and move them", the pattern minds letter case. That is a guess if the folder has an A.JPG.

import { basename } from "node:path";
import { compileGlob } from "../../builtins/files/glob.ts";
import { toText } from "../../core/value.ts";
import type { WorkingFolder } from "../folder.ts";
import type { RequestPart } from "./clauses.ts";
import { isPiped, type Reading } from "./reading.ts";

export const CASE_QUESTION =
  'whether letter case counts. Add "with names in any letter case" or "with names in that letter case"';

function otherCaseFor({ args, exactArgs }: Reading, folder: WorkingFolder): string | undefined {
  if (!exactArgs.glob_case) return undefined;
  const glob = toText(args.glob ?? "");
  const [thatCase, anyCase] = [compileGlob(glob, true), compileGlob(glob, false)];
  const paths = folder.entriesUnder(toText(args.path ?? "."))?.map(({ path }) => path);
  return paths?.find((path) => anyCase.matches(basename(path)) && !thatCase.matches(basename(path)));
}

/** A file that a later clause would be given, were it not for the letter case of its name. */
export function fileInOtherCase(parts: RequestPart[], folder: WorkingFolder): string | undefined {
  const links = parts.flatMap(({ reading }) => Object.values(reading.links));
  const sources = links.flatMap(({ from, spread }) => (spread && !isPiped(from) ? from : []));
  return sources.map((source) => otherCaseFor(source, folder)).find((path) => path !== undefined);
}
