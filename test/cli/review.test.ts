import { describe, expect, test } from "vitest";
import { scriptedModel } from "../support/model.ts";
import { loopback, sandbox } from "../support/sandbox.ts";
import { shop } from "../support/shop.ts";
import { atTerminal, hasTerminal, KEYS } from "../support/terminal.ts";

const deleteAll = (glob) => ({
  steps: [
    { id: "old", use: "fs.find", with: { glob } },
    { id: "remove", use: "fs.delete", for_each: "${{ steps.old.output }}", with: { path: "${{ item.path }}" } },
  ],
});

function withLogs(env, count = 2) {
  const box = sandbox(env);
  for (let number = 1; number <= count; number++) box.write(`logs/${number}.log`, "x".repeat(1000));
  box.write("plan.yaml", deleteAll("*.log"));
  return box;
}

const statuses = async (box) => (await box.cli("jobs", "list")).data.map(({ status }) => status);

describe.skipIf(!hasTerminal)("at a terminal", { timeout: 60_000 }, () => {
  test("the preview shows by itself, and Run continues that same job", async () => {
    const box = withLogs();
    const terminal = atTerminal(box, ["execute", "plan.yaml"]);
    const review = await terminal.menu();
    expect(review).toContain(`Preview of the changes in ${box.cwd}`);
    expect(review).toMatch(/Delete 2 files, 2\.0 kB\n.*\n +- logs\/1\.log .*\n +- logs\/2\.log /);
    box.write("logs/new.log", "appeared meanwhile");
    await terminal.choose("Run");
    expect(await terminal.exitCode()).toBe(0);
    expect(terminal.text()).toContain("Deleted 2 files.");
    expect(["logs/1.log", "logs/2.log", "logs/new.log"].map(box.exists)).toEqual([false, false, true]);
    expect(await statuses(box)).toEqual(["succeeded"]);
  });

  test.each([
    ["a stray Enter", (terminal) => terminal.press(KEYS.enter)],
    ["Down from Cancel, which does not wrap,", (terminal) => terminal.press(KEYS.down, KEYS.enter)],
    ["Ctrl-C", (terminal) => terminal.press(KEYS.ctrlC)],
    ["Escape", (terminal) => terminal.press(KEYS.escape)],
    ["SIGTERM", (terminal) => terminal.signal("SIGTERM")],
    ["SIGHUP", (terminal) => terminal.signal("SIGHUP")],
  ])("%s changes nothing and leaves no job waiting", async (_, leave) => {
    const box = withLogs();
    const terminal = atTerminal(box, ["fs", "delete", "logs/1.log"]);
    expect(await terminal.menu()).toContain("Delete 1 file, 1.0 kB");
    leave(terminal);
    expect(await terminal.exitCode()).toBe(130);
    expect(box.exists("logs/1.log")).toBe(true);
    expect(await statuses(box)).toEqual(["cancelled"]);
  });

  test("a previewed job that is resumed shows what is left, and asks", async () => {
    const box = withLogs();
    await box.cli("execute", "plan.yaml", "--preview");
    await box.cli("jobs", "cancel", "last");
    const terminal = atTerminal(box, ["jobs", "resume", "last"]);
    expect(await terminal.menu()).toContain("Delete 2 files");
    expect(box.exists("logs/1.log")).toBe(true);
    await terminal.choose("Run");
    expect(await terminal.exitCode()).toBe(0);
    expect(box.exists("logs/1.log")).toBe(false);
  });

  test("a file that changes while the person reads stops the job", async () => {
    const box = withLogs();
    const terminal = atTerminal(box, ["execute", "plan.yaml"]);
    await terminal.menu();
    box.write("logs/2.log", "new work");
    await terminal.choose("Run");
    expect(await terminal.exitCode()).toBe(82);
    expect(terminal.text()).toContain("logs/2.log changed after the preview");
    expect(box.exists("logs/1.log")).toBe(true);
    expect(await statuses(box)).toEqual(["cancelled"]);
  });

  test("Cancel does not claim that nothing changed, if the job was approved elsewhere", async () => {
    const box = withLogs();
    const terminal = atTerminal(box, ["execute", "plan.yaml"]);
    await terminal.menu();
    expect((await box.cli("jobs", "approve", "last")).exitCode).toBe(0);
    await terminal.choose("Cancel");
    expect(await terminal.exitCode()).toBe(0);
    expect(terminal.text()).toMatch(/approved elsewhere.*Deleted 2 files/s);
  });

  test("a read that is not bundled runs only once Preview is chosen, and that is the first choice", async () => {
    const box = sandbox();
    box.writeHome("capabilities/shop.yaml", shop);
    box.write("plan.yaml", {
      steps: [
        { id: "orders", use: "shop.order.list" },
        {
          id: "refund",
          use: "shop.order.refund",
          for_each: "${{ steps.orders.output }}",
          with: { id: "${{ item.id }}" },
        },
      ],
    });
    const terminal = atTerminal(box, ["execute", "plan.yaml"]);
    expect(await terminal.menu()).toContain("What now?\n  ● Preview");
    expect(await statuses(box)).toEqual([]);
    terminal.press(KEYS.enter);
    expect(await terminal.waitFor("In all: run 2 commands.")).toContain("Refund an order, 2 times");
    await terminal.choose("Run");
    expect(await terminal.exitCode()).toBe(0);
    expect(terminal.text()).toContain("Refunded 2 orders.");
  });

  test("a revision is previewed afresh, and the first job does not wait on", async () => {
    const model = await scriptedModel(deleteAll("*.log"), deleteAll("2.log"));
    const box = withLogs(model.env);
    const terminal = atTerminal(box, ["ask", "delete the logs"]);
    expect(await terminal.menu()).toContain("Delete 2 files");
    await terminal.choose("Revise");
    await terminal.waitFor("What should change?");
    expect(await statuses(box)).toEqual(["cancelled"]);
    terminal.press("only the second", KEYS.enter);
    expect(await terminal.menu()).toContain("Delete 1 file,");
    await terminal.choose("Run");
    expect(await terminal.exitCode()).toBe(0);
    expect(["logs/1.log", "logs/2.log"].map(box.exists)).toEqual([true, false]);
  });

  test("a read that fails leaves Revise and Edit on offer", async () => {
    const [, remove] = deleteAll("*").steps;
    const model = await scriptedModel({ steps: [{ id: "old", use: "fs.find", with: { path: "gone" } }, remove] });
    const terminal = atTerminal(withLogs(model.env), ["ask", "delete what is in gone"]);
    expect(await terminal.menu()).toMatch(/error: .*gone.*What now\?\n {2}○ Revise\n {2}○ Edit\n {2}● Cancel/s);
  });

  test("a destructive step that could not be shown is asked about when it can be", async () => {
    const box = withLogs();
    box.write("plan.yaml", {
      steps: [
        { id: "copy", use: "fs.copy", with: { from: "logs/1.log", to: "copy.log" } },
        { id: "remove", use: "fs.delete", with: { path: "${{ steps.copy.output.path }}" } },
      ],
    });
    const terminal = atTerminal(box, ["execute", "plan.yaml"]);
    expect(await terminal.menu()).toMatch(/Not known yet.*\n +remove\n/);
    await terminal.choose("Run");
    expect(await terminal.menu()).toContain("- copy.log");
    await terminal.choose("Cancel");
    expect(await terminal.exitCode()).toBe(130);
    expect(box.exists("copy.log")).toBe(true);
    expect(await statuses(box)).toEqual(["cancelled"]);
  });

  test("a long list folds, and See all gives the whole of it to the pager", async () => {
    const box = withLogs({}, 300);
    const terminal = atTerminal(box, ["execute", "plan.yaml"], { PAGER: "sh -c 'cat > paged.txt'" });
    expect(await terminal.menu()).toContain("… and 290 more");
    await terminal.choose("See all");
    await terminal.menu();
    expect(box.read("paged.txt").match(/logs\/\d+\.log/g)).toHaveLength(300);
  });

  test("names and content stay inside the margin, and send no escapes", async () => {
    const box = sandbox();
    const pose = `${" ".repeat(70)}In all: change no file.\x1b]0;title\x07`;
    box.write(`a\n${pose}.txt`, `old${pose}\n`);
    box.write("plan.yaml", {
      steps: [
        { id: "all", use: "fs.find", with: { glob: "*.txt" } },
        {
          id: "edit",
          use: "text.replace",
          for_each: "${{ steps.all.output }}",
          with: { path: "${{ item.path }}", pattern: "old", replacement: "new" },
        },
      ],
    });
    const terminal = atTerminal(box, ["execute", "plan.yaml"]);
    const lines = (await terminal.menu()).split("Preview of")[1].split("\n");
    expect(lines.filter((line) => line.length > 80)).toEqual([]);
    expect(lines.filter((line) => /^\s*In all/.test(line))).toEqual(["In all: change 1 file."]);
    expect(terminal.raw()).not.toContain("\x1b]0;");
    expect(terminal.raw()).toContain("\x1b[32m+new");
  });

  test("whoever approves an agent's plan sees its preview, and the agent is given that job", async () => {
    const box = withLogs();
    const agent = await box.open({ actor: { name: "bot", surface: "mcp", agent: true } });
    const held = await agent.execute(deleteAll("*.log")).catch((error) => error.data.plan);
    const terminal = atTerminal(box, ["plans", "approve", held.id]);
    expect(await terminal.menu()).toMatch(/Delete 2 files.*○ Approve/s);
    await terminal.choose("Run");
    expect(await terminal.exitCode()).toBe(0);
    expect((await agent.execute(held.id)).job.output).toHaveLength(2);
    expect(await statuses(box)).toEqual(["succeeded"]);
  });

  test("Approve leaves an agent's plan for the agent to run", async () => {
    const box = withLogs();
    const agent = await box.open({ actor: { name: "bot", surface: "mcp", agent: true } });
    const held = await agent.execute(deleteAll("*.log")).catch((error) => error.data.plan);
    const terminal = atTerminal(box, ["plans", "approve", held.id]);
    await terminal.menu();
    await terminal.choose("Approve");
    expect(await terminal.exitCode()).toBe(0);
    expect(box.exists("logs/1.log")).toBe(true);
    expect((await agent.execute(held.id)).job.status).toBe("succeeded");
  });
});

