// Makes a script's changes on a `Disk`: in memory for a preview, or for real, where they are recorded for undo.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { osPath } from "../../home/file-names.ts";
import type { CallWith } from "../builtin.ts";
import type { Disk } from "../files/disk.ts";
import { pace } from "../files/pace.ts";
import { type OverlayRun, pathsOf, type ScriptChange, withFoldersAround } from "./changes.ts";

/** The same changes, with each new folder copied in one go where that can be done. That is much the quicker. */
export function withWholeFolders({ cwd, changes }: OverlayRun): ScriptChange[] {
  const isMoveOrHardLink = (change: ScriptChange) => change.kind === "move" || (change.kind === "link" && change.hard);
  const mixed = new Set(changes.filter(isMoveOrHardLink).flatMap(pathsOf).flatMap(withFoldersAround));
  const whole = new Set<string>();
  return changes.flatMap((change): ScriptChange[] => {
    const { kind, path } = change;
    if (kind !== "mode" && withFoldersAround(path).some((folder) => whole.has(folder))) return [];
    // Another item of a `for_each` may have made the folder already.
    if (kind !== "folder" || mixed.has(path) || existsSync(osPath(join(cwd, path)))) return [change];
    whole.add(path);
    return [{ kind: "write", path, replaces: false }];
  });
}

export async function makeChanges(
  call: CallWith,
  disk: Disk,
  { cwd, upper, changes }: { cwd: string; upper: string; changes: ScriptChange[] },
): Promise<void> {
  for (const change of changes) {
    await pace(call.signal);
    const path = join(cwd, change.path);
    const changing = { ...call, args: { overwrite: "replaces" in change && change.replaces, keepsTime: true } };
    switch (change.kind) {
      case "delete":
        await disk.deletePath(changing, path, true);
        break;
      case "folder":
        await disk.makeFolder(changing, path);
        break;
      case "move":
        await disk.movePath(changing, path, join(cwd, change.to));
        break;
      case "write":
        await disk.copyPath(changing, join(upper, change.path), path);
        break;
      case "link": {
        const { target, hard } = change;
        await disk.makeLink(changing, path, { target: hard ? join(cwd, target) : target, hard });
        break;
      }
      case "mode":
        await disk.setMode(changing, path, change.mode);
        break;
      default:
        change satisfies never;
    }
  }
}
