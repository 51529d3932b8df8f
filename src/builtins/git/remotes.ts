import { isAbsolute } from "node:path";
import type { Session } from "../../drivers/session.ts";
import type { BuiltinCall } from "../builtin.ts";
import { readGit } from "./run.ts";

/** Over HTTP a token is often given as the user's name, so the name goes too. Elsewhere only the password goes. */
function withoutCredentials(url: string): string {
  if (/\bhttps?:\/\//i.test(url)) return url.replace(/:\/\/.*@/, "://").replace(/\?.*/, "");
  return url.replace(/(:\/\/[^/:@]*):.*@/, "$1@");
}

/** This is a built-in so that what git prints, credentials and all, never reaches the job's log. */
export async function remotes(call: BuiltinCall<"git.remotes">) {
  const output = await readGit(call, ["remote", "--verbose"]);
  const fetchLines = output.toString().matchAll(/^(.*?)\t(.*) \(fetch\)/gm);
  return [...fetchLines].map(([, name = "", url = ""]) => ({ name, url: withoutCredentials(url) }));
}

/** git reads an address as a path unless it has a colon before any slash. */
const isLocal = (url: string) => isAbsolute(url) || url.startsWith("file://") || !/^[^/]*:/.test(url);

/** Throws if the policy does not allow the host of a remote's address. */
export function checkRemoteHost(session: Session, url: string): void {
  if (!isLocal(url)) session.guard.host(url.includes("://") ? url : `ssh://${url.split(":", 1)[0]}`);
}
