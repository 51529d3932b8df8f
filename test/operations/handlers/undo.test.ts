import { expect, test } from "vitest";
import { inOrder, project } from "../../builtins/undo/support.ts";

const shell = (script) => ({ program: "sh", args: ["-c", script] });
const edit = (content) => ["fs.write", { path: "a.txt", content, overwrite: true }];

test("each undo takes the last job here that changed something, and is neither an undo nor undone", async () => {
  const { run, undo, behest, read, cwd } = await project();
  const first = await run(edit("first"));
  await run(edit("second"));
  await run(["fs.read", { path: "a.txt" }], ["fs.mkdir", { path: "logs" }]);
  await run(["fs.delete", { path: "missing" }]);
  await behest.as({ cwd: `${cwd}/logs` }).run("fs.delete", { path: "x.log" }, { yes: true });
  await expect(undo(first.id)).rejects.toMatchObject({ code: 82, data: { blocked: [{ step: "s0" }] } });
  await undo();
  expect(read("a.txt")).toBe("first");
  await undo();
  expect(read("a.txt")).toBe("one\n");
  await expect(undo()).rejects.toMatchObject({ code: 92 });
});

test("a last job that cannot be undone is not passed over", async () => {
  const { run, undo } = await project();
  await run(edit("first"));
  const { id } = await run(["sys.run", shell("touch made")]);
  await expect(undo()).rejects.toMatchObject({
    code: 82,
    message: `Job ${id} cannot be undone: s0, as it names no undo.`,
  });
});

test("a written undo wins over the record, and runs in its place among the others", async () => {
  const { run, undo, behest, read, exists } = await project();
  const logUndo = { use: "sys.run", with: shell("cat a.txt b.txt > seen") };
  await run(
    edit("first"),
    ["fs.write", { path: "c.txt", content: "c" }, { undo: logUndo }],
    ["fs.delete", { path: "b.txt" }],
  );
  const { plan } = await behest.undo.plan();
  expect(plan.steps.map(({ description }) => description)).toEqual([
    "Bring back b.txt",
    "Undo s1",
    "Restore the content of a.txt",
  ]);
  await undo();
  expect([read("seen"), read("a.txt"), exists("c.txt")]).toEqual(["firsttwo\n", "one\n", true]);
});

test("after an undo that failed half way, the next makes only the steps that are left", async () => {
  const { run, undo, behest, read, write } = await project();
  const undoneBy = (script) => ["sys.run", shell("true"), { undo: { use: "sys.run", with: shell(script) } }];
  await run(undoneBy("test -e go && echo first >> undone"), undoneBy("echo second >> undone"));
  const { plan } = await behest.undo.plan();
  expect((await behest.execute(plan.id, { yes: true })).job.status).toBe("failed");
  write("go", "");
  await undo();
  expect(read("undone")).toBe("second\nfirst\n");
});

test("what an agent wrote as its undo runs only for a person who names its job", async () => {
  const { behest, undo, exists } = await project({
    config: { policy: { rules: [{ match: "fs.*", action: "allow" }] } },
  });
  const agent = behest.as({ actor: { name: "bot", surface: "library", agent: true } });
  const steps = inOrder([...edit("first"), { undo: { use: "sys.run", with: shell("touch made") } }]);
  const { job } = await agent.execute({ steps });
  await expect(undo()).rejects.toMatchObject({ code: 85 });
  await undo(job.id);
  expect(exists("made")).toBe(true);
});

test("a command that cannot be undone is given by its name", async () => {
  const { behest } = await project();
  await behest.run("sys.run", { program: "touch", args: ["t"] }, { yes: true });
  await expect(behest.undo.plan()).rejects.toThrow("cannot be undone: sys.run, as it names no undo");
});
