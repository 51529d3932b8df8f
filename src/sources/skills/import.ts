// A skill is a folder with a SKILL.md. read/ offers every skill as a document. convert.ts makes a capability of each
// that also has a runner, and rescan.ts keeps those in step with their folders.

import { existsSync } from "node:fs";
import { BehestError } from "../../core/errors.ts";
import type { Importer } from "../source.ts";
import { fromFolder } from "./convert.ts";

export const importSource: Importer = async ({ location }) => {
  if (existsSync(location)) return fromFolder(location);
  throw new BehestError("resource_not_found", `There is no folder ${location}.`, {
    suggestion: "Give a folder with a SKILL.md, or a folder of such folders.",
  });
};
