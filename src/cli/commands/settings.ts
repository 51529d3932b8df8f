import { BehestError } from "../../core/errors.ts";
import { isFields, own, type Value } from "../../core/value.ts";
import { parseDocument, toYaml } from "../../home/documents.ts";
import type { DoctorCheck } from "../../operations/handlers/settings.ts";
import { OPERATIONS } from "../../operations/index.ts";
import { action, type Cli, type DefineCommand } from "../action.ts";
import { plainCommand } from "../operation-command.ts";
import { print } from "../output.ts";
import { color, safeText } from "../views/text.ts";
import { model } from "./model.ts";

const MARKS = { ok: color.green("✓"), note: color.yellow("•"), failed: color.red("✗") };

const asYaml = (value: unknown) => safeText(toYaml(value).trimEnd());
const showChecks = (checks: DoctorCheck[]) =>
  checks.map(({ check, status, detail }) => `${MARKS[status]} ${check.padEnd(13)}${safeText(detail)}`).join("\n");

async function get({ behest }: Cli, key: string): Promise<Value> {
  const settings = (await behest.settings.show()) as unknown as Value;
  return key.split(".").reduce((value, name) => (isFields(value) ? (own(value, name) ?? null) : null), settings);
}

async function runChecks({ behest, human }: Cli): Promise<DoctorCheck[]> {
  const checks = await behest.settings.doctor();
  const failed = checks.filter(({ status }) => status === "failed").map(({ check }) => check);
  if (failed.length === 0) return checks;
  if (human) print(showChecks(checks));
  throw new BehestError("config_error", `These checks failed: ${[...new Set(failed)].join(", ")}.`, {
    suggestion: "Correct what each of them names, and run `behest doctor` again.",
    data: checks,
  });
}

export const init: DefineCommand = (command) =>
  plainCommand(command, OPERATIONS.settings.init, {
    view: (files) => files.map(({ file, written }) => `${written ? "Wrote" : "Kept "} ${safeText(file)}`).join("\n"),
  });

export const config: DefineCommand = (command) => {
  plainCommand(command.command("show", { isDefault: true }), OPERATIONS.settings.show, { view: asYaml });
  command
    .command("get")
    .description("Show one setting")
    .argument("<key>", "such as model.name")
    .action(action(get, asYaml));
  command
    .command("set")
    .description("Change one setting")
    .argument("<key>", "such as model.name")
    .argument("<value>", "as YAML")
    .action(
      action(
        ({ behest }, key: string, value: string) => behest.settings.set(key, parseDocument(value, "the value")),
        asYaml,
      ),
    );
  plainCommand(command.command("unset"), OPERATIONS.settings.set, { summary: "Remove one setting", view: asYaml });
  model(command.command("model").description("Set a model up, in a few prompts"));
};

export const doctor: DefineCommand = (command) => command.action(action(runChecks, showChecks));
