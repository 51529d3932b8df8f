import { expect, test } from "vitest";
import { library } from "../../support/library.ts";
import { sandbox } from "../../support/sandbox.ts";

test("\\w is any letter, as in sed", async () => {
  const { call, write, read } = await library();
  write("a.txt", "naïve café-bar\n");
  await call("text.replace", { path: "a.txt", regex: true, pattern: "\\w+\\W([\\w-]+)", replacement: "<$1>" });
  expect(read("a.txt")).toBe("<café-bar>\n");
});

test.each([
  ["text.replace", { pattern: "\\bcaf\\b", replacement: "X" }, /letters a to z/],
  ["text.search", { pattern: "\\bcafé\\b" }, /letters a to z/],
  ["text.replace", { pattern: "(c)", replacement: "${1}0" }, /could be a group/],
  ["text.search", { pattern: "\\r$" }, /one line at a time/],
  ["text.search", { pattern: "caf\\r?\\nok" }, /one line at a time/],
])("%s refuses %j, which would differ from sed and grep", async (id, args, cause) => {
  const { call, write } = await library();
  write("a.txt", "café caf\r\nok\r\n");
  await expect(call(id, { path: "a.txt", regex: true, ...args })).rejects.toThrow(cause);
});

test.each([
  ["data.read", {}],
  ["fs.head", {}],
  ["text.search", { pattern: "René" }],
  ["text.replace", { pattern: "René", replacement: "Zoé" }],
  ["fs.append", { content: "Zoé,2" }],
])("%s says that it took a file to be Windows-1252", async (use, args) => {
  const box = sandbox();
  box.write("a.csv", Buffer.from("name,n\nRen\xe9,1\n", "latin1"));
  const plan = { steps: [{ id: "a", use, with: { path: "a.csv", ...args } }] };
  const { job } = await (await box.open()).execute(plan, { yes: true });
  expect(job.notices.join()).toContain("Windows-1252");
});

test("plain text is not written under a compressed name", async () => {
  const { call } = await library();
  await expect(call("data.write", { path: "o.csv.gz", value: [{ a: 1 }], format: "csv" })).rejects.toThrow(
    /compressed/,
  );
});

test("to find folders is to find them at any depth", async () => {
  const box = sandbox();
  box.write("a/b/c", "");
  const behest = await box.open();
  const { job } = await behest.execute((await behest.ask("find folders")).plan.id, { yes: true });
  expect(job.output.map(({ path }) => path)).toEqual(["a", "a/b"]);
});
