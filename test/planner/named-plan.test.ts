import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";

/** Saves the plan for a request, or for a definition, as `workflow.saved`. */
async function saved(source, files = []) {
  const box = sandbox();
  for (const path of files) box.write(path, `${path}\n`);
  const behest = await box.open();
  const { plan } = await (typeof source === "string" ? behest.ask(source) : behest.plan(source));
  const { inputs } = await behest.plans.save(plan.id, "saved");
  const call = async (args) => (await behest.run("workflow.saved", args, { yes: true })).job;
  return { ...box, behest, inputs, call, left: () => files.filter(box.exists) };
}

test.each(["a.txt", "./a.txt"])("the file that is copied is the one that is deleted, also as %s", async (again) => {
  const { inputs, call, left } = await saved(`copy a.txt to a.bak and then delete ${again}`, ["a.txt", "b.txt"]);
  expect(inputs).toEqual(["from", "to"]);
  await call({ from: "b.txt", to: "b.bak" });
  expect(left()).toEqual(["a.txt"]);
});

test("the copy that is shown is the new one", async () => {
  const { call } = await saved("copy a.txt to n.txt and then show the first 2 lines of n.txt", ["a.txt", "b.txt"]);
  expect((await call({ from: "b.txt", to: "o.txt" })).output.head).toBe("b.txt");
});

test("a value in a list follows its input, and equal counts stay apart", async () => {
  const steps = [
    { id: "head", use: "fs.head", with: { path: "a.txt", lines: 3 } },
    { id: "find", use: "fs.find", with: { limit: 3 } },
    { id: "echo", use: "sys.run", with: { program: "echo", args: ["a.txt"] } },
  ];
  const { inputs, call } = await saved({ steps, output: "${{ steps.echo.output }}" }, ["a.txt", "b.txt"]);
  expect(inputs).toEqual(expect.arrayContaining(["lines", "limit"]));
  expect(JSON.stringify((await call({ path: "b.txt" })).output)).toContain("b.txt");
});

test("an archive's format follows its new name", async () => {
  const { call, read } = await saved("zip docs to d.zip and then delete the docs folder", ["docs/a"]);
  expect((await call({ to: "d.tar" })).status).toBe("succeeded");
  expect(read("d.tar")).toContain("ustar");
});

test("a format that was chosen for one name is not written under another", async () => {
  const { behest, read } = await saved("list the files and save them to all.csv", ["a.txt"]);
  await behest.execute((await behest.ask("list the files and save them to all.json")).plan.id, { yes: true });
  expect(JSON.parse(read("all.json"))).toMatchObject([{ name: "a.txt" }]);
});

test.each(["asked", "called"])("a saved delete matches a new pattern exactly when it is %s", async (how) => {
  const { behest, call, left } = await saved("find files named core and delete them", ["a.log", "B.LOG", "c.Log"]);
  if (how === "called") await call({ glob: "*.LOG" });
  else {
    const { plan } = await behest.ask("find files named *.LOG and delete them, with names in that letter case");
    await behest.execute(plan.id, { yes: true });
  }
  expect(left()).toEqual(["a.log", "c.Log"]);
});
