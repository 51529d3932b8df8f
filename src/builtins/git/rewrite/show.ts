// Makes git's changes on a preview's disk, which gives them their diffs and watches the files until the approval.
import { createReadStream, readFileSync, readlinkSync, statSync } from "node:fs";
import { join } from "node:path";
import { decodeName, osPath } from "../../../home/file-names.ts";
import type { CallWith } from "../../builtin.ts";
import type { Disk, FileFacts } from "../../files/disk.ts";
import { filesInTheWayOf } from "./in-the-way.ts";
import type { Scratch, Targets } from "./scratch.ts";

const LINK_MODE = "120000";
const EXECUTABLE_MODE = "100755";
/** A larger file is shown as changed without being compared. */
const MAX_COMPARED_BYTES = 16e6;

function factsAt(disk: Disk, path: string): FileFacts | undefined {
  try {
    return disk.lstat(path);
  } catch {
    return undefined;
  }
}

export async function showOnDisk(caller: CallWith, disk: Disk, scratch: Scratch, targets: Targets): Promise<void> {
  const call = { ...caller, args: { overwrite: true } };
  const { root } = scratch;
  const checkout = await scratch.checkOut(targets);
  for (const path of filesInTheWayOf(root, [...targets.keys()])) {
    const file = join(root, path);
    if (!targets.get(path) && factsAt(disk, file)) await disk.deletePath(call, file, false);
  }
  for (const [path, entry] of [...targets].sort(([a], [b]) => (a < b ? -1 : 1))) {
    if (!entry) continue;
    const [file, source] = [join(root, path), osPath(join(checkout, path))];
    const isLink = entry.startsWith(LINK_MODE);
    let old = factsAt(disk, file);
    if (old && old.type !== "file" && !(isLink && old.type === "link")) {
      await disk.deletePath(call, file, true);
      old = undefined;
    }
    if (isLink) {
      await disk.makeLink(call, file, { target: decodeName(readlinkSync(source, "buffer")), hard: false });
      continue;
    }
    const mayBeSame = old?.size === statSync(source).size && old.size <= MAX_COMPARED_BYTES;
    const isSame = mayBeSame && (await disk.loadBytes(file)).equals(readFileSync(source));
    if (!isSame) await disk.writeFile(call, file, () => createReadStream(source));
    const wasExecutable = old && (old.mode & 0o100) !== 0;
    if (old && wasExecutable !== entry.startsWith(EXECUTABLE_MODE)) {
      await disk.setMode(call, file, statSync(source).mode & 0o777);
    }
  }
}
