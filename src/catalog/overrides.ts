import { existsSync, readFileSync, rmSync } from "node:fs";
import { BehestError } from "../core/errors.ts";
import { parseJson, toJson } from "../core/value.ts";
import { openForEdit } from "../home/edit-document.ts";
import { readText, writePrivate } from "../home/files.ts";
import type { Home } from "../home/home.ts";
import { type Capability, namespaceOf } from "../plan/capability.ts";

/** A file before and after a change. `before` is null if it did not exist. */
interface OverrideChange {
  file: string;
  before: string | null;
  after: string;
}

const recordOf = (home: Home, id: string): string => home.file("repairs", `${id}.json`);

/**
 * Writes definitions into the user's folder, where they override all others. A user's own manifest is edited in place.
 */
export function writeOverride(home: Home, current: Capability, definitions: Capability[]): string {
  // The user's folder is seen from every project, so a copy there would replace the capability in all of them.
  if (current.origin.layer === "project") {
    throw new BehestError("invalid_argument", `${current.id} belongs to a project, and is changed there.`, {
      suggestion: `Edit ${current.origin.file}, and then run \`behest trust\`.`,
    });
  }
  const isUsers = current.origin.layer === "user";
  const file = isUsers ? current.origin.file : home.file("capabilities", `${current.id}.yaml`);
  const { document, before, print } = openForEdit(file, `namespace: ${toJson(namespaceOf(current.id))}\n`);
  const namespace = String(document.get("namespace"));
  if (!current.id.startsWith(`${namespace}.`)) {
    throw new BehestError("validation_error", `${file} is not a manifest that ${current.id} can be written to.`, {
      suggestion: "Edit that file yourself.",
    });
  }
  for (const { id, hash, origin, ...definition } of definitions) {
    document.setIn(["capabilities", id.slice(namespace.length + 1)], definition);
  }
  const after = print();
  writePrivate(recordOf(home, current.id), toJson({ file, before, after } satisfies OverrideChange));
  writePrivate(file, after);
  return file;
}

/** Takes the last override back, unless that would lose an edit made since. */
export function undoOverride(home: Home, id: string): string {
  const record = recordOf(home, id);
  if (!/^[\w.-]+$/.test(id) || !existsSync(record)) {
    throw new BehestError("resource_not_found", `There is no repair of ${id} to roll back.`, {
      suggestion: `\`behest inspect ${id}\` names the file that defines it.`,
    });
  }
  const { file, before, after } = parseJson<OverrideChange>(readText(record));
  if (existsSync(file) && readFileSync(file, "utf8") !== after) {
    throw new BehestError("validation_error", `${file} has been edited since, and a rollback would lose that.`, {
      suggestion: before === null ? "Delete the file to go back to the original." : `Its earlier text is in ${record}.`,
    });
  }
  if (before === null) rmSync(file, { force: true });
  else writePrivate(file, before);
  rmSync(record);
  return file;
}
