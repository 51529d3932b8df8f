// Keeps a stored plan as the capability `workflow.NAME`.

import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseDocument } from "yaml";
import { usesOutside, withRelativeUses } from "../catalog/plan-paths.ts";
import { isHome, Project } from "../catalog/project.ts";
import { BehestError } from "../core/errors.ts";
import { type Fields, own, toJson, toText } from "../core/value.ts";
import { FileDraft } from "../home/atomic-write.ts";
import { toYaml } from "../home/documents.ts";
import { readText, writePrivate } from "../home/files.ts";
import { foldersAbove, isInside, realPath } from "../home/paths.ts";
import { type Capability, type Layer, NAME } from "../plan/capability.ts";
import { type Plan, type PlanDefinition, toWritten } from "../plan/plan.ts";
import { occurrences, standalone } from "../planner/literals.ts";
import { argumentsOfLoneCall, toNamedPlan } from "../planner/named-plan.ts";
import { PROJECT_FOLDER } from "../policy/project-folders.ts";
import { findStoredMark } from "../secrets/marks.ts";
import { findPlan } from "./checked-plan.ts";
import type { Context } from "./context.ts";
import { contextOfPlan } from "./plan-context.ts";
import { refuseMarks } from "./refuse-marks.ts";
import type { PlansInputs } from "./table/plans.ts";

const isJsonFile = (file: string): boolean => /\.json$/i.test(file);

/** The comment also tells the file from one of the first release, in which `needs` gave order alone. */
const toFileText = (file: string, definition: PlanDefinition, plan: Plan): string =>
  isJsonFile(file)
    ? toJson(toWritten(definition), 2)
    : `# Saved from plan ${plan.id}.\n${toYaml(toWritten(definition))}`;

/** The named plan's file with other defaults. Its steps and its comments stay as they are. */
function withDefaults(existing: Capability, file: string, values: Fields, plan: Plan): string {
  const { description, examples, inputs, steps = [], returns: output } = existing;
  const isOwnFile = existing.origin.file === file;
  const text = isOwnFile ? readText(file) : toFileText(file, { description, examples, inputs, steps, output }, plan);
  const document = parseDocument(text);
  for (const [name, value] of Object.entries(values)) {
    document.setIn(["inputs", name, "default"], value);
    // "The last 5 commits" must not go on describing a plan that now gives 2.
    const old = toText(own(inputs, name)?.default ?? "");
    const exampleTexts = (examples ?? []).map((_, at) => ["examples", at]);
    for (const path of old ? [["description"], ...exampleTexts] : []) {
      const wording = document.getIn(path);
      if (typeof wording !== "string" || occurrences(old, wording) !== 1) continue;
      const reworded = wording.replace(standalone([old]), () => toText(value));
      document.setIn(path, reworded);
    }
  }
  return isJsonFile(file) ? toJson(document.toJS(), 2) : document.toString({ lineWidth: 0 });
}

/** A secret is never written to the file, so an input that held one has to be given on each call. */
function withoutSecretDefaults(definition: PlanDefinition): PlanDefinition {
  for (const input of Object.values(definition.inputs ?? {})) {
    if (findStoredMark(toJson(input.default))) delete input.default;
  }
  refuseMarks(definition);
  return definition;
}

/** Where a named plan is kept. */
interface PlansFolder {
  path: string;
  layer: Layer;
  write(file: string, text: string): void;
}

/** The nearest project's plans. With no project yet, one is started at the top of the repository, or else here. */
function projectPlans({ catalog, cwd, home }: Context): PlansFolder {
  const root = catalog.project?.root ?? foldersAbove(cwd).find((folder) => existsSync(join(folder, ".git"))) ?? cwd;
  if (isHome(join(root, PROJECT_FOLDER))) {
    throw new BehestError("invalid_argument", `${join(root, PROJECT_FOLDER)} is behest's home, and not a project.`, {
      suggestion: "Run this in the project's folder, or leave out --project.",
    });
  }
  const write = (file: string, text: string) => {
    mkdirSync(dirname(file), { recursive: true });
    const draft = new FileDraft(file);
    writeFileSync(draft.path, text, { flag: "wx" });
    draft.commit();
  };
  return { path: new Project(home, realPath(root)).file("plans"), layer: "project", write };
}

