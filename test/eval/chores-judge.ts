// Judges a chore by what it did: the tree that it left and the facts that it printed, against a gold command's.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";

/** Two programs pack the same files into different bytes, so an archive stands for its members' names. */
function contentOf(file) {
  const lister = /\.(tar|tgz|tar\.gz)$/.test(file) ? ["tar", "-tf"] : file.endsWith(".zip") && ["unzip", "-Z1"];
  try {
    const names = lister && execFileSync(lister[0], [lister[1], file], { encoding: "utf8", stdio: "pipe" });
    if (names) return names.match(/[^/\n]+$/gm).sort();
  } catch {
    // What is no archive after all is compared by its bytes.
  }
  return createHash("sha256").update(readFileSync(file)).digest("hex");
}

/** Each path with its mode and content, or with the place that it links to. Times are left out. */
export function treeOf(cwd) {
  const describe = (path) => {
    const file = join(cwd, path);
    const stats = lstatSync(file);
    if (stats.isSymbolicLink()) return relative(cwd, resolve(dirname(file), readlinkSync(file)));
    return [stats.mode, stats.isFile() && stats.mode & 0o400 ? contentOf(file) : null];
  };
  return Object.fromEntries(readdirSync(cwd, { recursive: true }).map((path) => [path, describe(path)]));
}

const standsAlone = (name, text) =>
  new RegExp(`(?<![\\w.-])${name.replace(/\W/g, "\\$&")}(?![\\w/.-])`).test(text.replace(/\/$/gm, ""));

/** The files and folders that a text names, by the last part of their paths. */
function namesIn(text, tree) {
  const isNamed = (path) => standsAlone(path, text) || (path.includes(".") && standsAlone(basename(path), text));
  return new Set(
    Object.keys(tree)
      .filter(isNamed)
      .map((path) => basename(path)),
  );
}

const hashesIn = (text) => new Set(text.match(/\b[\da-f]{32,}\b/g));
const squeezed = (text) => text.replace(/\s+/g, " ").trim();

/**
 * Whether an output holds the gold's facts: its checksums, else the files that it names, else its text. What the
 * request itself names is no fact, since `find` prints its starting folder and `wc` its file.
 */
function sameFacts(output, gold, query, tree) {
  if (hashesIn(gold).size > 0) return isDeepStrictEqual(hashesIn(output), hashesIn(gold));
  // `wc` prints each file's count before the total, which answers a request by itself.
  if (/^\d+$/.test(output) && gold.trimEnd().endsWith(` ${output} total`)) return true;
  const given = namesIn(query.replace(/\.$/, ""), tree);
  const newNames = (text) => new Set([...namesIn(text, tree)].filter((name) => !given.has(name)));
  if (!isDeepStrictEqual(newNames(output), newNames(gold))) return false;
  if (newNames(gold).size > 0) return true;

  const [, number] = /^\s*(\d+)(\s+\S+)?\s*$/.exec(gold) ?? [];
  if (number) return standsAlone(number, output);
  if (squeezed(gold) === "") return /^0?$/.test(squeezed(output));
  if (namesIn(gold, tree).size > 0 && !gold.includes(":")) return namesIn(output, tree).size > 0;
  // grep puts the file and the line's number before each line.
  const lines = gold.split("\n").map((line) => line.replace(/^([\w./-]+:)+/, ""));
  return lines.every((line) => squeezed(output).includes(squeezed(line)));
}

/** Whether a run did what a gold command did. What a change prints is not judged. */
export function agrees(run, gold, { query, original }) {
  if (!isDeepStrictEqual(run.tree, gold.tree)) return false;
  const isChange = !isDeepStrictEqual(gold.tree, original) || /\b(rm|rmdir|mv|chmod)\b|-delete/.test(gold.command);
  return isChange || sameFacts(run.output, gold.output, query, original);
}
