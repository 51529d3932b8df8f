// What looking adds to `ask`, in a huge folder and on a huge file, beside a small one and beside not looking at all.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { appendFileSync, linkSync, mkdirSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { CLI, inScratch, interleaved, report } from "./measure.ts";

const FILES = 200_000;
const LINKS_TO_ONE_FILE = 50_000;
const LARGE_BYTES = 2e9;
const HEADER = "id,day,region,quantity,amount\n";
const rows = (count) =>
  Array.from({ length: count }, (_, id) => `${id},2026-01-1${id % 10},north,${id % 23},${id % 997}.25\n`).join("");

function folderWithSales(root, name) {
  const cwd = join(root, name);
  mkdirSync(cwd);
  writeFileSync(join(cwd, "sales.csv"), HEADER + rows(20));
  return cwd;
}

/** Links are much quicker to make than files, and a listing cannot tell them apart. */
function addFiles(cwd) {
  const path = (at) => join(cwd, `note-${at}.txt`);
  for (let at = 0; at < FILES; at++) {
    const first = at - (at % LINKS_TO_ONE_FILE);
    if (at === first) writeFileSync(path(at), "note\n");
    else linkSync(path(first), path(at));
  }
}

export async function run() {
  await inScratch(async (root) => {
    const [small, manyFiles, largeFile] = ["small", "many", "large"].map((name) => folderWithSales(root, name));
    addFiles(manyFiles);
    // After its first megabytes the file is a hole, which takes no disk. A look that read that far would fail its check below.
    appendFileSync(join(largeFile, "sales.csv"), rows(500_000));
    truncateSync(join(largeFile, "sales.csv"), LARGE_BYTES);
    mkdirSync(join(root, "off"));
    writeFileSync(join(root, "off", "config.yaml"), "model: { look: off }\n");

    const asking = (cwd, home) => async () => {
      const env = { PATH: process.env.PATH, HOME: root, BEHEST_HOME: join(root, home) };
      const args = [CLI, "ask", "--print-prompt", "sum the amount by region in sales.csv, and save it as totals.csv"];
      const { stdout } = await promisify(execFile)(process.execPath, args, { cwd, env });
      assert.equal(stdout.includes("quantity: number"), home !== "off");
    };
    const times = await interleaved(
      {
        "a small folder, not looking": asking(small, "off"),
        "a small folder": asking(small, "home"),
        "200,000 files": asking(manyFiles, "home"),
        "a 2 GB CSV": asking(largeFile, "home"),
      },
      11,
    );
    const base = times["a small folder"];
    report(Object.entries(times).map(([name, ms]) => ({ "ask --print-prompt in": name, ms, "× small": ms / base })));
  });
}
