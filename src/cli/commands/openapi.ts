import { InvalidArgumentError } from "commander";
import { isUrl } from "../../catalog/sources/source.ts";
import { mapValues } from "../../expression/value.ts";
import { expandPath } from "../../home/files.ts";
import { action, type Cli } from "../action.ts";
import { integer } from "../inputs.ts";
import { showImport } from "../views/sources.ts";
import type { Define } from "./index.ts";
import { manageSources } from "./sources.ts";

const DEFAULT_PAGES = 50;

interface Options {
  baseUrl?: string;
  header?: Record<string, string>;
  paginate?: number;
  externalRefs?: boolean;
}

function header(line: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value = ""] = /^([\w-]+):\s*(.*)$/.exec(line) ?? [];
  if (!name) throw new InvalidArgumentError("Expected 'Name: value'.");
  return { ...earlier, [name]: value };
}

async function add({ behest }: Cli, name: string, spec: string, { baseUrl, header, paginate, externalRefs }: Options) {
  const { home, cwd } = behest.context;
  const { Lifter, storeSecrets, toTemplate } = await import("../../catalog/sources/secrets.ts");
  const lifter = new Lifter(home, `OPENAPI_${name}`);
  const headers =
    header && mapValues(header, (text, field) => (text.includes("${{") ? text : toTemplate(lifter.named(field, text))));
  const given = { base_url: baseUrl, headers, max_pages: paginate, external_refs: externalRefs };
  const options = Object.fromEntries(Object.entries(given).flatMap(([key, value]) => (value ? [[key, value]] : [])));
  const location = isUrl(spec) ? spec : expandPath(spec, cwd);
  const report = await behest.sources.add({ name, kind: "openapi", location, options });
  storeSecrets(home, lifter.secrets);
  return report;
}

export const openapi: Define = (command) => {
  command
    .command("add")
    .description("Make each operation of an OpenAPI 3 or Swagger 2 document a capability")
    .argument("<name>", "the namespace of its capabilities")
    .argument("<spec>", "a JSON or YAML file, or its URL")
    .option("--base-url <url>", "the API's address, in place of the document's")
    .option("--header <line>", "send with every call, as 'X-Key: ${{ secrets.KEY }}'; repeat for more", header)
    .addOption(
      command
        .createOption("--paginate [pages]", "lists fetch all their pages, up to this many")
        .preset(String(DEFAULT_PAGES))
        .argParser(integer),
    )
    .option("--external-refs", "also read the files and URLs that it refers to")
    .action(action(add, showImport));
  manageSources(command, "openapi");
};
