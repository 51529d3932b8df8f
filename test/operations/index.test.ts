import { expect, test } from "vitest";
import { OPERATIONS } from "../../src/operations/index.ts";
import { sandbox } from "../support/sandbox.ts";

const all = Object.entries(OPERATIONS).flatMap(([group, operations]) =>
  Object.entries(operations).map(([name, operation]) => ({ group, name, ...operation })),
);

test("an agent is refused every operation of the owner's, whatever its input", async () => {
  const agent = await sandbox().open({ actor: { name: "bot", agent: true } });
  for (const { group, name } of all.filter(({ role }) => role === "owner")) {
    await expect(agent[group][name](), `${group}.${name}`).rejects.toMatchObject({ type: "denied" });
  }
});

test("a viewer is refused every operation that plans or runs", async () => {
  const viewer = (await sandbox().open()).as({ role: "viewer" });
  for (const { group, name } of all.filter(({ role }) => role === "agent")) {
    await expect(viewer[group][name](), `${group}.${name}`).rejects.toMatchObject({ type: "denied" });
  }
  expect(await viewer.jobs.list()).toEqual([]);
});

test("a misspelt method is a TypeError", async () => {
  const behest = await sandbox().open();
  expect(() => behest.jobs.cancle("x")).toThrow(TypeError);
});

test("no operation declares a name twice", () => {
  for (const { args = [], options = [] } of all) {
    const names = [...args, ...options].map(({ name }) => name);
    expect(names).toEqual([...new Set(names)]);
  }
});
