import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { planFromPhrases } from "../../../src/planner/phrases/index.ts";
import { attempt, furnish, NOW, runBatch } from "../../eval/phrases/harness.ts";
import { sandbox } from "../../support/sandbox.ts";

const BATCHES = join(import.meta.dirname, "../../eval/phrases");

async function project() {
  const box = sandbox();
  furnish(box.home, box.cwd);
  const behest = await box.open();
  return { ...box, behest, catalog: behest.context.catalog };
}

test.each(readdirSync(BATCHES).filter((name) => name.endsWith(".txt")))(
  "batch %s gets its expected plans",
  async (name) => {
    const { catalog, cwd } = await project();
    const results = await runBatch(catalog, cwd, join(BATCHES, name));
    expect(results.filter(({ outcome }) => outcome === "wrong")).toEqual([]);
    expect(results.filter(({ outcome }) => outcome === "declined").length).toBeLessThan(results.length / 10);
  },
);

test("a negation, an exception or an alternative is never dropped", async () => {
  const { catalog, cwd } = await project();
  for (const request of ["list commits by Ann", "find markdown files in src", "delete build.log", "list open orders"]) {
    const words = request.split(" ");
    for (const extra of ["not", "except", "or", "without", "don't"]) {
      for (let at = 0; at <= words.length; at++) {
        const changed = words.toSpliced(at, 0, extra).join(" ");
        expect(await attempt(catalog, changed, cwd), changed).toBe("-");
      }
    }
  }
});

test("a refusal names the words, the nearest capability and the way to a model", async () => {
  const { behest } = await project();
  await expect(behest.ask("list the signed commits by Ann")).rejects.toMatchObject({
    code: 78,
    message: expect.stringMatching(/cannot place "signed".*git\.log/s),
    suggestion: expect.stringContaining("behest config model"),
  });
  await expect(behest.ask("create a symlink")).rejects.toThrow(/fs.link also needs path and target/);
});

test.each([
  ["create a branch", "branch", "fix/login", "git.create-branch branch=fix/login"],
  ["copy notes.txt", "to", '"my notes.txt"', "fs.copy from=notes.txt to=my notes.txt"],
  ["rename notes.txt to", "to", "n.txt", "fs.move from=notes.txt in_place=true to=n.txt"],
  [
    "stage notes.txt and commit",
    "message",
    "Fix it (again)",
    "git.add paths=notes.txt ; git.commit message=Fix it (again)",
  ],
  ["show the first 3 lines", "path", "notes.txt", "fs.head lines=3 path=notes.txt"],
  ["copy users.csv", "to", "users.json", "-"],
])("%j asks for %s, and takes the answer %j", async (request, name, answer, plan) => {
  const { behest, catalog, cwd } = await project();
  const { code, message, data } = await behest.ask(request).catch((error) => error);
  expect([code, message]).toEqual([82, expect.stringContaining(`also needs ${name}`)]);
  expect(await attempt(catalog, `${request} (${data.question} ${answer})`, cwd)).toBe(plan);
});

test("a saved plan answers to its name, and so does a project's", async () => {
  const { behest, cwd, write, writeHome } = await project();
  const steps = [{ id: "remove", use: "fs.delete", with: { path: "build.log" } }];
  writeHome("plans/tidy-up.yaml", { description: "Make room", steps });
  writeHome("plans/status.yaml", {
    inputs: { team: { type: "string" } },
    steps: [{ id: "a", value: "${{ inputs.team }}" }],
  });
  write(".behest/plans/release_notes.yaml", { steps: [{ id: "log", use: "git.log" }] });
  await behest.project.trust({ yes: true });
  const { catalog } = behest.context;
  await catalog.refresh();
  for (const [request, plan] of [
    ["tidy-up", "workflow.tidy-up"],
    ["Tidy up, please", "workflow.tidy-up"],
    ["could you run the tidy up plan?", "workflow.tidy-up"],
    ["run workflow.tidy-up", "workflow.tidy-up"],
    ["run my release notes", "workflow.release_notes"],
    ["run status with team Blue", "workflow.status team=Blue"],
    ["show the status", "git.status"],
    ["tidy up?", "-"],
    ["tidy up the docs", "-"],
    ["run tidy-up twice", "-"],
    ["don't run tidy-up", "-"],
  ]) {
    expect(await attempt(catalog, request, cwd), request).toBe(plan);
  }
  await expect(behest.ask("run status")).rejects.toMatchObject({ code: 82, data: { question: expect.any(String) } });
});

