import { existsSync } from "node:fs";
import { readDocument } from "../../home/documents.ts";
import { packageFile } from "../../home/files.ts";
import type { Manifest } from "../../plan/capability.ts";
import type { Imported, Importer } from "../source.ts";
import { type CrawlOptions, crawl } from "./crawl.ts";
import { CommandTree, type TreeOptions } from "./tree.ts";

/** A bundled capability has a true effect and a typed output, which a discovered one of the same id would take away. */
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
