import { existsSync, mkdirSync, statSync } from "node:fs";
import { appendFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { glob } from "tinyglobby";
import { CallFailure } from "../core/call-failure.ts";
import { suggest } from "../core/suggest.ts";
import { readText, writePrivate } from "../home/files.ts";
import { expandPath } from "../home/paths.ts";
import { fileInside } from "../policy/confine.ts";
import type { Builtin, CallWith } from "./builtin.ts";

function notesFolder({ session: { home } }: CallWith): string {
  const folder = expandPath(home.config.notes?.dir ?? "notes", home.path);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

/** Only Markdown files are notes, whatever else their folder holds. */
function noteOf(call: CallWith<{ name: string }>) {
  const given = call.args.name;
  const name = /\.md$/i.test(given) ? given : `${given}.md`;
  return { name, file: fileInside(notesFolder(call), name) };
}

const namesIn = (cwd: string) => glob("**/*.md", { cwd, caseSensitiveMatch: false, followSymbolicLinks: false });

export const list: Builtin<"notes.list"> = async (call) => {
  const folder = notesFolder(call);
  const wanted = call.args.contains?.toLowerCase();
  return (await namesIn(folder))
    .filter((name) => !wanted || `${name}\n${readText(join(folder, name))}`.toLowerCase().includes(wanted))
    .sort()
    .map((name) => {
      const { size, mtime } = statSync(join(folder, name));
      return { name, size, modified: mtime.toISOString() };
    });
};

export const read: Builtin<"notes.read"> = async (call) => {
  const { name, file } = noteOf(call);
  if (existsSync(file)) return readText(file);
  throw new CallFailure(`There is no note ${name}; ${suggest(name, await namesIn(notesFolder(call)))}`, {
    suggestion: "See `behest notes list`.",
  });
};

export const write: Builtin<"notes.write"> = async (call) => {
  const { name, file } = noteOf(call);
  const content = call.args.content;
  mkdirSync(dirname(file), { recursive: true });
  if (call.args.append) {
    const unfinished = existsSync(file) && /[^\n]$/.test(readText(file));
    await appendFile(file, unfinished ? `\n${content}` : content);
  } else if (call.args.overwrite) {
    writePrivate(file, content);
  } else {
    await writeFile(file, content, { flag: "wx" }).catch((error) => {
      if (error.code !== "EEXIST") throw error;
      throw new CallFailure(`The note ${name} exists already.`, {
        suggestion: "Set `append` to add to it, or `overwrite` to replace it.",
      });
    });
  }
  return { name, path: file };
};
