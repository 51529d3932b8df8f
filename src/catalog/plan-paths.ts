// A step can name another plan by its file, as in `use: ./other.yaml`. The path is made absolute as the plan is read,
// and from then on it is that plan's id.

import { isAbsolute, relative, resolve } from "node:path";
import { isFields, mapValues, type Value } from "../core/value.ts";
import { isInside } from "../home/paths.ts";

const STEP_LISTS = ["steps", "on_failure", "finally"];

/** No capability's id has a slash, so whatever has one is a path. */
export const isPlanPath = (use: string): boolean => use.includes("/");

/** A `use` that names a file, with the keys that lead to it in the plan. */
export interface FileUse {
  file: string;
  path: PropertyKey[];
}

/** A plan with each path in a `use` changed. The plan's shape need not have been checked. */
function mapFileUses<Plan>(plan: Plan, change: (use: FileUse) => string): Plan {
  const inCall = (call: Value, path: PropertyKey[]): Value => {
    if (!isFields(call)) return call;
    return mapValues(call, (value, key) => {
      if (key === "undo") return inCall(value, [...path, key]);
      const namesFile = key === "use" && typeof value === "string" && isPlanPath(value);
      return namesFile ? change({ file: value, path: [...path, key] }) : value;
    });
  };
  if (!isFields(plan)) return plan;
  return mapValues(plan, (value, key) =>
    STEP_LISTS.includes(key) && Array.isArray(value) ? value.map((step, at) => inCall(step, [key, at])) : value,
  ) as Plan;
}

export function fileUses(plan: unknown): FileUse[] {
  const uses: FileUse[] = [];
  mapFileUses(plan, (use) => {
    uses.push(use);
    return use.file;
  });
  return uses;
}

export const withAbsoluteUses = <Plan>(plan: Plan, folder: string): Plan =>
  mapFileUses(plan, ({ file }) => resolve(folder, file));

export const withRelativeUses = <Plan>(plan: Plan, folder: string): Plan =>
  mapFileUses(plan, ({ file }) => (isAbsolute(file) ? relative(folder, file).replace(/^(?!\.\.\/)/, "./") : file));

/** The uses that lead out of a folder. The plan's paths must be absolute. */
export const usesOutside = (plan: unknown, folder: string): FileUse[] =>
  fileUses(plan).filter(({ file }) => !isInside(folder, file));
