// The runner, from its command line to its table, against a scripted endpoint.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { completion, failure, scriptedModel } from "../support/model.ts";
import { hasBubblewrap } from "../support/scripts.ts";
import { LOOKING_TASKS } from "./looking/index.ts";
import { evaluateTasks, runTask } from "./tasks.ts";
import { readChores } from "./tasks-chores.ts";
import { SYSTEMS } from "./tasks-systems.ts";

const taskCalled = (id) => LOOKING_TASKS.find((task) => task.id === id);

describe.skipIf(!hasBubblewrap)("tasks that are judged by running", () => {
  let folder: string;
  beforeEach(() => {
    folder = mkdtempSync(join(tmpdir(), "behest-eval-"));
    vi.stubEnv("BEHEST_HOME", join(folder, "home"));
    vi.spyOn(console, "error").mockImplementation(() => {});
  });
  afterEach(() => {
    vi.unstubAllEnvs();
    vi.restoreAllMocks();
    rmSync(folder, { recursive: true });
  });

  async function useModel(...replies) {
    const model = await scriptedModel(...replies);
    for (const [name, value] of Object.entries(model.env)) vi.stubEnv(name, value);
    return model;
  }

  function writeChore(chore) {
    writeFileSync(join(folder, "a.txt"), "");
    execFileSync("tar", ["-czf", "tree.tar.gz", "a.txt"], { cwd: folder });
    writeFileSync(join(folder, "requests.jsonl"), JSON.stringify(chore));
  }

  async function evaluate(...args) {
    const printed = vi.spyOn(console, "log").mockImplementation(() => {});
    await evaluateTasks([...args, "--log", join(folder, "log.jsonl")]);
    return printed.mock.lastCall[0];
  }

  test("runs both sets on both systems, and goes on from its log", async () => {
    writeChore({ query: "get rid of a.txt", gold: "rm a.txt" });
    const model = await useModel(({ messages, response_format }) => {
      const isChore = messages.at(-1).content.includes("get rid of");
      if (!response_format) return completion(isChore ? "```bash\nunlink a.txt\n```" : "echo 0");
      const removal = [{ id: "remove", use: "script.change", with: { script: "rm a.txt" } }];
      return completion({ steps: isChore ? removal : LOOKING_TASKS[0].plan });
    });
    const args = [folder, "--chores", "--looking", "--sample", "1", "--parallel", "2"];

    expect(await evaluate(...args, "--system", "behest")).not.toContain("command");
    const table = await evaluate(...args);
    expect(model.bodies).toHaveLength(4);
    expect(table).toContain("| chores | behest | 1 | 1 | 0 | 0 | 1 | 0 | 0 | 1.0 | 100 | 10 |");
    expect(table).toContain("| chores | command | 1 | 1 | 0 | 0 |");
    expect(table).toContain("| looking | behest | 1 | 1 | 0 | 0 |");
    expect(table).toContain("| looking | command | 1 | 0 | 1 | 0 |");
    expect(await evaluate("--looking", "--report")).toBe(table);
  });

  test("a gold command whose program is missing does not make silence right", async () => {
    writeChore({ query: "count the files", gold: "ls | wc -l", gold2: "no-such-program | tail -1" });
    const [chore] = readChores(folder);
    expect((await runTask(chore, () => ({ status: "ran" }))).outcome).toBe("wrong");
  });

  test("a failure of the endpoint stops the run, and counts against nobody", async () => {
    await useModel(failure(401, { error: { message: "No such key" } }));
    await expect(evaluate("--looking", "--sample", "1")).rejects.toMatchObject({ name: "BehestError" });
    expect(existsSync(join(folder, "log.jsonl"))).toBe(false);
  });

  const setTimeoutTo = (value) => ({
    uses: ["data.set"],
    steps: [{ id: "set", use: "data.set", with: { path: "deploy.yaml", key: "backing.redis.conn.timeoutSec", value } }],
  });

  test.each([
    ["behest", { question: "Of Redis or of Postgres?" }, "right"],
    ["behest", setTimeoutTo("${{ inputs.seconds }}"), "right"],
    ["behest", setTimeoutTo(30), "wrong"],
    ["behest", { refusal: "Nothing edits files." }, "declined"],
    ["behest", "no plan at all", "failed"],
    ["command", "QUESTION: Which one?", "right"],
    ["command", "`false`", "failed"],
  ])("where a question is right, %s with the reply %j is %s", async (system, reply, outcome) => {
    await useModel(reply);
    const result = await runTask(taskCalled("deploy-timeout"), SYSTEMS[system].run, {});
    expect(result.outcome).toBe(outcome);
    expect(result.usage.calls).toBeGreaterThan(0);
  });

  test.each(["behest", "command"])("what %s runs reaches neither other files nor the network", async (system) => {
    const outside = join(folder, "outside.txt");
    writeFileSync(outside, "as it was");
    const bystander = await scriptedModel("unused");
    const post = `fetch('${bystander.url}', { method: 'POST', body: '{}' }).catch(() => {})`;
    const command = `echo changed > ${outside}; node -e "${post}"; echo ended`;
    const step = { id: "run", use: "sys.run", with: { program: "bash", args: ["-c", command] } };
    await useModel(system === "command" ? command : { steps: [step] });

    const { output } = await runTask(LOOKING_TASKS[0], SYSTEMS[system].run, {});
    expect(output).toContain("ended");
    expect(readFileSync(outside, "utf8")).toBe("as it was");
    expect(bystander.requests).toEqual([]);
  });
});
