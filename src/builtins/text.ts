import { createReadStream } from "node:fs";
import { open } from "node:fs/promises";
import { BehestError, messageOf } from "../core/errors.ts";
import type { BuiltinCall, CallWith } from "./builtin.ts";
import { checkFile, decode, displayPath, loadBytes, toCrlf, usesCrlf, writeFile } from "./files.ts";
import { linesOf } from "./fs/read.ts";
import { walk } from "./walk.ts";

type TextPattern = { pattern: string; regex: boolean; ignore_case: boolean };
type SearchPlace = { path: string; glob?: string; include_ignored?: boolean };

interface Matcher {
  count(text: string): number;
  replace(text: string, replacement: string): string;
}

/** Regular expressions run on RE2, whose time is linear whatever the pattern. */
async function compile({ pattern, regex, ignore_case }: TextPattern): Promise<Matcher> {
  if (!regex) {
    const literal = new RegExp(pattern.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), ignore_case ? "giu" : "gu");
    return {
      count: (text) => text.match(literal)?.length ?? 0,
      replace: (text, replacement) => text.replace(literal, () => replacement),
    };
  }
  const { RE2JS } = await import("re2js");
  try {
    const compiled = RE2JS.compile(pattern, RE2JS.MULTILINE | (ignore_case ? RE2JS.CASE_INSENSITIVE : 0));
    return {
      count(text) {
        let count = 0;
        for (const matcher = compiled.matcher(text); matcher.find(); ) count++;
        return count;
      },
      replace: (text, replacement) => compiled.matcher(text).replaceAll(replacement),
    };
  } catch (error) {
    throw new BehestError("validation_error", `Cannot read the regular expression: ${messageOf(error)}`, {
      suggestion: "Use RE2's syntax, which has no lookaround or backreferences.",
    });
  }
}

/** By git's rule: a zero byte near the start. */
async function isBinary(path: string): Promise<boolean> {
  const file = await open(path);
  const { buffer, bytesRead } = await file.read(Buffer.alloc(8000)).finally(() => file.close());
  return buffer.subarray(0, bytesRead).includes(0);
}

/** The text files of a folder, or the one file that was named, whatever is in it. */
async function* textFiles(call: CallWith<SearchPlace>): AsyncGenerator<string> {
  const root = call.session.guard.path(call.args.path);
  const unreadable = (error: unknown) => {
    call.log("notice", `Skipped a file: ${messageOf(error)}`);
    return true;
  };
  for await (const { path, type } of walk(call, root, { glob: call.args.glob, ignored: call.args.include_ignored })) {
    if (path === root || (type === "file" && !(await isBinary(path).catch(unreadable)))) yield path;
  }
}

async function* matchingLines(call: CallWith<TextPattern & SearchPlace>) {
  const matcher = await compile(call.args);
  for await (const path of textFiles(call)) {
    let line = 0;
    for await (const text of linesOf(path, call.signal)) {
      const matches = matcher.count(text);
      line++;
      if (matches > 0) yield { path: displayPath(call, path), line, text, matches };
    }
  }
}

export async function search(call: BuiltinCall<"text.search">) {
  const rows = [];
  for await (const { path, line, text } of matchingLines(call)) rows.push({ path, line, text });
  return rows;
}

export async function files(call: BuiltinCall<"text.files">) {
  const counts = new Map<string, number>();
  for await (const { path, matches } of matchingLines(call)) counts.set(path, (counts.get(path) ?? 0) + matches);
  return [...counts].map(([path, matches]) => ({ path, matches }));
}

export const occurrences = async (call: BuiltinCall<"text.occurrences">) =>
  (await files(call)).reduce((sum, { matches }) => sum + matches, 0);

export async function filter({ args }: BuiltinCall<"text.filter">): Promise<string[]> {
  const matcher = await compile(args);
  const lines = args.text.replace(/\r?\n$/, "").split(/\r?\n/);
  return lines.filter((line) => matcher.count(line) > 0);
}

/** What each unit adds for a piece of text, given the character before it. A last line counts without its line end. */
const UNITS = {
  lines: (text: string, before: string) => (before + text).match(/\n(?=.)/gs)?.length ?? 0,
  words: (text: string, before: string) => (before + text).match(/\s(?=\S)/g)?.length ?? 0,
  characters: (text: string) => text.length - (text.match(/[\udc00-\udfff]/g)?.length ?? 0),
};

export async function count(call: BuiltinCall<"text.count">) {
  const { path, text, glob, unit } = call.args;
  if ((path === undefined) === (text === undefined)) {
    throw new BehestError("validation_error", "text.count counts either a path or a text.", {
      suggestion: "Give one of the two.",
    });
  }
  if (path === undefined) return UNITS[unit](text ?? "", "\n");
  let total = 0;
  for await (const file of textFiles({ ...call, args: { path, glob } })) {
    await checkFile(file);
    let before = "\n";
    for await (const piece of createReadStream(file, { encoding: "utf8", signal: call.signal })) {
      total += UNITS[unit](piece, before);
      before = piece.at(-1);
    }
  }
  return total;
}

export async function replace(call: BuiltinCall<"text.replace">) {
  const path = call.session.guard.path(call.args.path);
  const matcher = await compile(call.args);
  const saved = decode(await loadBytes(path), path, true);
  // A byte-order mark and CRLF are kept, but out of the pattern's way, so that ^ and $ work as they do in a search.
  const mark = saved.startsWith("\ufeff") ? "\ufeff" : "";
  const isCrlf = usesCrlf(saved) && !(call.args.regex ? /\r|\\r/ : /\r/).test(call.args.pattern);
  const text = (isCrlf ? saved.replaceAll("\r\n", "\n") : saved).slice(mark.length);
  const replaced = matcher.count(text);
  if (replaced > 0) {
    const changed = matcher.replace(text, call.args.replacement);
    await writeFile({ ...call, args: { overwrite: true } }, path, () => [mark, isCrlf ? toCrlf(changed) : changed]);
  }
  return { path: displayPath(call, path), replaced };
}
