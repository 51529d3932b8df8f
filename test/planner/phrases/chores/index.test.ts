// Each request is run for real, and held to what a shell command does in the same folder.
import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, symlinkSync, utimesSync } from "node:fs";
import { userInfo } from "node:os";
import { basename, join } from "node:path";
import { describe, expect, test } from "vitest";
import { treeOf } from "../../../eval/chores-judge.ts";
import { sandbox } from "../../../support/sandbox.ts";

const FILES = {
  "notes.txt": "call Ann\n",
  "logs/app.log": "ERROR disk\nok\n",
  "logs/app-old.log": "error net\n",
  "logs/big.log": `${"x".repeat(2999)}\n`,
  "logs/empty.txt": "",
  "src/main.py": "# TODO one\nprint(1)\n",
  "src/run.sh": "echo hello\n",
  "src/.secret.py": "x = 1\n",
  "src/lib/util.py": "# todo two\n",
  "src/lib/Test_util.py": "import util\n",
  "src/lib/run.sh": "",
  "src/lib/cache/a.tmp": "a\n",
  "my pics/a.jpg": "x".repeat(1010),
  "my pics/b.png": "x".repeat(5000),
  "my pics/${{ 1 }}.gif": "x",
  "backup/keep.md": "# keep\n",
};

async function folder() {
  const box = sandbox();
  const at = (path) => join(box.cwd, path);
  for (const [path, content] of Object.entries(FILES)) box.write(path, content);
  const longAgo = new Date(Date.now() - 40 * 86_400_000);
  for (const path of ["logs/app-old.log", "src/lib/util.py"]) utimesSync(at(path), longAgo, longAgo);
  chmodSync(at("src/run.sh"), 0o755);
  chmodSync(at("notes.txt"), 0o600);
  for (const path of ["src/void", "spare/outer/inner"]) mkdirSync(at(path), { recursive: true });
  symlinkSync("main.py", at("src/alias"));
  const behest = await box.open();
  async function run(request) {
    const { job } = await behest.execute((await behest.ask(request)).plan.id, { yes: true });
    expect(job.error).toBeUndefined();
    return job.output;
  }
  const shell = (command) => execFileSync("bash", ["-c", command], { cwd: box.cwd, encoding: "utf8" });
  return { ...box, behest, run, shell };
}

/** A row stands for its line of text, or else for its count or checksum with its path. */
const rowText = (row) => row.text ?? [row.lines ?? row.checksum ?? [], row.path ?? row].flat().join(" ");
const linesOf = (output) => (Array.isArray(output) ? output.map(rowText) : String(output).trim().split("\n"));

