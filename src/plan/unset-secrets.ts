// Which secrets a call is sure to fail without, so that a person hears of them before they approve it.

import type { Value } from "../core/value.ts";
import { expressionsReadingOnly } from "../expression/reading-only.ts";
import { namesRead, render } from "../expression/template.ts";
import type { CapabilityDefinition } from "./capability.ts";

function cannotDoWithout(expression: string): boolean {
  try {
    render(expression, { secrets: {} });
    return false;
  } catch {
    return true;
  }
}

/** The secrets that these capabilities need and that have no value. One that is read with `??` is not needed. */
export function unsetSecrets(capabilities: CapabilityDefinition[], read: (name: string) => unknown): string[] {
  const templates = capabilities.map(({ exec, http, mcp }) => [exec, http?.url, http?.headers, mcp?.server]);
  const unset = expressionsReadingOnly(templates as Value, "secrets").flatMap((expression) => {
    const names = namesRead(expression, "secrets");
    return !names.some(read) && cannotDoWithout(expression) ? names.slice(0, 1) : [];
  });
  return [...new Set(unset)];
}
