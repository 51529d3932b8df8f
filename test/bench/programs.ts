// Starting programs, and the git and sys steps on a repository of ten times the usual size.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { time } from "./executor/index.ts";
import { built, inScratch, interleaved, report } from "./measure.ts";

const SIZE = { files: 10_000, commits: 5000, edited: 500 };

/** The contestants take turns, because the machine's speed drifts more than they differ. */
async function twoHundredPrograms() {
  const rows = [];
  for (const round of ["1", "2", "3"]) {
    const floor = await time("./floor.ts", "spawn");
    const execa = await time("./execa-alone.ts", "spawn");
    const behest = await time("./behest.ts", "spawn");
    rows.push({ "200 programs": round, floor, execa, behest, "÷ floor": behest / floor, "÷ execa": behest / execa });
  }
  return rows;
}

const pathOf = (number) => `d${number % 200}/f${number}.txt`;

function plantRepository(git) {
  const data = (text) => `data ${text.length}\n${text}\n`;
  const file = (number, text) => `M 100644 inline ${pathOf(number)}\n${data(text)}`;
  const commit = (number, files) =>
    `commit refs/heads/main\ncommitter A${number % 50} <a@example.com> ${1e9 + number} +0000\n${data(`c${number}`)}${files}`;
  const times = (count, make) => Array.from({ length: count }, (_, number) => make(number)).join("");
  const first = commit(
    0,
    times(SIZE.files, (number) => file(number, `${number}\n`)),
  );
  const history = times(SIZE.commits, (number) =>
    commit(number + 1, file(SIZE.edited + (number % 50), `v${number}\n`)),
  );
  git(["init", "-q", "-b", "main"]);
  git(["config", "user.name", "Ann"]);
  git(["config", "user.email", "ann@example.com"]);
  git(["fast-import", "--quiet"], first + history);
  git(["reset", "-q", "--hard"]);
}

export async function stepsBesideTheirTools(folder) {
  const cwd = join(folder, "work");
  mkdirSync(cwd);
  const exec = (program, args, input) => execFileSync(program, args, { cwd, input, maxBuffer: 2 ** 28, stdio: "pipe" });
  const git = (args, input) => exec("git", args, input);
  plantRepository(git);
  const edit = () => {
    for (let number = 0; number < SIZE.edited; number++) writeFileSync(join(cwd, pathOf(number)), "edited\n");
  };
  const behest = await built().open({ home: join(folder, "home"), cwd });
  const call = async (id, args) => {
    const { job } = await behest.run(id, args, { yes: true });
    if (job.error) throw new Error(job.error.message);
  };
  const steps = [
    ["git.status", {}, "git status --porcelain -uall"],
    ["git.diff", {}, "git diff HEAD"],
    ["git.log", {}, "git log --format=%h%aN%aE%aI%s"],
    ["git.contributors", {}, "git shortlog -sn HEAD"],
    ["git.show", {}, "git show"],
    ["git.blame", { path: pathOf(SIZE.edited) }, `git blame ${pathOf(SIZE.edited)}`],
    ["git.branches", {}, "git branch"],
    ["sys.processes", {}, "ps -A"],
    ["sys.run", { program: "seq", args: ["2000000"] }, "seq 2000000"],
    ["git.revert", { ref: "HEAD" }, "git revert --no-edit HEAD"],
    ["git.restore", { paths: ["."] }, "git restore .", edit],
    ["git.stash", {}, "git stash", edit],
    [
      "git.commit",
      { message: "m", all: true },
      "git commit -am m",
      () => writeFileSync(join(cwd, pathOf(0)), `${Math.random()}`),
    ],
  ];
  edit();
  const rows = [];
  for (const [id, args, command, before = () => {}] of steps) {
    const [program, ...words] = command.split(" ");
    const afterPreparing = (work) => () => Promise.resolve(before()).then(work);
    const works = { tool: afterPreparing(() => exec(program, words)), behest: afterPreparing(() => call(id, args)) };
    const times = await interleaved(works, 3);
    rows.push({ step: id, ...times, "behest ÷ tool": times.behest / times.tool });
  }
  await behest.close();
  return rows;
}

export async function run() {
  report(await twoHundredPrograms());
  report(await inScratch(stepsBesideTheirTools));
}
