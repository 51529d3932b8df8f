import { expect, test } from "vitest";
import { sandbox } from "../../support/sandbox.ts";

const NAMES = ["My Notes.txt", "Notes.txt", "file 1.txt", "1.txt", "a.txt", "old folder/b.log", "old/c.log"];

async function untidyFolder() {
  const box = sandbox();
  for (const name of [...NAMES, "empty/full.txt"]) box.write(name, "The End\n");
  box.write("blank.txt", "");
  const behest = await box.open();
  const run = async (request) => (await behest.execute((await behest.ask(request)).plan.id, { yes: true })).job;
  return { ...box, behest, run };
}

test.each([
  ["delete My Notes.txt", "My Notes.txt"],
  ["move My Notes.txt into old", "My Notes.txt"],
  ["count the words in My Notes.txt", "My Notes.txt"],
  ["delete file 1.txt", "file 1.txt"],
  ["delete the .log files in old folder", "old folder"],
])("%j asks for quotes around %j", async (request, name) => {
  const { behest } = await untidyFolder();
  await expect(behest.ask(request)).rejects.toMatchObject({
    code: 78,
    message: expect.stringContaining(`"${name}" needs quotes`),
  });
});

test.each([
  "delete The Notes.txt",
  "rename a.txt to The End.txt",
  "rename a.txt to File 2.txt",
  "rename a.txt to my list.txt",
  "rename a.txt to a copy.txt",
  "find files named my list.txt",
  "which files contain The End",
  "list files in hidden",
  "find files in newest",
  "find files in folders",
])("%j is declined", async (request) => {
  await expect((await untidyFolder()).behest.ask(request)).rejects.toMatchObject({ code: 78 });
});

test.each([
  ['delete "My Notes.txt"', "My Notes.txt"],
  ["delete my a.txt", "a.txt"],
  ["Delete the file 'file 1.txt'", "file 1.txt"],
])("%j deletes only %j", async (request, deleted) => {
  const { run, exists } = await untidyFolder();
  await run(request);
  expect(NAMES.filter((name) => !exists(name))).toEqual([deleted]);
});

test.each([
  "list files in empty",
  "list all files that are in empty",
  "find .txt files inside empty",
  "find files in the empty folder",
])("%j looks in the folder of that name", async (request) => {
  const { run } = await untidyFolder();
  expect((await run(request)).output.map(({ path }) => path)).toEqual(["empty/full.txt"]);
});
