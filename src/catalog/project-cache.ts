// Each trusted project is compiled into a database of its own, beside its record of trust. The home's database holds
// nothing of any project, so one project cannot show through in another, however many commands run at once.

import type { Fault } from "../core/errors.ts";
import type { Home } from "../home/home.ts";
import { duplicateIds, fileOf, hasNamespace, listCapabilities, listNamespaces, stampsIn } from "../store/catalog.ts";
import { Database } from "../store/database.ts";
import { type Folder, isUnchanged, scan, stampsAt } from "./folders.ts";
import type { Project, Trust } from "./project.ts";

export const projectFolders = (project: Project): Record<Folder["holds"], Folder> => ({
  manifests: { name: "capabilities", path: project.file("capabilities"), holds: "manifests", layer: "project" },
  plans: { name: "plans", path: project.file("plans"), holds: "plans", layer: "project" },
  sources: { name: "sources", path: project.file("sources.yaml"), holds: "sources", layer: "project" },
});

/** What a manifest or `sources.yaml` defines also depends on the trust, and on the files that the sources are read from. */
function stampsOf({ holds, path }: Folder, trust: Trust): Map<string, string> {
  if (holds === "plans") return scan(path);
  const localPaths = holds === "sources" ? trust.sources.flatMap(({ local }) => local ?? []) : [];
  const others = [trust.at, ...localPaths.flatMap((local) => [...stampsAt(local)])].join(" ");
  return new Map([...stampsAt(path)].map(([file, stamp]) => [file, `${stamp} ${others}`]));
}

/** The open databases of a home's projects, by root. */
export class ProjectCaches {
  readonly #open = new Map<string, Database>();

  /** The project's database, brought up to date with its files. */
  async refreshed(project: Project, trust: Trust): Promise<Database> {
    const db = this.#open.get(project.root) ?? new Database(project.stateFile("catalog.db"));
    this.#open.set(project.root, db);
    for (const folder of Object.values(projectFolders(project))) {
      const stamps = stampsOf(folder, trust);
      if (isUnchanged(stamps, stampsIn(db, folder.name))) continue;
      const [{ loadFolder }, { projectContents }] = await Promise.all([
        import("./load.ts"),
        import("./project-files.ts"),
      ]);
      await loadFolder(db, folder, stamps, (_, file) => projectContents(project, trust, folder, file));
    }
    return db;
  }

  close(): void {
    for (const db of this.#open.values()) db.close();
    this.#open.clear();
  }
}

export const takenFault = (id: string, file: string, takenBy: string): Fault => ({
  place: file,
  message: `${id} is already defined by ${takenBy}, and a project replaces nothing`,
  suggestion: "rename one of them",
});

/** The project's ids that the home already has, or that the project itself defines twice. */
export function clashes(home: Home, db: Database): Fault[] {
  const sharedNamespaces = listNamespaces(db).filter(({ name }) => hasNamespace(home.db, name));
  const ids = sharedNamespaces.flatMap(({ name }) => listCapabilities(db, name).map(({ id }) => id));
  const taken = ids.flatMap((id) => {
    const takenBy = fileOf(home.db, id);
    return takenBy === undefined ? [] : takenFault(id, fileOf(db, id) as string, takenBy);
  });
  const repeated = duplicateIds(db).map(({ id, file }) => ({
    place: file,
    message: `${id} is also defined by ${fileOf(db, id)}`,
    suggestion: "rename one of them",
  }));
  return [...taken, ...repeated];
}
