import { isBlob } from "../core/blob.ts";
import { isFields, own, type Value } from "../core/value.ts";
import { parseTemplate, references } from "../expression/template.ts";
import { holdsMark } from "../secrets/marks.ts";

// In the workflow, a mark stands for each secret and a blob for each large output. An expression that looked into
// either would give a wrong result, so it is left to a worker.

/** The answers so far, because each item of a `for_each` may read the same large output. */
const known = new WeakMap<object, boolean>();

export function needsWorker(value: Value | undefined): boolean {
  if (typeof value !== "object" || value === null) return typeof value === "string" && holdsMark(value);
  const isNeeded =
    known.get(value) ??
    (isBlob(value) || Object.entries(value).some(([name, field]) => holdsMark(name) || needsWorker(field)));
  known.set(value, isNeeded);
  return isNeeded;
}

/** The value at a path, or the one at which the path can be followed no further. */
function valueAt(value: Value, path: string[]): Value {
  for (const name of path) {
    const inner = typeof value === "object" && !isBlob(value) ? own(value as Record<string, Value>, name) : undefined;
    if (inner === undefined) break;
    value = inner;
  }
  return value;
}

export const readsWorkerValue = (template: Value, names: Value): boolean =>
  references(template).some((path) => needsWorker(valueAt(names, path)));

/** The text that a template hands on whole, if that is all it does. A mark in it is then as good as its secret. */
export function textPassedWhole(template: Value, names: Value): string | undefined {
  const [part, ...others] = typeof template === "string" ? parseTemplate(template) : [];
  if (typeof part === "string" && others.length === 0) return part;
  if (typeof part !== "object" || others.length > 0 || !/^\w+(\.\w+)*$/.test(part.source)) return undefined;
  let value: Value | undefined = names;
  for (const name of part.source.split(".")) value = isFields(value) && !isBlob(value) ? own(value, name) : undefined;
  return typeof value === "string" ? value : undefined;
}
