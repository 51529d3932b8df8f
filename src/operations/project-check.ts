// `behest check`: every fault of a project's files, each with its file and line. Nothing is run or stored.

import { relative, sep } from "node:path";
import { scan } from "../catalog/folders.ts";
import { type Project, requireProject } from "../catalog/project.ts";
import { strayFiles } from "../catalog/project-files.ts";
import { BehestError, describeFault, type Fault, faultsOf } from "../core/errors.ts";
import { plural } from "../core/text.ts";
import { loadDocumentText, locate } from "../home/documents.ts";
import { isInside, realPath } from "../home/paths.ts";
import { checkPlan } from "../plan/check.ts";
import { Secrets } from "../secrets/secrets.ts";
import { entriesOf } from "../store/catalog.ts";
import type { Database } from "../store/database.ts";
import type { Context } from "./context.ts";
import { locateFaults, readPlanFile } from "./plan-files.ts";
import { parseDefinition } from "./plan-sources.ts";

/** The file is read again, so that a plan with a wrong shape has its other faults reported too. */
async function planFaults(context: Context, file: string): Promise<Fault[]> {
  const { get: lookup, ids } = context.catalog;
  try {
    const definition = await parseDefinition(context, (await readPlanFile(file)).data);
    return await locateFaults(context, file, checkPlan(definition, { lookup, ids }).faults);
  } catch (error) {
    if (!(error instanceof BehestError)) throw error;
    // The catalogue has the fault of a file that cannot be read at all.
    return locateFaults(context, file, faultsOf(error) ?? []);
  }
}

/** The faults in the steps of a manifest's capabilities. */
async function manifestFaults({ catalog }: Context, db: Database, file: string): Promise<Fault[]> {
  const faults = entriesOf(db, file).flatMap(({ capability }) => {
    const { inputs, steps, returns: output } = capability;
    if (!steps) return [];
    const name = capability.id.slice(capability.id.indexOf(".") + 1);
    return checkPlan({ inputs, steps, output }, { lookup: catalog.get, ids: catalog.ids }).faults.map((fault) => ({
      ...fault,
      path: ["capabilities", name, ...fault.place.split(".")],
      place: `capabilities.${name}.${fault.place}`,
    }));
  });
  return faults.length === 0 ? [] : locate(file, faults, await loadDocumentText(file));
}

/** A document that cannot be parsed has its file and line at the start of its message, and here they become its place. */
function withPlace(fault: Fault): Fault {
  const [, place, message] = (fault.place === "" && /^(.+?:\d+(?::\d+)?): (.*)$/s.exec(fault.message)) || [];
  return place && message ? { ...fault, place, message } : fault;
}

/** Each fault once, in the order of the files and their lines, with paths from the working folder as CI tools want them. */
function tidy({ cwd }: Context, project: Project, faults: Fault[]): Fault[] {
  const shortFolder = relative(realPath(cwd), project.file()) || ".";
  const shorten = (text: string) => text.replaceAll(project.file() + sep, () => shortFolder + sep);
  const short = faults
    .map(withPlace)
    .map((fault) => ({ ...fault, place: shorten(fault.place), message: shorten(fault.message) }));
  const distinct = new Map(short.map((fault) => [describeFault(fault), fault]));
  const { compare } = new Intl.Collator("en", { numeric: true });
  return [...distinct].sort(([a], [b]) => compare(a, b)).map(([, fault]) => fault);
}

export async function checkProject(context: Context) {
  const { home, catalog, cwd } = context;
  const project = requireProject(home, cwd);
  const db = catalog.projectCache;
  if (!db) {
    throw new BehestError(
      "approval_required",
      `The project in ${project.root} is not trusted, so nothing was checked.`,
      {
        suggestion: "Run `behest trust`, or in CI `behest trust --yes`.",
      },
    );
  }
  const found = [catalog.projectFaults(), strayFiles(project)];
  const plans = [...scan(project.file("plans")).keys()];
  for (const file of plans) {
    if (isInside(realPath(project.file()), realPath(file))) found.push(await planFaults(context, file));
  }
  for (const file of scan(project.file("capabilities")).keys()) found.push(await manifestFaults(context, db, file));

  const faults: Fault[] = new Secrets(home).mask(tidy(context, project, found.flat()));
  const report = { root: project.root, plans: plans.map((file) => relative(project.root, file)), faults };
  if (faults.length === 0) return report;
  const lines = [`The project has ${plural(faults.length, "fault")}:`, ...faults.map(describeFault)];
  throw new BehestError("validation_error", lines.join("\n  "), {
    suggestion: "Correct these, and run `behest check` again.",
    data: report,
  });
}
