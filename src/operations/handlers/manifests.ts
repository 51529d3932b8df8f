import { rmSync } from "node:fs";
import { compileManifest } from "../../catalog/compile.ts";
import { writeOverride } from "../../catalog/overrides.ts";
import { BehestError, faultsError } from "../../core/errors.ts";
import { openForEdit } from "../../home/edit-document.ts";
import { writePrivate } from "../../home/files.ts";
import { NAME, namespaceOf } from "../../plan/capability.ts";
import { findCapability } from "../../store/catalog.ts";
import type { Context } from "../context.ts";
import { noSuchCapability } from "../find-capability.ts";
import type { ManifestsInputs } from "../table/manifests.ts";

const nameOf = (id: string): string => id.slice(namespaceOf(id).length + 1);

/**
 * Defines a capability in the user's folder, where it wins over any other of that id.
 * With a whole manifest as the definition, `id` is its namespace or one of its capabilities, and all are defined.
 */
export function put(context: Context, { id, definition, overwrite }: ManifestsInputs["put"]) {
  if (!NAME.test(id)) {
    throw new BehestError("invalid_argument", `\`${id}\` is not an id.`, {
      suggestion: "Use letters, digits, _ and -, with dots between.",
    });
  }
  const { home } = context;
  const manifest = Object.hasOwn(definition, "capabilities")
    ? definition
    : { namespace: namespaceOf(id), capabilities: { [nameOf(id)]: definition } };
  const { capabilities, faults } = compileManifest(manifest, { layer: "plugin", file: "" });
  if (faults.length > 0) throw faultsError(`The definition of ${id}`, faults);
  const ids = capabilities.map((capability) => capability.id);
  if (!ids.some((defined) => defined === id || namespaceOf(defined) === id)) {
    throw new BehestError("invalid_argument", `The manifest does not define ${id}.`, {
      suggestion: "Put it under `capabilities`.",
    });
  }
  const taken = overwrite ? undefined : ids.find((defined) => findCapability(home.db, defined));
  if (taken) {
    throw new BehestError("invalid_argument", `There is already a capability ${taken}.`, {
      suggestion: "Choose another id, or replace it with PUT.",
    });
  }
  const written = capabilities.map((capability) => ({
    id: capability.id,
    file: writeOverride(home, findCapability(home.db, capability.id) ?? capability, [capability]),
  }));
  return { ...(written.find((entry) => entry.id === id) ?? written[0]), ids };
}

/** Takes one of the user's own capabilities out of its file. A file with nothing else in it goes too. */
export function remove(context: Context, { id }: ManifestsInputs["remove"]) {
  const { home, catalog } = context;
  const origin = findCapability(home.db, id)?.origin;
  if (!origin) throw noSuchCapability(catalog, id);
  const { layer, file } = origin;
  if (layer !== "user") {
    throw new BehestError("invalid_argument", `${id} is not one of your own definitions.`, {
      suggestion: "Switch it off, or remove its source.",
    });
  }
  const { document, print } = openForEdit(file);
  const isManifest = document.has("capabilities");
  if (isManifest) document.deleteIn(["capabilities", nameOf(id)]);
  const { capabilities = {}, passthrough } = document.toJS();
  if (Object.keys(capabilities).length === 0 && !passthrough) rmSync(file);
  else writePrivate(file, print());
  return { id, file };
}
