import type { Call } from "../drivers/driver.ts";
import { callExec } from "../drivers/exec/index.ts";
import { escapeTemplate } from "../expression/template.ts";
import { notificationCommand } from "../platform/desktop.ts";
import type { BuiltinCall } from "./builtin.ts";

export async function desktop(call: BuiltinCall<"notify.desktop">) {
  const { title, text } = call.args;
  // The messages of `notify` in the settings start with their title.
  const body = text.startsWith(`${title}\n`) ? text.slice(title.length + 1) : text;
  const argv = notificationCommand(title, body);
  await callExec({ argv: escapeTemplate(argv) as string[] }, call as Call);
  return null;
}
