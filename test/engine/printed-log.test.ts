import { expect, test } from "vitest";
import { PrintedLog } from "../../src/engine/printed-log.ts";
import { lab } from "../support/lab.ts";

function logOf(writes) {
  const recorded = [];
  const log = new PrintedLog((stream, text) => recorded.push({ stream, text }));
  for (const [stream, text] of writes) log.write(stream, text);
  log.close();
  const textsOf = (wanted) => recorded.filter(({ stream }) => stream === wanted).map(({ text }) => text);
  return { recorded, textsOf };
}

const inChunks = (text, size) =>
  Array.from({ length: Math.ceil(text.length / size) }, (_, at) => ["stdout", text.slice(at * size, (at + 1) * size)]);
const numberedLines = (count) => Array.from({ length: count }, (_, at) => `line ${at + 1}\n`).join("");

test("a step that prints 80,000 lines and then its error has its start and its end in the log", async () => {
  const argv = ["sh", "-c", "seq -f 'compiling file %g' 80000; echo 'fatal: out of cheese' >&2; exit 2"];
  const box = lab({ build: { description: "Build", effect: "read", exec: { argv } } });
  await box.cli("lab", "build");
  const { data: events } = await box.cli("jobs", "logs", "last");
  const printed = events.flatMap(({ type, text }) => (type === "step.log" ? text : [])).join("");
  expect(printed).toMatch(/^compiling file 1\n.*characters are left out.*compiling file 80000\n/s);
  expect(printed).toContain("fatal: out of cheese\n");
  expect(printed.length).toBeLessThan(300_000);
});

test("a stray NUL in the middle of what a program prints does not end its log", async () => {
  const argv = ["sh", "-c", "seq 5000; head -c 1 /dev/zero; echo; echo 'the cause'; exit 2"];
  const box = lab({ build: { description: "Build", effect: "read", exec: { argv } } });
  expect((await box.cli("lab", "build")).error.message).toMatch(/the cause$/);
  expect((await box.cli("jobs", "logs", "last", "--human")).stdout).toContain("4000");
});

test.each([7, 1000, 65_536, 2_000_000])("in chunks of %i, what is kept and what is left out add up", (size) => {
  const text = numberedLines(50_000);
  const { recorded, textsOf } = logOf(inChunks(text, size));
  const gap = recorded.findLastIndex(({ stream }) => stream === "note");
  const leftOut = Number.parseInt(recorded[gap].text, 10);
  const tail = recorded
    .slice(gap + 1)
    .map(({ text }) => text)
    .join("");
  const head = textsOf("stdout").join("").slice(0, -tail.length);
  expect(head + tail).toBe(text.slice(0, head.length) + text.slice(head.length + leftOut));
  expect(tail.length).toBeGreaterThan(60_000);
});

test("what fits in the start and the end together is whole, with no note", () => {
  const text = numberedLines(22_000);
  const { textsOf } = logOf(inChunks(text, 5000));
  expect([textsOf("stdout").join(""), textsOf("note")]).toEqual([text, []]);
});

test("a flood on one stream does not push out the other's last words", () => {
  const flood = inChunks(numberedLines(50_000), 60_000);
  expect(logOf([...flood, ["stderr", "the cause\n"], ...flood]).textsOf("stderr")).toEqual(["the cause\n"]);
});

test.each(["", "x"])("no character is cut in half, after %j", (start) => {
  const { textsOf } = logOf([["stdout", `${start}${"😀".repeat(200_000)}${start}`]]);
  expect(textsOf("stdout").map((text) => text.isWellFormed())).toEqual([true, true]);
});

test("notices are kept however much was printed, each once, up to a number of their own", () => {
  const notices = Array.from({ length: 1000 }, (_, at) => ["notice", `Passed over ${at >> 1}.`]);
  const kept = logOf([["stdout", numberedLines(50_000)], ...notices]).textsOf("notice");
  expect([kept.length, kept[99], kept[100]]).toEqual([101, "Passed over 99.", expect.stringContaining("more notices")]);
});