test("a plain word is a branch only if the repository has it", async () => {
  const { behest, git } = await project();
  for (const message of ["one", "two", "three"]) {
    git("commit", "-q", "--allow-empty", "-m", message);
    git("branch", `${message}s`);
  }
  git("branch", "feature/login");
  const subjects = async (request) => (await behest.ask(request, { yes: true })).job.output.map((row) => row.subject);
  expect(await subjects("commits on twos")).toEqual(["two", "one", "start"]);
  expect(await subjects("the first commit since ones")).toEqual(["two"]);
  expect((await behest.ask("diff feature/login")).plan.steps[0].with).toEqual({ ref: "feature/login" });
  await expect(behest.ask("commits on GitHub")).rejects.toMatchObject({ code: 78 });
  await expect(behest.ask("switch to TypeScript")).rejects.toMatchObject({ code: 78 });
});

test("the planner looks at nothing that the one who asks may not see", async () => {
  const { catalog, cwd } = await project();
  for (const request of ["the emails in users.csv", "show the readme", "commits on staging"]) {
    const plan = (allows) => planFromPhrases(catalog, request, { cwd, now: NOW, allows });
    expect((await plan(() => true)).steps).not.toEqual([]);
    await expect(plan(() => false)).rejects.toMatchObject({ code: 78 });
  }
});

test("reads run side by side, and a change keeps its place", async () => {
  const { behest } = await project();
  const needs = async (request) => (await behest.ask(request)).plan.steps.map((step) => step.needs);
  const { plan } = await behest.ask("show the tags, then the branches");
  expect(plan.steps[1]).toMatchObject({ after: ["tags"] });
  expect(await needs("show the tags and the branches")).toEqual([[], []]);
  expect(await needs("show the tags, then the branches")).toEqual([[], ["tags"]]);
  expect(await needs("show the tags, delete build.log and list the files")).toEqual([[], ["tags"], ["delete"]]);
});

test("quoted text stays text", async () => {
  const { behest, read } = await project();
  const { planner } = await behest.ask('write "${{ 1 + 1 }}, and then $(id)" to out.txt', { yes: true });
  expect([planner, read("out.txt")]).toEqual(["phrase", "${{ 1 + 1 }}, and then $(id)"]);
});

test("piped data is used, or the request is declined", async () => {
  const { behest } = await project();
  const output = async (request, stdin) => (await behest.ask(request, { stdin, yes: true })).job.output;
  expect(await output("sort by total and show the top 1", [{ total: 1 }, { total: 5 }])).toEqual([{ total: 5 }]);
  expect(await output("search for ERROR and count them", "ERROR a\nok\n")).toBe(1);
  expect(await output("count the lines", "a\nb\n")).toBe(2);
  await expect(output("list the branches", "a")).rejects.toThrow(/piped data/);
  await expect(output("sort by total", "total\n1\n")).rejects.toThrow(/piped is text/);
  await expect(output("sort by price", [{ total: 1 }])).rejects.toMatchObject({ code: 78 });
});

test("a named plan and a capability with no examples can be asked for", async () => {
  const { catalog, cwd, writeHome } = await project();
  const steps = [{ id: "hello", value: "${{ inputs.name }}" }];
  writeHome("plans/greet.yaml", { examples: ["say hello to {name}"], inputs: { name: { type: "string" } }, steps });
  const inputs = {
    state: { enum: ["open", "closed"], optional: true },
    created_after: { type: "string", format: "date", optional: true },
  };
  const list = { description: "List tickets", effect: "read", inputs, exec: { argv: ["true"] } };
  writeHome("capabilities/desk.yaml", { namespace: "desk", capabilities: { "ticket.list": list } });
  await catalog.refresh();
  expect(await attempt(catalog, "please say hello to Ann Lee", cwd)).toBe("workflow.greet name=Ann Lee");
  expect(await attempt(catalog, "show closed tickets since Monday", cwd)).toBe(
    "desk.ticket.list created_after=2026-03-16 state=closed",
  );
  expect(await attempt(catalog, "show tickets before Monday", cwd)).toBe("-");
});
