import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseDotenv } from "../../src/home/dotenv-syntax.ts";

test.each([
  ["A=1\n   \nB=2\n", { A: "1", B: "2" }],
  ["A=1\n  # a comment\nB=2\n", { A: "1", B: "2" }],
  ["\t\n#A=1\n  B=2", { B: "2" }],
  ["B=p4ss#word99\n", { B: "p4ss#word99" }],
  ["B=#abc\nC= # none\nD=x # note\nE=\nF=1", { B: "#abc", C: "", D: "x", E: "", F: "1" }],
  ["export A=1\nexport\tB = two words \nexport A\n", { A: "1", B: "two words" }],
  ["A=1\r\nB='2'\rC=3\r", { A: "1", B: "2", C: "3" }],
  ["A='x # y' # it's a note\nB=`it's`\nC=it's\n", { A: "x # y", B: "it's", C: "it's" }],
  ['A="one\ntwo"\nB="one\\ntwo"\nC=\'one\\ntwo\'\n', { A: "one\ntwo", B: "one\ntwo", C: "one\\ntwo" }],
  ['A="say \\"hi\\""\nB="C:\\dir\\"\nC="x"\n', { A: 'say "hi"', B: "C:\\dir\\", C: "x" }],
  ["A=a=b==\nB=$A\nA=last\n", { A: "last", B: "$A" }],
  ["```env\nA=\u00a01\u00a0\n```\n", { A: "1" }],
])("%j", (text, variables) => {
  expect(parseDotenv(text, ".env")).toEqual(variables);
});

test.each([
  ["A=1\nhunter2\nB=2\n", ".env:2: The line is not NAME=value."],
  ["A: hunter2\n", ".env:1: The line is not NAME=value."],
  ['A="hunter2\nB="x"\n', ".env:1: The quotes around the value of A do not match."],
  ["\nA='hunter2'more\n", ".env:2: The quotes around the value of A do not match."],
  ["A=“hunter2”\n", ".env:1: The value of A is in curly quotes."],
])("%j is refused, without its value", (text, message) => {
  expect(() => parseDotenv(text, ".env")).toThrow(expect.objectContaining({ type: "config_error", message }));
});

test("a file that a shell can read means what it means to the shell", () => {
  const textOf = (characters) => fc.string({ unit: fc.constantFrom(...characters), maxLength: 8 });
  const value = fc.oneof(
    textOf("aB3#=:/@%+,.-é"),
    textOf('a #="\\$\n').map((text) => `'${text}'`),
    textOf(["a", " ", "#", "'", "=", '\\"a', "\n"]).map((text) => `"${text}"`),
  );
  const before = fc.constantFrom("", "  ", "export ", "\n", "  \n", "\t# it's a note\n");
  const after = fc.constantFrom("", " ", " # note", "\t#'");
  const lines = fc.sample(fc.tuple(before, value, after), { seed: 1, numRuns: 500 });
  const text = lines.map(([start, written, end], n) => `${start}V${n}=${written}${end}\n`).join("");
  const print = `printf '%s\\0' ${lines.map((_, n) => `"$V${n}"`).join(" ")}`;
  const printed = execFileSync("sh", ["-c", text + print], { encoding: "utf8" });
  expect(Object.values(parseDotenv(text, ".env"))).toEqual(printed.split("\0").slice(0, -1));
});
