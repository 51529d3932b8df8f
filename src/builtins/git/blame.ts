import { relative } from "node:path";
import { realLocation, realPath } from "../../home/paths.ts";
import type { BuiltinCall } from "../builtin.ts";
import { splitLines } from "../files/lines.ts";
import { blockFilters } from "./filters.ts";
import { toText } from "./patches.ts";
import { findRepository, pathArguments } from "./repository.ts";
import { readGit } from "./run.ts";

/** A line of `git blame -c`: the hash, then the author, date and line number in brackets, then the text. */
const BLAMED_LINE = /^(\S+)\t\((.*?)\t(.*?)\t(\d+)\)(.*)$/s;

export async function blame(call: BuiltinCall<"git.blame">) {
  const repository = await findRepository(call);
  const filters = await blockFilters(call, repository);
  const command = ["blame", "-c", "--root", "--no-textconv", "--date=iso-strict", ...pathArguments(call.args.path)];
  const output = await toText(call, await readGit(call, [...filters.settings, ...command]));
  const rows = splitLines(output).map((printed) => {
    const [, hash = "", author = "", date = "", line, text = ""] = BLAMED_LINE.exec(printed) ?? [];
    return { line: Number(line), hash, author: author.trim(), date: date.trim(), text };
  });
  const hasUncommittedLines = rows.some(({ hash }) => /^0+$/.test(hash));
  const file = realLocation(call.session.guard.path(call.args.path));
  if (hasUncommittedLines) await filters.explain([relative(realPath(repository.root), file)]);
  return rows;
}
