import type { Call } from "../drivers/driver.ts";
import { callExec } from "../drivers/exec/index.ts";
import { escapeTemplate } from "../expression/template.ts";
import type { BuiltinCall } from "./builtin.ts";

/** The texts are the script's arguments, and never a part of it. */
const APPLESCRIPT = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];

/** notify-send reads backslash escapes in the body, and the desktop then reads it as markup. */
const asPlainBody = (text: string): string =>
  text.replaceAll("\\", "\\\\").replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export async function desktop(call: BuiltinCall<"notify.desktop">) {
  const { title, text } = call.args;
  // The messages of `notify` in the settings start with their title.
  const body = text.startsWith(`${title}\n`) ? text.slice(title.length + 1) : text;
  const argv =
    process.platform === "darwin"
      ? ["osascript", ...APPLESCRIPT.flatMap((line) => ["-e", line]), "--", title, body]
      : ["notify-send", "--app-name=behest", "--", title, asPlainBody(body)];
  await callExec({ argv: escapeTemplate(argv) as string[] }, call as Call);
  return null;
}
