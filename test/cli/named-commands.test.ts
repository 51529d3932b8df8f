import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";

const SOURCE = join(import.meta.dirname, "../../src");
/** A command line in backticks, up to its end or its line's. Comments have them too, and should be as true. */
const COMMAND_LINE = /`behest ([a-z][^`\n]*)`/g;

const flagsOf = ({ options }) => options.flatMap(({ flags }) => flags.match(/--[\w-]+/g));

test("every command and flag that a message names exists", async () => {
  const box = sandbox();
  const { data: program } = await box.cli("--help-json");
  const namespaces = (await (await box.open()).catalog.namespaces()).map(({ name }) => name);

  function exists(line) {
    const [first, second = ""] = line.replace(/\\$/, "").split(" ");
    if (first === "run" || first === "help" || namespaces.includes(first)) return true;
    const command = program.commands.find(({ name }) => name === first);
    if (!command) return false;
    const inner = command.commands?.find(({ name }) => name === second);
    const needsInner = command.commands?.length > 0 && command.arguments.length === 0 && /^[a-z-]+$/.test(second);
    if (needsInner && !inner && !second.startsWith("-")) return false;
    const known = ["--help", ...[program, command, inner ?? command].flatMap(flagsOf)];
    return (line.match(/--[a-z][\w-]*/g) ?? []).every((flag) => known.includes(flag));
  }

  const files = readdirSync(SOURCE, { recursive: true, encoding: "utf8" }).filter((file) => /\.tsx?$/.test(file));
  const lines = files.flatMap((file) =>
    Array.from(readFileSync(join(SOURCE, file), "utf8").matchAll(COMMAND_LINE), ([, line]) => line),
  );
  // A template literal that is a sentence about behest starts in the same way.
  const commands = lines.filter((line) => !/^(reads|is|has|cannot|does) /.test(line));
  expect(commands.length).toBeGreaterThan(100);
  expect(commands.filter((line) => !exists(line))).toEqual([]);
});
