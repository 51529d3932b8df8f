import { EncodingError } from "../../home/encoding.ts";
import type { CallWith } from "../builtin.ts";
import { checkFile } from "./inspect.ts";
import { PassedOver } from "./passed-over.ts";
import { BinaryFileError } from "./read-text.ts";
import { type WalkOptions, walk } from "./walk.ts";

export interface FoundFile {
  path: string;
  /** The step named this very file, and did not come upon it in a folder. */
  isNamed: boolean;
  passOver(reason: string): void;
}

/**
 * Calls `read` for each file under the call's `path`. In a folder, a file that is not text or cannot be read is passed
 * over with a notice. A file that was named fails the step instead.
 */
export async function forEachFile(
  call: CallWith<WalkOptions & { path: string }>,
  read: (file: FoundFile) => Promise<void> | undefined,
): Promise<void> {
  const root = call.session.guard.path(call.args.path);
  const passedOver = new PassedOver(call);
  for await (const { path, type } of walk(call, root, call.args)) {
    const isNamed = path === root;
    if (isNamed) await checkFile(path);
    if (type === "link") passedOver.add("links, which are not followed", path);
    if (type !== "file") continue;
    const passOver = (reason: string) => passedOver.add(reason, path);
    try {
      await read({ path, isNamed, passOver });
    } catch (error) {
      const reason = reasonToPassOver(error);
      if (isNamed || !reason) throw error;
      passOver(reason);
    }
  }
  passedOver.report();
}

function reasonToPassOver(error: unknown): string | undefined {
  if (error instanceof BinaryFileError) return "binary files";
  const { cause } = error as { cause?: NodeJS.ErrnoException };
  if (cause?.code?.startsWith("Z_")) return "what follows the damage in gzip files that are corrupt or cut short";
  if (error instanceof EncodingError) return "files in an encoding that behest does not read";
  return (error as NodeJS.ErrnoException).syscall === "open" ? "files that cannot be read" : undefined;
}