/** Colleagues review a project's plan as a file, so it says what was asked for in the asker's own words. */
function definitionToSave(context: Context, plan: Plan, folder: PlansFolder, file: string): PlanDefinition {
  const keepsRequest = folder.layer === "project" && plan.request !== undefined && plan.planner !== "author";
  const definition = toNamedPlan(keepsRequest ? { ...plan, description: undefined } : plan, context.catalog.get);
  const [stray] = usesOutside(definition, folder.path);
  if (stray) {
    throw new BehestError("invalid_argument", `Plan ${plan.id} uses ${stray.file}, which is outside ${folder.path}.`, {
      suggestion: "A named plan can use only the files in its own folder. Copy both plans there.",
    });
  }
  return withoutSecretDefaults(withRelativeUses(definition, dirname(file)));
}

function noteUnsharedCapabilities({ catalog, home }: Context, plan: Plan): void {
  const isUnshared = (id: string) => ["user", "plugin"].includes(catalog.get(id)?.origin.layer ?? "");
  const unshared = Object.keys(plan.hashes).filter(isUnshared).join(", ");
  if (unshared) home.notify(`The project does not have ${unshared}, so others cannot run this plan until it does.`);
}

export async function savePlan(context: Context, { id: reference, name, overwrite, project }: PlansInputs["save"]) {
  const { catalog, home } = context;
  if (!NAME.test(name)) {
    throw new BehestError("invalid_argument", `\`${name}\` is not a name.`, {
      suggestion: "Use letters, digits, _ and -.",
    });
  }
  const id = `workflow.${name}`;
  const plan = findPlan(context, reference);
  const existing = catalog.get(id);
  if (project && existing && existing.origin.layer !== "project") {
    throw new BehestError("invalid_argument", `There is already a ${existing.origin.layer} plan ${id}.`, {
      suggestion: "A project replaces nothing, so choose another name.",
    });
  }
  const folder: PlansFolder = project
    ? projectPlans(context)
    : { path: home.file("plans"), layer: "user", write: writePrivate };
  const isInFolder = existing?.origin.layer === folder.layer && isInside(folder.path, existing.origin.file);
  const file = isInFolder ? existing.origin.file : join(folder.path, `${name}.yaml`);

  // Saved as it stands, a plan that calls this name would call itself, and the steps that it meant would be lost.
  const callsItself = existing?.steps !== undefined && Object.hasOwn(plan.hashes, id);
  const newDefaults = callsItself ? argumentsOfLoneCall(plan, id) : undefined;
  if (callsItself && !newDefaults) {
    throw new BehestError("invalid_argument", `Plan ${plan.id} calls ${id}, so under that name it would call itself.`, {
      suggestion: "Choose another name.",
    });
  }
  if (!overwrite && (existing || existsSync(file))) {
    const message = existsSync(file) ? `${file} exists.` : `There is already a ${existing?.origin.layer} plan ${id}.`;
    const question = newDefaults ? `Make these values the defaults of ${id}?` : `Replace ${id}?`;
    throw new BehestError("invalid_argument", message, {
      suggestion: `Choose another name, or add --overwrite to ${newDefaults ? "change its defaults" : "replace it"}.`,
      data: { question },
    });
  }

  if (existing && newDefaults) {
    refuseMarks(newDefaults);
    folder.write(file, withDefaults(existing, file, newDefaults, plan));
    return { id, file, inputs: Object.keys(existing.inputs) };
  }
  const definition = definitionToSave(await contextOfPlan(context, plan), plan, folder, file);
  folder.write(file, toFileText(file, definition, plan));
  if (project) noteUnsharedCapabilities(context, plan);
  const needsTrust = project && !catalog.projectCache;
  return { id, file, inputs: Object.keys(definition.inputs ?? {}), ...(needsTrust && { needs_trust: true as const }) };
}
