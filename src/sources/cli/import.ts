// Discovers a program's commands and makes each a capability. probe.ts runs the program safely, help/ and completion/
// read what it prints into the pages of page.ts, crawl.ts walks its subcommands, and capability.ts converts each page.

import { existsSync } from "node:fs";
import { readDocument } from "../../home/documents.ts";
import { packageFile } from "../../home/files.ts";
import type { Manifest } from "../../plan/capability.ts";
import type { Imported, Importer } from "../source.ts";
import { type CrawlOptions, crawl } from "./crawl.ts";
import { CommandTree, type TreeOptions } from "./tree.ts";

/** A discovered command does not replace a bundled capability of the same id, which has a known effect and a typed output. */
function keepBundled(namespace: string, imported: Imported): Imported {
  const file = packageFile("capabilities", `${namespace}.yaml`);
  const bundled = existsSync(file) ? Object.keys((readDocument(file) as unknown as Manifest).capabilities) : [];
  for (const { capabilities } of imported.manifests) {
    for (const name of bundled.filter((name) => Object.hasOwn(capabilities, name))) {
      delete capabilities[name];
      imported.skipped.unshift({
        what: `${namespace}.${name}`,
        reason: "the bundled, typed capability is kept; use --name to have both",
      });
    }
  }
  return imported;
}

export const importSource: Importer = async ({ name, location, options }, home) => {
  const tree = await CommandTree.open(location, home.inherited, options as TreeOptions);
  try {
    return keepBundled(name, await crawl(tree, { namespace: name, program: location }, options as CrawlOptions));
  } finally {
    await tree.close();
  }
};
