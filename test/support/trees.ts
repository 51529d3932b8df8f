// Generated files with awkward names and contents, and the standard tools to judge behest's answers by.
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { decodeName, osPath } from "../../src/home/file-names.ts";

/** The judges are GNU's tools, and the file systems of other systems refuse some of the names. */
export const isLinux = process.platform === "linux";

export function seeded(seed) {
  let state = seed;
  const below = (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  const pick = (choices) => choices[below(choices.length)];
  const several = (most, make) => Array.from({ length: below(most + 1) }, make);
  return { below, pick, several };
}

export const NOT_UTF8 = "caf\udce9";
const FOLDERS = ["src", "(shop)", "[id]", "a b", "-x", ".hidden", "é", "@scope", "a+b", "{c}", "c:d"];
const STEMS = [
  "a",
  "A",
  "core",
  "x (1)",
  "it's",
  '"q"',
  "-rf",
  "~t",
  "$v",
  "!n",
  "a|b",
  "^u",
  "日本",
  "\nl",
  "b\\s",
  "*",
];
const WORDS = ["ERROR", "error", "ok", "a.b", "aab", "René", "café", "naïve", "x=1", "", " ", "\t", "$5", "€"];

export const randomLine = (random) => random.several(5, () => random.pick(WORDS)).join(" ");

export function randomText(random, lineEnd = random.pick(["\n", "\r\n"])) {
  const lines = random.several(12, () => randomLine(random));
  return lines.join(lineEnd) + random.pick([lineEnd, ""]);
}

/** Writes about `count` files, and gives their paths from the root. */
export function writeTree(root, random, { count = 60, stems = [] } = {}) {
  const paths = new Set();
  for (let made = 0; made < count; made++) {
    const name = random.pick([...STEMS, ...stems]) + random.pick([".txt", ".log", ".TXT", ".tsx", ""]);
    paths.add(
      [...random.several(3, () => random.pick([...FOLDERS, ...stems.map((stem) => `${stem}.d`)])), name].join("/"),
    );
  }
  for (const path of paths) {
    mkdirSync(osPath(dirname(join(root, path))), { recursive: true });
    writeFileSync(osPath(join(root, path)), randomText(random));
  }
  return [...paths];
}

/** The bytes of a text in each form that behest reads. */
export const FORMS = {
  "utf-8": (text) => Buffer.from(text),
  "utf-8 with a mark": (text) => Buffer.from(`\ufeff${text}`),
  "utf-16le": (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  "utf-16be": (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  "windows-1252": (text) => Buffer.from(text.replaceAll("€", "\x80"), "latin1"),
  gzip: (text) => gzipSync(text),
  "gzip of utf-16": (text) => gzipSync(Buffer.from(`\ufeff${text}`, "utf16le")),
};

/** What a standard tool prints. Exit code 1 is grep's and diff's way to answer, so only a complaint is a failure. */
export function tool(argv, options = {}) {
  const env = { PATH: process.env.PATH, LC_ALL: "C.UTF-8" };
  const { stdout, stderr, status, error } = spawnSync(argv[0], argv.slice(1), { env, maxBuffer: 2 ** 26, ...options });
  // head does not read all of its input, so a broken pipe is no failure.
  if (error && error.code !== "EPIPE") throw error;
  if (status !== 0 && stderr.length > 0) throw new Error(`${argv.join(" ")}: ${stderr}`);
  return decodeName(stdout);
}

export const records = (output, separator = "\0") => output.split(separator).filter(Boolean);

/** Paths without the `./` that tools and steps put before some of them, in one order. */
export const normalized = (paths) => paths.map((path) => path.replace(/^\.\//, "")).sort();
