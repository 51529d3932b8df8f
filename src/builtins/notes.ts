import { existsSync, mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { glob } from "tinyglobby";
import { CallFailure } from "../core/call-failure.ts";
import { suggest } from "../core/suggest.ts";
import { decodeText, encodeText, UTF_8 } from "../home/encoding.ts";
import { expandPath } from "../home/paths.ts";
import { fileInside } from "../policy/confine.ts";
import type { Builtin, CallWith } from "./builtin.ts";
import { diskOf, typeAt } from "./files/disk.ts";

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

const loadNote = async (call: CallWith, file: string) => decodeText(await diskOf(call).loadBytes(file), file);

export const list: Builtin<"notes.list"> = async (call) => {
  const folder = notesFolder(call);
  const wanted = call.args.contains?.toLowerCase() ?? "";
  const mentions = (text: string) => text.toLowerCase().includes(wanted);
  const names: string[] = [];
  for (const name of await namesIn(folder)) {
    if (mentions(name) || mentions((await loadNote(call, join(folder, name))).text)) names.push(name);
  }
  return names.sort().map((name) => {
    const { size, mtime } = statSync(join(folder, name));
    return { name, size, modified: mtime.toISOString() };
  });
};

export const read: Builtin<"notes.read"> = async (call) => {
  const { name, file } = noteOf(call);
  if (existsSync(file)) return (await loadNote(call, file)).text;
  throw new CallFailure(`There is no note ${name}; ${suggest(name, await namesIn(notesFolder(call)))}`, {
    suggestion: "See `behest notes list`.",
  });
};

export const write: Builtin<"notes.write"> = async (call) => {
  const { name, file } = noteOf(call);
  const { content, append, overwrite } = call.args;
  const disk = diskOf(call);
  if (append) {
    await disk.appendToFile(call, file, async (size) => {
      const { text, encoding } = size > 0 ? await loadNote(call, file) : { text: "", encoding: UTF_8 };
      const addition = text === "" || text.endsWith("\n") ? content : `\n${content}`;
      return encodeText(addition, { ...encoding, hasMark: false }, name);
    });
  } else if (overwrite || !typeAt(disk, file)) {
    await disk.writeFile(call, file, () => [content]);
  } else {
    throw new CallFailure(`The note ${name} exists already.`, {
      suggestion: "Set `append` to add to it, or `overwrite` to replace it.",
    });
  }
  return { name, path: file };
};
