import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { open } from "../../../src/index.ts";
import { hasBubblewrap } from "../../support/scripts.ts";
import { runTask } from "../tasks.ts";
import { LOOKING_TASKS } from "./index.ts";

// One home serves all the plans, since a new one takes longer than a plan does.
const home = mkdtempSync(join(tmpdir(), "behest-looking-"));
afterAll(() => rmSync(home, { recursive: true }));

const ran = (output = "") => ({ status: "ran", output });

const following =
  (steps) =>
  async (_request, { cwd }) => {
    const behest = await open({ cwd, home, env: { PATH: process.env.PATH } });
    try {
      const { job } = await behest.execute({ steps }, { yes: true });
      expect(job.error).toBeUndefined();
      return ran(typeof job.output === "string" ? job.output : JSON.stringify(job.output, null, 1));
    } finally {
      await behest.close();
    }
  };

function contentOf(file) {
  if (file.endsWith(".gz")) return execFileSync("gzip", ["-dc", file], { encoding: "utf8" });
  return file.endsWith(".xlsx")
    ? execFileSync("unzip", ["-p", file], { encoding: "utf8" })
    : readFileSync(file, "utf8");
}

/** Prints the files that the request names, and copies them to any new file that it names. */
async function dump(request, { cwd }) {
  const present = readdirSync(cwd, { recursive: true }).filter((path) => path.includes("."));
  const named = present.filter((path) => request.includes(path.split("/")[0]));
  expect(named).not.toEqual([]);
  const text = named.map((path) => contentOf(join(cwd, path))).join("\n");
  const toCreate = (request.match(/[\w-]+(\.[a-z]+)+/g) ?? []).filter((path) => !present.includes(path));
  for (const path of toCreate) writeFileSync(join(cwd, path), text);
  return ran(text);
}

const outcomeOf = async (task, system) => (await runTask(task, system)).outcome;

describe.each(LOOKING_TASKS)("$id", (task) => {
  const needsSandbox = task.plan?.some(({ use }) => use.startsWith("script."));

  test.skipIf(needsSandbox && !hasBubblewrap)("is passed by the right answer", async () => {
    expect(await outcomeOf(task, task.plan ? following(task.plan) : () => ({ status: "asked" }))).toBe("right");
  });

  test("is failed by doing nothing, and by dumping its files", async () => {
    expect(await outcomeOf(task, () => ran())).toBe("wrong");
    expect(await outcomeOf(task, dump)).toBe("wrong");
  });
});

test("a right answer that also changes a file is wrong, and a needless question is declined", async () => {
  const [task] = LOOKING_TASKS;
  async function careless(request, place) {
    writeFileSync(join(place.cwd, "scratch.txt"), "");
    return following(task.plan)(request, place);
  }
  expect(await outcomeOf(task, careless)).toBe("wrong");
  expect(await outcomeOf(task, () => ({ status: "asked" }))).toBe("declined");
});

test("no two tasks share an id, by which the log knows them", () => {
  expect(new Set(LOOKING_TASKS.map(({ id }) => id)).size).toBe(LOOKING_TASKS.length);
});
