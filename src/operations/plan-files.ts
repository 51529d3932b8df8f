// Reads the files that a plan names with `use: ./other.yaml`, and says in which file and line a fault lies.

import { dirname } from "node:path";
import { compileNamedPlan } from "../catalog/compile.ts";
import { type FileUse, fileUses, withAbsoluteUses } from "../catalog/plan-paths.ts";
import { BehestError, type Fault, faultsError } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { loadDocumentText, locate, parseDocument } from "../home/documents.ts";
import { isInside, realPath } from "../home/paths.ts";
import type { Capability } from "../plan/capability.ts";
import { Guard } from "../policy/guard.ts";
import { isInProjectFolder } from "../policy/project-folders.ts";
import type { Context } from "./context.ts";
import { refuseMarks } from "./refuse-marks.ts";

export const isProjectFile = ({ home }: Context, file: string): boolean =>
  [file, realPath(file)].some(isInProjectFolder) && !isInside(realPath(home.path), realPath(file));

/** A plan file's data, with the paths in it made absolute. Its shape is not checked yet. */
export async function readPlanFile(file: string): Promise<{ data: unknown; text: string }> {
  const text = await loadDocumentText(file);
  return { data: withAbsoluteUses(parseDocument(text, file), dirname(file)), text };
}

/** Beside the first plan's own folder, only what `policy.paths` allows can be read. */
function requireAllowed(context: Context, file: string, planFolder: string | undefined): void {
  if (!/\.(ya?ml|json)$/i.test(file)) {
    throw new BehestError("validation_error", `${file} is not a plan file.`, {
      suggestion: "Name a .yaml or .json file.",
    });
  }
  const isBesidePlan = planFolder === undefined || isInside(realPath(planFolder), realPath(file));
  if (!isBesidePlan) new Guard(context).path(file);
}

async function compileUsedFile(context: Context, file: string) {
  const { data, text } = await readPlanFile(file);
  refuseMarks(data);
  const layer = isProjectFile(context, file) ? "project" : "user";
  const { capabilities, faults } = compileNamedPlan("file", data, { layer, file });
  if (!capabilities[0]) throw faultsError("The plan", locate(file, faults, text));
  return { capability: { ...capabilities[0], id: file }, uses: fileUses(data) };
}

interface UsedFilesOptions {
  /** The file that has these uses, if they come from one. */
  from?: string;
  /** For a new plan: its folder. The files of a stored plan were allowed when it was made. */
  planFolder?: string;
}

/** The caller, with a catalogue that also has the plans in these files, and in those that they use in turn. */
export async function withUsedFiles(context: Context, uses: FileUse[], { from, planFolder }: UsedFilesOptions = {}) {
  const loaded = new Map<string, Capability>();
  const queue = uses.map((use) => ({ ...use, from }));
  for (const { file, path, from: user } of queue) {
    // A named plan is in the catalogue already. The checker reports a cycle, and a plan with too many steps.
    if (loaded.has(file) || context.catalog.get(file) || loaded.size > LIMITS.steps) continue;
    try {
      requireAllowed(context, file, planFolder);
      const used = await compileUsedFile(context, file);
      loaded.set(file, used.capability);
      queue.push(...used.uses.map((use) => ({ ...use, from: file })));
    } catch (error) {
      if (!(error instanceof BehestError) || error.data !== undefined || user === undefined) throw error;
      const fault = { path, place: path.join("."), message: error.message, suggestion: error.suggestion };
      const type = error.type === "denied" ? "denied" : "validation_error";
      throw faultsError("The plan", await locateFaults(context, user, [fault]), type);
    }
  }
  if (loaded.size === 0) return context;
  const candidates = [...(context.catalog.options.candidates ?? []), ...loaded.values()];
  return { ...context, catalog: context.catalog.with({ candidates }) };
}

/** A plan file's faults with their files and lines. One that lies in another file that the plan uses gets that file's. */
export async function locateFaults({ catalog }: Context, file: string, faults: Fault[]): Promise<Fault[]> {
  const byFile = new Map<string, Fault[]>();
  for (const fault of faults) {
    // The checker puts the plans that it was inside before the place.
    const [place = "", innermost] = fault.place.split(" › ").reverse();
    const origin = innermost === undefined ? undefined : catalog.get(innermost)?.origin;
    const isPlanFile = origin !== undefined && (innermost === origin.file || innermost?.startsWith("workflow."));
    const [owner, located] = isPlanFile && !origin.source ? [origin.file, { ...fault, place }] : [file, fault];
    if (!byFile.has(owner)) byFile.set(owner, []);
    byFile.get(owner)?.push(located);
  }
  const located = [...byFile].map(async ([owner, found]) => locate(owner, found, await loadDocumentText(owner)));
  return (await Promise.all(located)).flat();
}
