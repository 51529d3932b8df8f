// The shapes that a plan relied on. Recall uses the plan again only while they still hold.

import { createHash } from "node:crypto";
import { basename } from "node:path";
import { toJson } from "../../core/value.ts";
import { showType } from "../../expression/types.ts";
import type { PlanDefinition } from "../../plan/plan.ts";
import type { FileSight, Sight } from "./sight.ts";

const DEEPEST = 8;

export interface ReliedShape {
  /** A file, a folder or a glob. */
  target: string;
  fingerprint: string;
}

const digest = (value: unknown): string => createHash("sha256").update(toJson(value)).digest("hex").slice(0, 16);

/** Whether a value may be empty or absent changes from day to day, and is no change of shape. */
const withoutGaps = (type: string): string => type.replace(/ \| null|null \| |\?(?=:)/g, "");

export function fingerprintOf({ format, datasets }: FileSight): string {
  const shapes = datasets.map(({ name, columns, shape, note }) => {
    const types = columns?.map(({ name, type, detail }) => [name, withoutGaps(type), detail]);
    return [name, note, types ?? withoutGaps(showType(shape, DEEPEST, { whole: true }))];
  });
  return digest([format, shapes]);
}

/** A folder or a glob may gain and lose files, as long as they have the shapes that it had. */
export const fingerprintOfSight = ({ files }: Sight): string => digest([...new Set(files.map(fingerprintOf))].sort());

/** The steps that take files by their names, and never see inside them. */
const IGNORES_CONTENT = /^fs\.(?!read$)/;

/** Of all that was looked at, the data that the plan names. */
export function reliedShapes(sights: Sight[], { steps, inputs }: PlanDefinition): ReliedShape[] {
  if (steps.every(({ use }) => use === undefined || IGNORES_CONTENT.test(use))) return [];
  const written = toJson([steps, inputs ?? null]);
  const isNamed = (path: string) => written.includes(toJson(basename(path)).slice(1, -1));
  return sights
    .filter(({ files }) => files.some(({ datasets }) => datasets.length > 0))
    .filter(({ target, files }) => isNamed(target) || files.some(({ path }) => isNamed(path)))
    .map((sight) => ({ target: sight.target, fingerprint: fingerprintOfSight(sight) }));
}
