// Works out what a script may see of the user's files, by a walk of its working folder.

import { existsSync, readFileSync, statSync } from "node:fs";
import { BehestError } from "../../core/errors.ts";
import { seesOnlyMarks } from "../../drivers/agent-view.ts";
import { osPath } from "../../home/file-names.ts";
import { isInside, realPath } from "../../home/paths.ts";
import type { Actor } from "../../plan/actor.ts";
import type { SandboxView } from "../../policy/sandbox/command.ts";
import { foldersForScript } from "../../policy/scripts.ts";
import {
  holdsCredentials,
  isCredentialFile,
  isCredentialFolder,
  isSettingsFile,
} from "../../secrets/credential-files.ts";
import { credentialsInSettings } from "../../secrets/find.ts";
import { urlPasswordsIn } from "../../secrets/url-login.ts";
import type { CallWith } from "../builtin.ts";
import { type FileType, readFolder } from "../files/inspect.ts";
import { pace } from "../files/pace.ts";
import { PassedOver } from "../files/passed-over.ts";
import { standInOf } from "./stand-in.ts";

/** These hold others' files, among them keys for tests, or are not on a disk. They would make the walk slow. */
const NOT_WALKED = /\/(node_modules|site-packages|\.git\/objects)$|^\/(proc|sys|dev)$/;
/** Each takes a mount, and bubblewrap takes only so many arguments. */
const MAX_HIDDEN = 1000;
const LARGEST_SETTINGS_BYTES = 256 * 1024;

/** The entries of a folder, or nothing if it is closed to this user. */
function entriesOf(folder: string): ReturnType<typeof readFolder> | undefined {
  try {
    return readFolder(folder);
  } catch {
    return undefined;
  }
}

function settingsHoldCredential(path: string): boolean {
  if (!isSettingsFile(path) && !path.endsWith("/.git/config")) return false;
  try {
    if (statSync(osPath(path)).size > LARGEST_SETTINGS_BYTES) return false;
    const text = readFileSync(osPath(path), "utf8");
    return [...credentialsInSettings(text), ...urlPasswordsIn(text)].length > 0;
  } catch {
    // The script cannot read it either.
    return false;
  }
}

/** Why a script must not see an entry of a folder, in the words of a notice. */
function whyHidden(path: string, type: FileType, actor: Actor): string | undefined {
  // What is written to a named pipe or a device would leave the sandbox.
  if (type === "other") return "sockets, pipes and devices";
  const isCredential = { file: holdsCredentials, link: isCredentialFile, folder: isCredentialFolder }[type];
  if (isCredential(path)) return "credential files";
  // An agent gets a key in other files only masked, but its script could respell one so that no mask knew it.
  if (type === "file" && seesOnlyMarks(actor) && settingsHoldCredential(path)) return "settings that hold a credential";
  return undefined;
}

export async function viewOf(call: CallWith): Promise<SandboxView> {
  const { session, signal } = call;
  const cwd = realPath(session.cwd);
  const behestHome = realPath(session.home.path);
  const shared = foldersForScript(session.guard, session);
  const isShared = (path: string) => shared.some((folder) => isInside(folder, path));
  const files = new Set<string>();
  // The home may also lie among the system's programs, where the walk does not go.
  const folders = new Set(isShared(behestHome) || isInside("/usr", behestHome) ? [behestHome] : []);
  const passedOver = new PassedOver(call);

  const toWalk = [...shared];
  for (let folder = toWalk.pop(); folder !== undefined; folder = toWalk.pop()) {
    await pace(signal);
    const entries = entriesOf(folder);
    // A folder that cannot be listed may still let a script open a file whose name it guesses.
    if (!entries && existsSync(`${folder}/.`)) folders.add(folder);
    for (const { name, type } of entries ?? []) {
      // `join` would take as long as the rest of the walk.
      const path = folder === "/" ? `/${name}` : `${folder}/${name}`;
      const reason = whyHidden(path, type, session.actor);
      if (reason) {
        passedOver.add(reason, path);
        // A link cannot be covered, but what it leads to can.
        const target = type === "link" ? realPath(path) : path;
        if (isShared(target) && existsSync(osPath(target))) (type === "folder" ? folders : files).add(target);
      } else if (type === "folder" && path !== behestHome && !NOT_WALKED.test(path)) toWalk.push(path);
    }
  }
  if (!shared.includes(cwd)) call.log("notice", "The script saw only the folders that `policy.paths` allows.");
  passedOver.report();

  if (files.size + folders.size > MAX_HIDDEN) {
    throw new BehestError("denied", `${cwd} holds more than ${MAX_HIDDEN} files that a script must not see.`, {
      suggestion: "Run it in a folder further in.",
    });
  }
  const hiddenFolders = [...folders];
  const toCover = [...files].filter((file) => !hiddenFolders.some((folder) => isInside(folder, file)));
  const standIn = toCover.length > 0 ? await standInOf(session.home) : "";
  const hiddenFiles = toCover.map((path) => ({ path, standIn }));
  return { cwd, shared: shared.map((path) => ({ path })), hiddenFiles, hiddenFolders };
}