// The commands are GNU's.
describe.skipIf(process.platform !== "linux")("a chore does what the shell command does", () => {
  test("when it reads", async () => {
    const { run, shell } = await folder();
    for (const [request, command] of [
      ["Lists every python file below src.", "find src -name '*.py'"],
      ["list all files under src", "find src -type f"],
      ["list the files directly in src", "find src -maxdepth 1 -type f"],
      ["show all directories under src", "find src -mindepth 1 -type d"],
      ["find files under src at most 2 levels deep", "find src -maxdepth 2 -type f"],
      ["locate the .jpg, .gif or .png files in the 'my pics' folder", "find 'my pics' -type f"],
      ['Find files in the "src" tree whose names start with "test".', "true"],
      ['find files in the src tree whose names start with "test", ignoring case', "find src -iname 'test*'"],
      ["find files with 'util' in their name", "find . -name '*util*'"],
      ["search the logs directory for files that are between 1 kB and 4 kB", "echo logs/big.log"],
      ["which files under logs are at least 3000 bytes", "echo logs/big.log"],
      ["find non-empty shell scripts in src and all of its subdirectories", "echo src/run.sh"],
      ["find files that have not been modified in the last 30 days", "find . -type f -mtime +30"],
      ["list .log files under logs modified less than 2 hours ago", "find logs -name '*.log' -mmin -120"],
      ["count how many python scripts have not been changed for over a month", "echo 1"],
      ["find all executable files here", "find . -type f -perm /111"],
      ["find files with mode 0600", "find . -perm 600"],
      [`count the files in logs owned by "${userInfo().username}"`, "find logs -type f | wc -l"],
      ["find files belonging to user nobody42", "true"],
      ['find .py files under src that do not contain "util"', "grep -rL util src --include '*.py'"],
      ['find files older than a week containing "error"', "echo logs/app-old.log"],
      ['search for "todo" in the python files under src, ignoring case', "grep -rhi todo src"],
      ['search all files older than 30 days for the word "two"', "grep -h two src/lib/util.py"],
      ["Counts the hidden files in the src directory tree.", "find src -name '.*' | wc -l"],
      ["what is the total size of all log files under logs", "cat logs/*.log | wc -c"],
      ["print the total number of words in the .py files under src", "cat src/*.py src/.*.py src/lib/*.py | wc -w"],
      ["count the lines in each .log file in logs", "wc -l logs/*.log | head -n -1"],
      ["compute the sha256 checksums of all .sh files under src", "sha256sum src/run.sh src/lib/run.sh"],
      ["print the contents of all .py files under src/lib", "cat src/lib/*.py"],
      ['list the folders that contain files like "*.sh".', "echo src; echo src/lib"],
      ["show the 2 biggest non-empty files under logs", "ls -S logs/* | head -2"],
      ["find the .log files under logs and print the oldest one", "echo logs/app-old.log"],
    ]) {
      const expected = (shell(command).match(/.+/g) ?? []).map((line) => line.replace(/^ *(\.\/)?/, ""));
      const output = await run(request).catch((error) => error.message);
      expect.soft(linesOf(output).sort(), request).toEqual(expected.map((line) => line.replace("  ", " ")).sort());
    }
  });

  test.each([
    ["delete the .log files in logs older than 30 days", "rm logs/app-old.log"],
    ["Recursively removes *.py files from the src folder.", "find src -name '*.py' -delete"],
    ["remove the python files in src but not in subfolders, except hidden ones", "rm src/*.py"],
    ["erase all empty files under the current directory", "find . -type f -empty -delete"],
    ["delete all files in logs except app.log", "rm logs/app-old.log logs/big.log logs/empty.txt"],
    ["remove the files under logs that are not .log files", "rm logs/empty.txt"],
    ["remove all run.sh and *.tmp files under src", "rm src/run.sh src/lib/run.sh src/lib/cache/a.tmp"],
    ["delete empty directories under src", "rmdir src/void"],
    ["find and delete all folders named cache", "rm -r src/lib/cache"],
    ["remove all symbolic links under src", "rm src/alias"],
    ["delete the files in 'my pics' larger than 2k", "rm 'my pics/b.png'"],
    ["find files in 'my pics' over 1 KiB and delete them", "rm 'my pics/b.png'"],
    ["delete the files named '*${{ 1 }}*' in 'my pics'", "rm 'my pics'/*.gif"],
    ['move the files in logs that contain "ERROR" to backup', "mv logs/app.log backup"],
    ["copy all .py files under src/lib into the backup directory", "cp src/lib/*.py backup"],
    ["create a tar archive named old.tar of the .log files in logs", "tar -cf old.tar logs/*.log"],
    ["make all shell scripts under src executable", "chmod +x src/lib/run.sh"],
    ["change the permissions of every file under logs to 640", "chmod 640 logs/*"],
    ["find all directories under src and set their permissions to 700", "chmod 700 src/*/ src/lib/cache"],
    ['replace "util" with "$1 tools" in all .py files under src', "sed -i 's/util/$1 tools/' src/lib/*.py"],
  ])("%j", async (request, command) => {
    const [ours, theirs] = [await folder(), await folder()];
    await ours.run(request);
    theirs.shell(command);
    expect(treeOf(ours.cwd)).toEqual(treeOf(theirs.cwd));
  });
});

