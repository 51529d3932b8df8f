// The user's desktop. For macOS, see open(1) and osascript(1).

import { spawn } from "node:child_process";
import { isMacOs } from "./index.ts";
import { findProgram } from "./programs.ts";

/** Opens an address in the user's browser, and says whether this machine has a way to. */
export async function openInBrowser(url: string): Promise<boolean> {
  const opener = findProgram(isMacOs ? "open" : "xdg-open", process.env);
  if (!opener) return false;
  spawn(opener, [url], { stdio: "ignore", detached: true }).unref();
  return true;
}

/** The texts are the script's arguments, and never a part of it. */
const APPLESCRIPT = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];

/** notify-send reads backslash escapes in the body, and the desktop then reads it as markup. */
const asPlainBody = (text: string): string =>
  text.replaceAll("\\", "\\\\").replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export function notificationCommand(title: string, body: string): string[] {
  if (isMacOs) return ["osascript", ...APPLESCRIPT.flatMap((line) => ["-e", line]), "--", title, body];
  return ["notify-send", "--app-name=behest", "--", title, asPlainBody(body)];
}
