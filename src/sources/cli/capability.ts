import type { Schema } from "../../core/schema.ts";
import { asTemplate } from "../../expression/template.ts";
import type { CapabilityDefinition, Exec } from "../../plan/capability.ts";
import type { Input, Inputs } from "../../plan/inputs.ts";
import { toName } from "../source.ts";
import type { Flag, HelpPage, HelpParameter } from "./page.ts";

const DESCRIPTION_LENGTH = 240;

/** Makes one short line of a help text, which is wrapped and may be several paragraphs long. */
function shorten(text = ""): string {
  const line = text.replace(/\s+/g, " ").trim();
  if (line.length <= DESCRIPTION_LENGTH) return line;
  const cut = line.slice(0, DESCRIPTION_LENGTH);
  return cut.includes(". ") ? cut.slice(0, cut.lastIndexOf(". ") + 1) : `${cut.slice(0, cut.lastIndexOf(" "))}…`;
}

/** Defaults stay with the program: an input that is left out adds nothing to the command line. */
function toInput({
  type,
  choices,
  many,
  isPath,
  required,
  description,
  bare,
  arity,
}: HelpParameter & Partial<Flag>): Input {
  const value: Schema = { type, ...(choices && { enum: choices }), ...(isPath && { format: "path" }) };
  const single = bare
    ? { ...value, type: [type, "boolean"], ...(choices && { enum: [...choices, true, false] }) }
    : value;
  return {
    ...(many ? { type: "array", items: value } : (single as Schema)),
    ...(arity && { minItems: arity, maxItems: arity }),
    ...(!required && { optional: true }),
    ...(description && { description: shorten(description) }),
  };
}

/** The capability that calls `command`. Nothing in a help text proves that a command only reads, so it claims no effect. */
export function toCapability(command: string[], page: HelpPage): CapabilityDefinition {
  const inputs: Inputs = {};
  const declare = (parameter: HelpParameter): string => {
    const wanted = toName(parameter.name)
      .replaceAll("-", "_")
      .replace(/^(?=\d)/, "flag_");
    let name = wanted;
    for (let count = 2; name in inputs; count++) name = `${wanted}${count}`;
    inputs[name] = toInput(parameter);
    return `inputs.${name}`;
  };

  const flags = page.flags.filter(
    ({ name, description = "" }) => name !== "help" && !(name === "h" && /help/i.test(description)),
  );
  const taken = new Set(flags.map(({ name }) => name));
  const dashes = page.operands.findIndex(({ afterDashes }) => afterDashes);
  const operands = page.operands.flatMap((operand, at) => [
    ...(at === dashes ? ["--"] : []),
    asTemplate(declare(taken.has(operand.name) ? { ...operand, name: `${operand.name}_arg` } : operand)),
  ]);
  const toWords = (flag: Flag): Exec["argv"] => {
    const [spelling, source] = [flag.spellings.at(-1) as string, declare(flag)];
    if (!flag.arity) return [{ flag: `${spelling}${flag.joined ? "=" : ""}`, value: asTemplate(source) }];
    return [{ flag: spelling, value: asTemplate(`${source} != null`) }, asTemplate(source)];
  };
  const withFlags = command.flatMap((word, at) => [
    word,
    ...flags.filter(({ above = 0 }) => above === command.length - 1 - at).flatMap(toWords),
  ]);
  return {
    description: shorten(page.description) || `Run ${command.join(" ")}`,
    ...(page.dangerous && { effect: "destructive" }),
    inputs,
    // Flags come first, as everything after an operand may belong to another program (`docker run IMAGE …`).
    exec: { argv: [...withFlags, ...operands] },
  };
}
