import { readdirSync } from "node:fs";
import { join } from "node:path";
import { compileFile } from "../src/catalog/compile-file.ts";
import type { Schema } from "../src/core/schema.ts";
import type { Capability } from "../src/plan/capability.ts";
import { isRequired } from "../src/plan/inputs.ts";

/** An argument is a plain number, but a result may be too large for one. */
type NumberType = "number" | "number | bigint";

function typeOf(schema: Schema, numberType: NumberType): string {
  if (schema.enum) return schema.enum.map((choice) => JSON.stringify(choice)).join(" | ");
  if (!schema.type || schema.stream) return "Value";
  const types = [schema.type].flat().map((type) => {
    if (type === "integer" || type === "number") return numberType;
    if (type === "array") return `Array<${typeOf(schema.items ?? {}, numberType)}>`;
    if (type !== "object") return type;
    if (!schema.properties) return "Fields";
    const fields = Object.entries(schema.properties).map(
      ([name, field]) => `${name}${field.optional ? "?" : ""}: ${typeOf(field, numberType)}`,
    );
    return `{ ${fields.join("; ")} }`;
  });
  return types.join(" | ");
}

/** Several capabilities can share a built-in. An argument is then certain only if each of them gives it. */
function declare(builtin: string, users: Capability[]): string {
  const inputs = Object.entries(Object.assign({}, ...users.map((user) => user.inputs)) as Capability["inputs"]);
  const args = inputs.map(([name, input]) => {
    const isCertain = users.every(
      ({ inputs: { [name]: own } }) => own && (isRequired(own) || own.default !== undefined),
    );
    return `      ${name}${isCertain ? "" : "?"}: ${typeOf(input, "number")};\n`;
  });
  const output = typeOf(users[0]?.output ?? {}, "number | bigint");
  const argsType = args.length > 0 ? `{\n${args.join("")}    }` : "Record<string, never>";
  return `  "${builtin}": {\n    args: ${argsType};\n    output: ${output};\n  };\n`;
}

/** The text of `src/builtins/types.generated.ts`: each built-in's arguments and output, as its manifest declares them. */
export function builtinTypes(folder: string): string {
  const capabilities = readdirSync(folder).flatMap(
    (name) => compileFile({ holds: "manifests", layer: "bundled" }, join(folder, name)).capabilities,
  );
  const builtins = new Set(capabilities.flatMap(({ builtin }) => builtin ?? []));
  const usersOf = (builtin: string) => capabilities.filter((capability) => capability.builtin === builtin);
  return `// Generated from capabilities/*.yaml by \`npm run generate\`.
import type { Fields, Value } from "../core/value.ts";

export interface BuiltinTypes {
${[...builtins].map((builtin) => declare(builtin, usersOf(builtin))).join("")}}
`;
}
