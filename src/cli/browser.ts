import { findProgram } from "../home/programs.ts";

/** Opens an address in the user's browser, and says whether this machine has a way to. */
export async function openInBrowser(url: string): Promise<boolean> {
  const opener = findProgram(process.platform === "darwin" ? "open" : "xdg-open", process.env);
  if (!opener) return false;
  const { spawn } = await import("node:child_process");
  spawn(opener, [url], { stdio: "ignore", detached: true }).unref();
  return true;
}
