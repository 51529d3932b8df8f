import * as z from "zod";
import { mapValues, toJson } from "../../../core/value.ts";
import { asTemplate, mapTexts } from "../../../expression/template.ts";
import type { CapabilityDefinition } from "../../../plan/capability.ts";
import { type Inputs, isRequired } from "../../../plan/inputs.ts";
import type { StepDefinition } from "../../../plan/step.ts";
import { inputSource, toName } from "../../source.ts";
import { convertPlaceholders, inputName, unsupported, value } from "../format.ts";
import { inputsOf, type SupercliCommand } from "./command.ts";

const stepsShape = z.array(
  z.preprocess(
    (step) => (typeof step === "string" ? { command: step } : step),
    z.object({ command: z.string(), args: z.record(z.string(), value).default({}) }),
  ),
);

function sourceOf(path: string): string {
  const [root, ...keys] = path.trim().split(".");
  if (root === "args") return inputSource(inputName(keys.join(".")));
  const [number, holder = "", ...fields] = keys;
  if (root !== "step" || !/^(result|data)$/.test(holder))
    unsupported(`{{${path}}} is neither an argument nor a result`);
  const output = `steps.step${number}.output`;
  // supercli wraps text in `{ raw }`.
  return fields.join() === "raw" ? output : output + fields.map((field) => `[${toJson(field)}]`).join("");
}

export const isWorkflow = ({ type, adapterConfig }: SupercliCommand): boolean =>
  (type ?? adapterConfig.type) === "workflow";

/** `inputsFor` gives the inputs of the plugin's own commands. Another plugin's get only the arguments that are written. */
export function toWorkflow(
  command: SupercliCommand,
  inputsFor: (id: string) => Inputs | undefined,
): CapabilityDefinition {
  const inputs = inputsOf(command.args);
  const steps = stepsShape.parse(command.steps ?? command.adapterConfig.steps).map((step, at): StepDefinition => {
    const use = step.command
      .trim()
      .split(/[.\s]+/)
      .map(toName)
      .join(".");
    // A step inherits the workflow's inputs. Any other input that it requires comes from the previous step's result.
    const inherited = Object.entries(inputsFor(use) ?? {}).flatMap(([name, input]) => {
      if (Object.hasOwn(inputs, name)) return [[name, asTemplate(inputSource(name))]];
      return at > 0 && isRequired(input) ? [[name, asTemplate(sourceOf(`step.${at - 1}.result.${name}`))]] : [];
    });
    const given = mapValues(step.args, (arg) =>
      mapTexts(arg, (text) => convertPlaceholders(text, /\{\{([^{}]+)\}\}/g, sourceOf)),
    );
    const named = Object.entries(given).map(([name, arg]) => [inputName(name), arg]);
    return {
      id: `step${at}`,
      use,
      with: Object.fromEntries([...inherited, ...named]),
      after: at > 0 ? [`step${at - 1}`] : undefined,
    };
  });
  return { inputs, steps };
}
