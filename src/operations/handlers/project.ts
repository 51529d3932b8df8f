import { existsSync, readdirSync, rmSync } from "node:fs";
import type { Catalog } from "../../catalog/catalog.ts";
import { type DeclaredSource, importedFile } from "../../catalog/declared-sources.ts";
import { type Project, requireProject, type Trust } from "../../catalog/project.ts";
import { BehestError } from "../../core/errors.ts";
import { parseJson, toJson } from "../../core/value.ts";
import { readText, writePrivate } from "../../home/files.ts";
import type { Home } from "../../home/home.ts";
import type { Manifest } from "../../plan/capability.ts";
import { unsetSecrets } from "../../plan/unset-secrets.ts";
import { isLocalPerson } from "../../policy/roles.ts";
import { needsOf } from "../../sources/plugin/needs.ts";
import { protectSecrets } from "../../sources/plugin/protect-secrets.ts";
import type { Imported, Skipped } from "../../sources/source.ts";
import type { Context } from "../context.ts";
import { type ProjectReview, reviewProject, secretsIn } from "../project-review.ts";
import { importDeclared } from "../project-sources.ts";
import type { ProjectInputs } from "../table/project.ts";

export interface TrustReport extends ProjectReview {
  /** Every secret that the project's plans, manifests and sources read. */
  secrets: { name: string; set: boolean; used_by: string[] }[];
  /** The file to set them in. */
  secrets_file: string;
  /** The entries that an import left out, and the servers that wait for a secret or a login. */
  skipped: Skipped[];
}

function projectToChange({ home, actor, cwd }: Context): Project {
  if (isLocalPerson(actor)) return requireProject(home, cwd);
  throw new BehestError("denied", "Only a person on this machine can trust a project, or stop trusting it.", {
    suggestion: "Run `behest trust` there.",
  });
}

function approvalNeeded(review: ProjectReview, message: string): BehestError {
  return new BehestError("approval_required", message, {
    suggestion: "Review it, then run `behest trust --yes`.",
    data: review,
  });
}

/** A server is started to list its tools, which cannot be done before its secrets are set. */
const awaitedSecrets = (home: Home, { kind, entry }: DeclaredSource): string[] =>
  kind === "mcp" ? secretsIn(entry).filter((name) => !home.variable(name)) : [];

/** Imports what is new or changed. It writes nothing, so a source that fails leaves the project as it was. */
async function importSources(home: Home, project: Project, declared: DeclaredSource[], refresh: boolean) {
  const imports = new Map<DeclaredSource, Imported>();
  const waiting: Skipped[] = [];
  for (const source of declared) {
    const file = importedFile(project, source);
    const awaited = awaitedSecrets(home, source);
    if (existsSync(file) && (!refresh || awaited.length > 0)) {
      imports.set(source, { manifests: parseJson<Manifest[]>(readText(file)), skipped: [] });
    } else if (awaited.length > 0) {
      waiting.push({ what: source.name, reason: `set ${awaited.join(", ")}, and run \`behest trust\` again` });
    } else {
      const imported = await importDeclared(home, source, project.root);
      if (imported) imports.set(source, imported);
      else
        waiting.push({
          what: source.name,
          reason: `run \`behest mcp login ${source.name}\`, and \`behest trust\` again`,
        });
    }
  }
  return { imports, waiting };
}

function removeImportsExcept(project: Project, kept: string[]): void {
  if (!existsSync(project.stateFile("sources"))) return;
  const files = readdirSync(project.stateFile("sources")).map((name) => project.stateFile("sources", name));
  for (const file of files) if (file.endsWith(".json") && !kept.includes(file)) rmSync(file, { force: true });
}

function secretsToSet(home: Home, users: [user: string, secrets: string[]][]): TrustReport["secrets"] {
  const names = new Set(users.flatMap(([, secrets]) => secrets).filter((name) => name !== "*"));
  return [...names].sort().map((name) => ({
    name,
    set: home.variable(name) !== undefined,
    used_by: [...new Set(users.flatMap(([user, secrets]) => (secrets.includes(name) ? user : [])))],
  }));
}

/** The secrets that a plan needs through capabilities from outside the project, such as `notify.slack`. */
function secretsOfOtherCapabilities(catalog: Catalog, planId: string): string[] {
  const uses = (catalog.get(planId)?.steps ?? []).flatMap(({ use, undo }) => [use, undo?.use]);
  const used = uses.flatMap((id) => (id === undefined ? [] : (catalog.get(id) ?? [])));
  const others = used.filter(({ origin }) => origin.layer !== "project");
  return unsetSecrets(others, () => undefined);
}

/** Without `yes` it throws the review for a person to approve, unless all of it is trusted already. */
export async function trust(context: Context, { yes, refresh = false, seen }: ProjectInputs["trust"]) {
  const { home, actor, catalog } = context;
  const project = projectToChange(context);
  const { review, digests, declared } = await reviewProject(home, project);
  if (!yes && (refresh || !review.trusted)) {
    throw approvalNeeded(review, `The project in ${project.root} needs your trust.`);
  }
  if (seen !== undefined && seen !== review.digest) throw approvalNeeded(review, "The project changed as you read it.");

  const { imports, waiting } = await importSources(home, project, declared, refresh);
  for (const [source, found] of imports) {
    const imported = source.kind === "plugin" ? protectSecrets(home, source.name, found) : found;
    imports.set(source, imported);
    writePrivate(importedFile(project, source), toJson(imported.manifests));
  }
  const sources = [...imports.keys()].map(({ kind, name, digest, local }) => ({ kind, name, digest, local }));
  const record: Trust = {
    root: project.root,
    by: actor.name,
    at: new Date().toISOString(),
    manifests: digests,
    sources,
    servers: Object.fromEntries(
      declared.flatMap(({ kind, name, entry }) => (kind === "mcp" && entry.url ? [[name, entry.url]] : [])),
    ),
  };
  writePrivate(project.stateFile("trust.json"), toJson(record));
  removeImportsExcept(
    project,
    sources.map((source) => importedFile(project, source)),
  );
  await catalog.refreshProject();

  const secrets = secretsToSet(home, [
    ...review.plans.map(({ id }): [string, string[]] => [id, secretsOfOtherCapabilities(catalog, id)]),
    ...review.manifests.map(({ file, secrets }): [string, string[]] => [file, secrets]),
    ...review.sources.map(({ name, secrets }): [string, string[]] => [name, secrets]),
    ...[...imports].map(([{ name }, { manifests }]): [string, string[]] => [name, needsOf(manifests).secrets]),
  ]);
  const skipped = [...waiting, ...[...imports.values()].flatMap((imported) => imported.skipped)];
  const report: TrustReport = { ...review, trusted: true, secrets, secrets_file: home.file(".env"), skipped };
  return report;
}

export async function revoke(context: Context) {
  const project = projectToChange(context);
  const wasTrusted = project.readTrust() !== undefined;
  rmSync(project.stateFile("trust.json"), { force: true });
  removeImportsExcept(project, []);
  await context.catalog.refreshProject();
  return { root: project.root, trusted: false, revoked: wasTrusted };
}

export async function check(context: Context) {
  return (await import("../project-check.ts")).checkProject(context);
}
