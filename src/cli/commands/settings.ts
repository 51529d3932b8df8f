import type { Check } from "../../api/settings.ts";
import { BehestError } from "../../errors.ts";
import { isFields, own, type Value } from "../../expression/value.ts";
import { parseDocument, toYaml } from "../../home/documents.ts";
import { action, type Cli } from "../action.ts";
import { print } from "../output.ts";
import { color, safe } from "../views/text.ts";
import type { Define } from "./index.ts";
import { model } from "./model.ts";

const MARKS = { ok: color.green("✓"), note: color.yellow("•"), failed: color.red("✗") };

const asYaml = (value: unknown) => safe(toYaml(value).trimEnd());
const showChecks = (checks: Check[]) =>
  checks.map(({ check, status, detail }) => `${MARKS[status]} ${check.padEnd(13)}${safe(detail)}`).join("\n");

async function get({ behest }: Cli, key: string): Promise<Value> {
  const settings = (await behest.settings.show()) as unknown as Value;
  return key.split(".").reduce((value, name) => (isFields(value) ? (own(value, name) ?? null) : null), settings);
}

async function examine({ behest, human }: Cli): Promise<Check[]> {
  const checks = await behest.settings.doctor();
  const failed = checks.filter(({ status }) => status === "failed").map(({ check }) => check);
  if (failed.length === 0) return checks;
  if (human) print(showChecks(checks));
  throw new BehestError("config_error", `These checks failed: ${[...new Set(failed)].join(", ")}.`, {
    suggestion: "Correct what each of them names, and run `behest doctor` again.",
    data: checks,
  });
}

export const init: Define = (command) =>
  command.action(
    action(
      ({ behest }) => behest.settings.init(),
      (files) => files.map(({ file, written }) => `${written ? "Wrote" : "Kept "} ${safe(file)}`).join("\n"),
    ),
  );

export const config: Define = (command) => {
  command
    .command("show", { isDefault: true })
    .description("Show the settings")
    .action(action(({ behest }) => behest.settings.show(), asYaml));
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
  command
    .command("unset")
    .description("Remove one setting")
    .argument("<key>")
    .action(action(({ behest }, key: string) => behest.settings.set(key), asYaml));
  model(command.command("model").description("Set a model up, in a few prompts"));
};

export const doctor: Define = (command) => command.action(action(examine, showChecks));
