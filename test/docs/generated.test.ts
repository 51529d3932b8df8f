// These files are generated from the code. `npm run generate` writes them again.
import { expect, test } from "vitest";
import { toJSONSchema } from "zod";
import { builtinTypes } from "../../scripts/builtin-types.ts";
import { configShape } from "../../src/home/config-file.ts";
import { packageFile } from "../../src/home/files.ts";
import { manifestShape } from "../../src/plan/manifest-schema.ts";
import { planShape } from "../../src/plan/plan-schema.ts";
import { sandbox } from "../support/sandbox.ts";

test.each([
  ["config", configShape],
  ["manifest", manifestShape],
  ["plan", planShape],
])("schemas/%s.json is current", async (name, shape) => {
  const schema = { title: `behest ${name}`, ...toJSONSchema(shape, { io: "input", target: "draft-7" }) };
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(`../../schemas/${name}.json`);
});

test("the types of the built-ins are current", async () => {
  const types = builtinTypes(packageFile("capabilities"));
  await expect(types).toMatchFileSnapshot("../../src/builtins/types.generated.ts");
});

const cell = (text) => text.replaceAll("|", "\\|").replaceAll("\n", " ");

const argumentOf = ({ name, required, variadic }) => {
  const word = `${name}${variadic ? "…" : ""}`;
  return required ? `<${word}>` : `[${word}]`;
};

function tableOf({ arguments: operands, options }) {
  const describe = ({ description, choices, default: fallback }) =>
    [description, choices?.join(", "), fallback !== undefined && `default: ${JSON.stringify(fallback)}`]
      .filter(Boolean)
      .join("; ");
  const rows = [
    ...operands.filter(({ description }) => description).map((operand) => [argumentOf(operand), operand.description]),
    ...options.map((option) => [option.flags, describe(option)]),
  ].map(([name, meaning]) => `| \`${cell(name)}\` | ${cell(meaning)} |`);
  return rows.length > 0 ? [["| Argument | Meaning |", "|---|---|", ...rows].join("\n")] : [];
}

function sectionsOf(command, path) {
  const words = [...path, command.name];
  const usage = [...words, ...command.arguments.map(argumentOf)].join(" ");
  return [
    `${path.length > 1 ? "###" : "##"} \`${usage}\``,
    `${command.description.replace(/\.$/, "")}.`,
    ...tableOf(command),
    ...command.commands.flatMap((inner) => sectionsOf(inner, words)),
  ];
}

test("docs/reference/commands.md is current", async () => {
  const { data } = await sandbox().cli("--help-json");
  const page = [
    "# Commands",
    "Generated from `behest --help-json` by `npm run generate`. These flags work with every command:",
    ...tableOf(data),
    ...data.commands.flatMap((command) => sectionsOf(command, ["behest"])),
  ];
  await expect(`${page.join("\n\n")}\n`).toMatchFileSnapshot("../../docs/reference/commands.md");
});
