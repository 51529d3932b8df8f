// What the sandbox adds to a whole command: a script as `script.read`, beside the same script as a plain `exec` step.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { CLI, inScratch, interleaved, report } from "./measure.ts";

const SCRIPT = "wc -l < 0/0.log";
/** A script's folder is searched for credential files first, and a .txt file may be a key, so it is also read. */
const FOLDERS = [
  { files: 100, ending: "log", rounds: 21 },
  { files: 10_000, ending: "log", rounds: 9 },
  { files: 10_000, ending: "txt", rounds: 9 },
];
const MANIFEST = {
  namespace: "plain",
  capabilities: { count: { effect: "read", exec: { argv: ["bash", "-c", SCRIPT] } } },
};

async function measure(folder, { files, ending, rounds }) {
  const [cwd, home] = [join(folder, "work"), join(folder, "home")];
  for (let index = 0; index < files; index++) {
    const inner = join(cwd, String(Math.floor(index / 20)));
    mkdirSync(inner, { recursive: true });
    writeFileSync(join(inner, `${index}.${index === 0 ? "log" : ending}`), "a line\n");
  }
  mkdirSync(join(home, "capabilities"), { recursive: true });
  writeFileSync(join(home, "capabilities", "plain.yaml"), JSON.stringify(MANIFEST));
  const env = { PATH: process.env.PATH, HOME: home, BEHEST_HOME: home };
  const start = (program, ...args) => promisify(execFile)(program, args, { cwd, env });
  async function behest(...args) {
    const { stdout } = await start(process.execPath, CLI, ...args);
    assert.equal(JSON.parse(stdout).data, "1");
  }
  const times = await interleaved(
    {
      "bash alone": () => start("bash", "-c", SCRIPT),
      exec: () => behest("plain", "count"),
      "script.read": () => behest("script", "read", "--script", SCRIPT),
      "script.change": () => behest("script", "change", "--script", `${SCRIPT} | tee count`, "--yes"),
    },
    rounds,
  );
  return {
    folder: `${files} .${ending} files`,
    ...times,
    "read ÷ exec (target 1.3)": times["script.read"] / times.exec,
  };
}

export async function run() {
  const rows = [];
  for (const size of FOLDERS) rows.push(await inScratch((folder) => measure(folder, size)));
  report(rows);
}
