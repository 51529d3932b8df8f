import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { library } from "../../support/library.ts";
import { FORMS, isLinux, randomText, seeded, tool } from "../../support/trees.ts";

test.skipIf(!isLinux).each([
  ["^", "> "],
  ["$", ";"],
  ["^$", "empty"],
  [".*", "[$&]"],
  ["a*", "-"],
  ["\\s+$", ""],
  ["^\\s*", "\t"],
  ["[^=]*=", "key:"],
  ["(ok|error) (\\S+)", "$2 $1"],
  ["(x)=(2)?", "$10$2"],
])("replacing %j with %j gives what sed gives", async (pattern, replacement) => {
  const { call, write, read } = await library();
  const script = `s/${pattern}/${replacement.replace("$&", "&").replace(/\$(\d)/g, "\\$1")}/g`;
  const random = seeded(pattern.length);
  for (const text of ["a\nb\n", "", "\n", ...Array.from({ length: 6 }, () => randomText(random, "\n"))]) {
    // After an empty match, GNU sed steps by a byte and so splits a character. It is given ASCII for that case.
    const input = pattern === "a*" ? text.replace(/[^\0-~]/g, "a") : text;
    const expected = tool(["sed", "-E", script], { input });
    for (const lineEnd of ["\n", "\r\n"]) {
      write("file", input.replaceAll("\n", lineEnd));
      await call("text.replace", { path: "file", pattern, replacement, regex: true, allow_none: true });
      expect(read("file"), JSON.stringify(input)).toBe(expected.replaceAll("\n", lineEnd));
    }
  }
});

test.each([
  ["a\nb\n", { pattern: "a\nb", replacement: "c" }, "c\n"],
  ["a\r\nb\r\n", { pattern: "a\\nb", replacement: "c\nd", regex: true }, "c\r\nd\r\n"],
  ["a\r\nb\n", { pattern: "$", replacement: "!", regex: true }, "a!\r\nb!\n"],
  ["a\r\nb\r\n", { pattern: "\\r", replacement: "", regex: true }, "a\nb\n"],
  ["<\na\n>\n", { pattern: "(?s)<.*>", replacement: "-", regex: true }, "-\n"],
  ["a\n b\n", { pattern: "a\\s+b", replacement: "c", regex: true, multiline: true }, "c\n"],
  ["a\nb\n", { pattern: "^", replacement: ">", regex: true, multiline: true }, ">a\n>b\n"],
  ["v1\n", { pattern: "v(?P<n>\\d)", replacement: "$<n> costs $$5, $5", regex: true }, "1 costs $5, $5\n"],
])("%j with %j", async (before, args, after) => {
  const { call, write, read } = await library();
  write("file", before);
  await call("text.replace", { path: "file", ...args });
  expect(read("file")).toBe(after);
});

test.each(Object.keys(FORMS).filter((form) => !form.includes("gzip")))("edits keep %s", async (form) => {
  const { call, write } = await library();
  const start = "plain line\r\n".repeat(30_000);
  const path = write("file", FORMS[form](`${start}René paid 5 €`));
  await call("text.replace", { path, pattern: "René", replacement: "Zoë" });
  await call("fs.append", { path, content: "café\nend" });
  expect(readFileSync(path).equals(FORMS[form](`${start}Zoë paid 5 €\r\ncafé\r\nend\r\n`))).toBe(true);
});

test.each([
  ["a character that the encoding lacks", FORMS["windows-1252"]("René paid\n"), /cannot hold/],
  ["UTF-16 with no mark", Buffer.from("René paid\n", "utf16le"), /byte-order mark/],
  ["gzip", gzipSync("René paid\n"), /compressed|not text/],
])("an edit is refused for %s, and changes nothing", async (_name, bytes, cause) => {
  const { call, write } = await library();
  const path = write("file", bytes);
  await expect(call("text.replace", { path, pattern: "paid", replacement: "日本" })).rejects.toThrow(cause);
  await expect(call("fs.append", { path, content: "日本" })).rejects.toThrow(cause);
  expect(readFileSync(path).equals(bytes)).toBe(true);
});

test("sed's way to write a group is refused", async () => {
  const { call, write } = await library();
  const args = { path: write("file", "ab"), pattern: "(a)", replacement: "\\1\\1", regex: true };
  await expect(call("text.replace", args)).rejects.toThrow(/Write \$1/);
});

test("matching nothing fails, unless that is allowed or another item matches", async () => {
  const { call, behest, write } = await library();
  write("a", "1.0");
  write("b", "other");
  const args = { pattern: "1.0", replacement: "2.0" };
  await expect(call("text.replace", { path: "b", ...args })).rejects.toThrow(/Nothing in b matches/);
  expect(await call("text.replace", { path: "b", ...args, allow_none: true })).toEqual({ path: "b", replaced: 0 });
  const steps = [{ id: "bump", use: "text.replace", for_each: ["a", "b"], with: { path: "${{ item }}", ...args } }];
  expect((await behest.execute({ steps }, { yes: true })).job.status).toBe("succeeded");
  expect((await behest.execute({ steps }, { yes: true })).job.status).toBe("failed");
});
