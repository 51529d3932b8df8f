// The trees and logs that are searched. They are the same on every run, and stay in the temporary folder for the next.
import { appendFileSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { seeded } from "../../support/trees.ts";

export const FOLDER = join(tmpdir(), "behest-bench-files-1");

export const WORD = "deadlock";
export const EXPRESSION = "(timeout|refused) after [0-9]+ ?ms";
const RARE_LINE = "worker 7 met a deadlock: timeout after 250 ms\n";

const WORDS = `const let return function import export from await async if else for of this value error result options
  path name type string number length index data after timeout request response default null true false Map Key
  = => { } ( ) ; // 0 1 42 1024 "text" the a and is to`.split(/\s+/);

function cached(name, make) {
  const path = join(FOLDER, name);
  if (existsSync(path)) return name;
  mkdirSync(FOLDER, { recursive: true });
  rmSync(`${path}.part`, { recursive: true, force: true });
  make(`${path}.part`);
  renameSync(`${path}.part`, path);
  return name;
}

/** Like a folder of packages: most files are small, a few are large, and some are binary or not ASCII. */
export const tree = (files) =>
  cached(`tree-${files}`, (root) => {
    const random = seeded(files);
    const line = () => `  ${random.several(14, () => random.pick(WORDS)).join(" ")}\n`;
    const lines = Array.from({ length: 60_000 }, line);
    for (let index = 0; index < files; index++) {
      const folder = join(root, `package-${Math.floor(index / 200)}`, "src", `part-${Math.floor(index / 8) % 25}`);
      const count = 1 + random.below(random.below(25) === 0 ? 25_000 : 330);
      const start = random.below(lines.length - count);
      const head = { 0: "// © René\n", 1: "\0" }[random.below(20)] ?? "";
      const end = random.below(100) === 0 ? RARE_LINE : "";
      const extension = random.below(16) === 0 ? "md" : random.pick(["js", "js", "ts", "json"]);
      mkdirSync(folder, { recursive: true });
      writeFileSync(
        join(folder, `file-${index}.${extension}`),
        head + lines.slice(start, start + count).join("") + end,
      );
    }
  });

/** It has about 400 matching lines, whatever its size. */
export const log = (megabytes) =>
  cached(`${megabytes}MB.log`, (path) => {
    const random = seeded(megabytes);
    const line = (_, second) =>
      `${new Date(1.7e12 + second * 1000).toISOString()} ${random.pick(["INFO", "INFO", "WARN", "DEBUG"])} ` +
      `GET /api/${random.pick(WORDS)}/${random.below(1e5)} answered after ${random.below(900)} ms\n`;
    const piece = Buffer.from(Array.from({ length: Math.ceil(megabytes * 37) }, line).join("") + RARE_LINE);
    for (let size = 0; size < megabytes * 1e6; size += piece.length) appendFileSync(path, piece);
  });
