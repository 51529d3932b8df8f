import { existsSync } from "node:fs";
import { BehestError, messageOf } from "../core/errors.ts";
import { parseJson } from "../core/value.ts";
import type { Rule } from "../home/config.ts";
import { readText } from "../home/files.ts";
import type { Home } from "../home/home.ts";

/** The rules are kept apart from the team's source, so that disabling or removing the source does not lift them. */
export const rulesFile = (home: Home): string => home.file("team-rules.json");

/** The team's rules as of the last `sync`. A step is refused if the first that fits it is a `deny`. */
export function teamRules(home: Home): Rule[] {
  const file = rulesFile(home);
  try {
    return existsSync(file) ? [...parseJson<Rule[]>(readText(file))] : [];
  } catch (error) {
    throw new BehestError("config_error", `Cannot read the team's rules in ${file}: ${messageOf(error)}`, {
      suggestion: "Run `behest sync`.",
    });
  }
}
