import { appendFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { library } from "../../support/library.ts";
import { FORMS, isLinux, NOT_UTF8, randomLine, records, seeded, tool, writeTree } from "../../support/trees.ts";

const linesOf = (text) => text.replaceAll("\r", "").replace(/\n$/, "");

describe.skipIf(!isLinux)("against grep, wc, head and tail", () => {
  test.each([1, 2])("a search of a tree gives grep's lines (seed %i)", async (seed) => {
    const { call, cwd } = await library();
    writeTree(cwd, seeded(seed), { stems: [NOT_UTF8] });
    const searches = [
      ["-F", { pattern: "a.b" }],
      ["-F", { pattern: "é" }],
      ["-Fi", { pattern: "RENÉ", ignore_case: true }],
      ["-E", { pattern: "^(ok|ERROR) +a+", regex: true }],
      ["-Ei", { pattern: "error[^=]*=1", regex: true, ignore_case: true }],
    ];
    for (const [flags, args] of searches) {
      const printed = tool(["grep", "-rnZ", flags, "-e", args.pattern, "."], { cwd });
      const expected = [...printed.matchAll(/\.\/([^\0]*)\0(\d+):([^\r\n]*)\r?\n/g)].map((match) =>
        match.slice(1).join("|"),
      );
      const rows = await call("text.search", args);
      expect(expected.length).toBeGreaterThan(0);
      expect(rows.map(({ path, line, text }) => `${path.replace("./", "")}|${line}|${text}`).sort()).toEqual(
        expected.sort(),
      );
      const occurrences = records(tool(["grep", "-roh", flags, "-e", args.pattern, "."], { cwd }), "\n");
      expect(await call("text.occurrences", args)).toBe(occurrences.length);
    }
  });

  test.each(Object.keys(FORMS))("a file of many blocks in %s reads as its text does", async (form) => {
    const { call, write } = await library();
    const random = seeded(form.length);
    const lineEnd = random.pick(["\n", "\r\n"]);
    const input = Array.from({ length: 30_000 }, () => `${randomLine(random)} fin${lineEnd}`).join("");
    const path = write("file", FORMS[form](input));
    const judge = (...argv) => linesOf(tool(argv, { input }));

    const rows = await call("text.search", { path, pattern: "René €" });
    expect(rows.map(({ line, text }) => `${line}:${text}`).join("\n")).toBe(judge("grep", "-nF", "René €"));
    for (const [unit, flag] of Object.entries({ lines: "-l", words: "-w", characters: "-m" })) {
      expect(await call("text.count", { path, unit }), unit).toBe(Number(judge("wc", flag)));
    }
    for (const lines of [1, 20_000, 40_000]) {
      expect(await call("fs.head", { path, lines })).toBe(judge("head", "-n", `${lines}`));
      expect(await call("fs.tail", { path, lines })).toBe(judge("tail", "-n", `${lines}`));
    }
    if (!form.includes("gzip")) expect((await call("fs.read", { path })).replace(/^\ufeff/, "")).toBe(input);
  });

  test.each(["", "\n", "\n\n", "a", "\na", "a\n\nb\n\n", "a\rb\n"])("the ends of %j", async (input) => {
    const { call, write } = await library();
    for (const path of [write("plain", input), write("packed", gzipSync(input))]) {
      expect(await call("text.count", { path })).toBe(Number(tool(["grep", "-c", ""], { input })));
      for (const end of ["head", "tail"]) {
        expect(await call(`fs.${end}`, { path, lines: 2 })).toBe(tool([end, "-n2"], { input }).replace(/\n$/, ""));
      }
    }
  });
});

test.each([
  ["UTF-16 with no mark", Buffer.from("ERROR one\n", "utf16le"), /byte-order mark/],
  ["a cut gzip file", gzipSync("ERROR one\n".repeat(99)).subarray(0, 25), /Cannot unpack/],
  ["bzip2", Buffer.from("BZh91AY&SY\xc1\xc0", "latin1"), /not text/],
])("%s is refused", async (_name, bytes, cause) => {
  const { call, write } = await library();
  const path = write("file", bytes);
  await expect(call("text.search", { path, pattern: "ERROR" })).rejects.toThrow(cause);
  for (const id of ["text.count", "fs.head", "fs.tail"]) await expect(call(id, { path })).rejects.toThrow(cause);
});

test("a log that mixes encodings loses no line, and an encoding that behest lacks is no reason to miss ASCII", async () => {
  const { call, write } = await library();
  write("mixed.log", Buffer.concat([FORMS["windows-1252"]("René paid\n"), Buffer.from("René left\n")]));
  expect((await call("text.search", { pattern: "René" })).map(({ text }) => text)).toEqual(["René paid", "René left"]);

  const cyrillic = [..."не удалось открыть файл настроек"].map((letter) =>
    letter === " " ? 32 : letter.charCodeAt(0) - 0x350,
  );
  const path = write("ru.log", Buffer.concat([Buffer.from("ERROR "), Buffer.from(cyrillic)]));
  expect(await call("text.occurrences", { path, pattern: "ERROR" })).toBe(1);
  await expect(call("text.search", { path, pattern: "файл" })).rejects.toThrow(/cp1251/);
});

test("a folder's credential files and binary files are passed over with a notice, unless one is named", async () => {
  const { behest, call, write } = await library();
  write(".env", "TOKEN=made-up\n");
  write("deploy.pem", "-----BEGIN PRIVATE KEY-----\nTOKEN\n");
  write("old.log.gz", gzipSync("TOKEN\n"));
  write("rotated.log.gz", gzipSync("other\n".repeat(99)).subarray(0, 25));
  write("photo.png", "\0TOKEN");
  write("secrets.yaml.gz", gzipSync("TOKEN\n"));
  write("wide.txt", FORMS["utf-16le"]("TOKEN\n"));
  for (const id of ["text.search", "text.files"]) {
    const { job } = await behest.run(id, { pattern: "TOKEN" });
    expect(job.output.map(({ path }) => path)).toEqual(["old.log.gz", "wide.txt"]);
    expect(JSON.stringify(job.notices)).toMatch(
      /credentials.*\.env, deploy\.pem, secrets.*binary.*photo\.png.*cut short.*rotated/,
    );
  }
  expect(await call("text.occurrences", { path: ".env", pattern: "TOKEN" })).toBe(1);
});

test("a line or a result that is too large is refused within a small heap, and can still be counted", async () => {
  const { cli, write } = await library();
  const small = { env: { NODE_OPTIONS: "--max-old-space-size=256" } };
  const path = write("huge", Buffer.alloc(70 * 2 ** 20, "word "));
  expect((await cli("text", "search", "--pattern", "x", "--path", path, small)).stdout).toMatch(
    /line of more than 64 MiB/,
  );
  const edit = ["text", "replace", "--pattern", "o", "--replacement", "0", "--path", path, "--yes"];
  expect((await cli(...edit, small)).stdout).toMatch(/line of more than 64 MiB/);
  expect((await cli("text", "count", "--path", path, small)).data).toBe(1);
  write("huge", Buffer.alloc(70 * 2 ** 20, `${"word ".repeat(200)}\n`));
  appendFileSync(path, "\nneedle");
  expect((await cli("text", "search", "--pattern", "word", "--path", path, small)).stdout).toMatch(
    /result would be more/,
  );
  expect((await cli("text", "search", "--pattern", "needle", "--path", path, small)).data).toHaveLength(1);
});