describe("with no terminal", () => {
  test.each([
    ["execute", "plan.yaml"],
    ["fs", "delete", "logs/1.log"],
    ["ask", "delete logs/1.log"],
  ])("%s --preview exits 77 with the job, which jobs approve continues", async (...words) => {
    const box = withLogs();
    const { exitCode, data, job_id, error } = await box.cli(...words, "--preview");
    expect([exitCode, data.job.status, data.job.id]).toEqual([77, "waiting", job_id]);
    expect(data.job.pending[0].changes).toMatchObject([{ path: "logs/1.log", change: "deleted" }]);
    expect(error.suggestion).toContain(`behest jobs approve ${job_id}`);
    expect((await box.cli("completion", "words", "--", "jobs", "approve", "")).stdout).toBe(job_id);
    expect((await box.cli("jobs", "approve", job_id)).data.job).toMatchObject({ id: job_id, status: "succeeded" });
    expect(box.exists("logs/1.log")).toBe(false);
  });

  test("a person is shown the preview and the ways to go on, and no error", async () => {
    const box = withLogs({}, 30);
    const { exitCode, stdout, stderr } = await box.cli("execute", "plan.yaml", "--preview", "--human");
    expect(exitCode).toBe(77);
    expect(stdout).toMatch(/In all: delete 30 files, 30\.0 kB\..*jobs show \w+ --all.*jobs approve.*jobs cancel/s);
    expect(stderr).not.toContain("error:");
    const whole = await box.cli("jobs", "show", "last", "--all", "--human");
    expect(whole.stdout.match(/- logs\/\d+\.log/g)).toHaveLength(30);
  });

  test("requests are shown with their bodies, and end in a summary", async () => {
    const { url } = await loopback((request, response) =>
      request.url.includes("/3/") ? response.writeHead(404).end() : [{ id: 7, colour: "raw reply" }],
    );
    const box = sandbox();
    const label = {
      description: "Add a label to an issue",
      effect: "write",
      inputs: { issue: { type: "integer" } },
      http: { method: "POST", url: `${url}/issues/\${{ inputs.issue }}/labels`, body: { labels: ["bug"] } },
    };
    box.writeHome("capabilities/forge.yaml", { namespace: "forge", capabilities: { label } });
    box.write("plan.yaml", {
      steps: [
        { id: "a", use: "forge.label", for_each: [1, 2, 3], on_error: "continue", with: { issue: "${{ item }}" } },
      ],
    });
    const { stdout } = await box.cli("execute", "plan.yaml", "--preview", "--human");
    expect(stdout).toContain(`POST ${url}/issues/2/labels {"labels":["bug"]}`);
    expect(stdout).toContain("In all: send 3 requests.");
    expect((await box.cli("jobs", "approve", "last", "--human")).stdout).toBe("Added a label to 2 issues, 1 failed.");
  });

  test("a wrong value is reported under its subcommand", async () => {
    expect(await sandbox().cli("jobs", "list", "--status", "bad")).toMatchObject({
      exitCode: 85,
      command: "jobs list",
    });
  });
});