test("a change is never planned by a guess", async () => {
  const { behest } = await folder();
  for (const [request, reason] of [
    ["delete the .sh files in src", /src\/lib\/run.sh .*subfolders/],
    ["delete all .tmp files", /subfolders/],
    ["delete the .py files directly in src", /src\/.secret.py .*hidden/],
    ["delete the files in 'my pics' larger than 1k", /a.jpg .*1,024/],
    ["find files in 'my pics' larger than 1 KB and delete them", /a.jpg .*1,024/],
    ["remove the empty folders under spare", /spare\/outer .*only empty folders/],
    ["copy all .sh files under src to backup", /one name/],
    ["delete all folders under src named '*'", /inside another/],
    ["delete all files in logs except ap.log", /spared/],
    ["copy all files under src/lib to backup", /keep its folder/],
    ["delete all files and subfolders in src", /./],
    ["delete all files in src including subfolders", /./],
    ["delete the files in logs except .txt files older than a week", /./],
    ['replace "ok" with "fine" in the oldest file under logs', /./],
    ["delete all files", /./],
    ["delete all files recursively", /./],
    ["delete the folders in src", /./],
    ["delete a .log file in logs", /./],
    ["delete the largest files under logs", /./],
    ["delete the .log files in logs?", /./],
    ["can I delete the .log files in logs", /./],
    ["delete files under logs named app? please", /./],
    ["delete the .log files under ../elsewhere", /./],
    ['delete files under logs starting with "app"', /./],
    ['delete files under logs that do not contain "ok"', /./],
    ["delete the files under logs created yesterday", /./],
    ["delete the .log files under logs or older than a week", /./],
    ["delete the .log files under logs to backup", /./],
    ["move the .log files under logs to nowhere", /./],
    ["make the .log files under logs", /./],
    ["zip all log files in logs into old.tar", /./],
  ]) {
    const refusal = { code: 78, message: expect.stringMatching(reason) };
    await expect.soft(behest.ask(request), request).rejects.toMatchObject(refusal);
  }
});

test("a change takes a kind of file in any letter case, and asks about a spelling that two cases fit", async () => {
  const { behest, write } = await folder();
  for (const name of ["a.jpg", "B.JPG", "c.Jpg"]) write(`ph/${name}`, "old\n");
  async function picked(request) {
    const { job } = await behest.execute((await behest.ask(request)).plan.id, { preview: true });
    const { steps } = job;
    return steps[0].output.map(({ path }) => basename(path)).sort();
  }
  const all = ["B.JPG", "a.jpg", "c.Jpg"];
  for (const [request, names] of [
    ["delete the JPG files in ph", all],
    ["copy the jpg files in ph to backup", all],
    ["zip the image files in ph into p.zip", all],
    ["delete the .jpg files in ph in any letter case", all],
    ['replace "old" with "new" in the .jpg files under ph with names in any letter case', all],
    ["delete the .JPG files in ph with names in that letter case", ["B.JPG"]],
    ["find JPG files in ph and delete them", all],
    ["find *.JPG files and delete them, with names in that letter case", ["B.JPG"]],
    ["delete ph/*.jpg", ["a.jpg"]],
  ]) {
    expect.soft(await picked(request), request).toEqual(names);
  }
  for (const request of [
    "delete the .jpg files in ph",
    "find *.JPG files and move them to backup",
    'delete the files in ph whose names start with "b"',
    'replace "old" with "new" in the .jpg files under ph, ignoring case',
  ]) {
    await expect.soft(behest.ask(request), request).rejects.toThrow(/whether letter case counts/);
  }
});

test("no word that turns the meaning round is dropped", async () => {
  const { behest } = await folder();
  const words = "delete all empty .txt files under logs named 'e*'".split(" ");
  for (const extra of ["not", "except", "or", "without", "don't", "unless"]) {
    for (let at = 0; at <= words.length; at++) {
      const request = words.toSpliced(at, 0, extra).join(" ");
      await expect(behest.ask(request), request).rejects.toMatchObject({ code: 78 });
    }
  }
});
