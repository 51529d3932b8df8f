// A plan that a model or an agent wrote, or that came with a project, reads a credential file only if a person named
// that file, or approved the read.

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { BehestError } from "../core/errors.ts";
import type { Fields } from "../core/value.ts";
import { expandPath, realLocation, realPath } from "../home/paths.ts";
import type { Actor } from "../plan/actor.ts";
import type { Capability } from "../plan/capability.ts";
import type { Plan } from "../plan/plan.ts";
import { isCredentialFile, isCredentialPath } from "../secrets/credential-files.ts";
import { rulesSomethingOut } from "../secrets/exclusions.ts";
import { credentialFilesOf, type FileRead, fileReadsOf } from "./file-reads.ts";
import { knownCalls, type PendingJob } from "./known-calls.ts";

/** Which credential files a job may read. It is plain data, so that a worker can be sent it. */
export interface Consent {
  /** The real paths of the credential files and folders that a person's request named. */
  named: string[];
  /** The paths whose reading was shown with the plan, and approved. */
  approved: string[];
  /** The messages of the steps that asked for a file, and that a person has retried, or approved in a preview. */
  answered: string[];
}

export const NO_CONSENT: Consent = { named: [], approved: [], answered: [] };

type Authored = Pick<Plan, "planner" | "actor" | "request" | "from_project">;

export const needsConsent = (plan: Authored, runner: Actor): boolean =>
  runner.agent ||
  plan.actor.agent ||
  plan.planner === "model" ||
  plan.planner === "recall" ||
  plan.from_project === true;

/** The quoted phrases of a request, and its words without the punctuation around them. */
function wordsOf(request: string): string[] {
  const quoted = Array.from(request.matchAll(/(["'`])(.+?)\1/g), ([, , phrase = ""]) => phrase);
  const words = request.split(/[\s"'`“”‘’,;()]+/).map((word) => word.replace(/(?<=\w)[.:!?]+$/, ""));
  return [...quoted, ...words].filter((word) => word && !word.includes("\0"));
}

/** A folder such as ~/.ssh or ~/.aws, which is there for its credentials. */
const isCredentialFolder = (path: string): boolean => /\/\.(ssh|aws|kube|gnupg|azure|docker)$/.test(path);

/** The credential files that a person's request names. For an agent's plan or job, none counts as named. */
export function namedFiles({ request = "", actor }: Authored, runner: Actor, cwd: string): string[] {
  if (actor.agent || runner.agent || rulesSomethingOut(request)) return [];
  const words = wordsOf(request);
  // "The .env in backend" is not the one in the working folder, and "my .npmrc" may be in the user's own.
  const namedFolders = words.map((word) => expandPath(word, cwd)).filter((path) => existsSync(join(path, "/")));
  const nearby = [cwd, ...namedFolders];
  // A plain word such as "credentials" or "config" is taken for a word, and not for a file's name.
  const names = words.filter((word) => /[./_]/.test(word));
  return names.flatMap((name) => {
    const existing = (folders: string[]) => folders.map((folder) => expandPath(name, folder)).filter(existsSync);
    const [inHome] = existing([homedir(), join(homedir(), ".ssh")]);
    const found = existing(nearby);
    const paths = found.length > 0 ? found : [inHome ?? expandPath(name, cwd)];
    // Naming notes.txt does not name the key that it is a link to.
    const isMeant = (path: string) => isCredentialPath(path) || realLocation(path) === realPath(path);
    const meant = paths.filter((path) => isMeant(path) && (isCredentialFile(path) || isCredentialFolder(path)));
    return meant.map((path) => realPath(path));
  });
}

export function isNamed(file: string, named: string[]): boolean {
  const real = realPath(file);
  return named.includes(real) || named.includes(dirname(real));
}

function firstUnnamed(read: FileRead, named: string[]): string | undefined {
  for (const file of credentialFilesOf(read)) if (!isNamed(file, named)) return file;
  return undefined;
}

/** A read that a person must approve. `path` is what the call is given, which is the file or a folder around it. */
export interface UnnamedRead {
  path: string;
  reason: string;
}

function reasonFor(id: string, file: string): string {
  const isLink = realLocation(file) !== realPath(file);
  const shown = isLink ? `${realPath(file)} (through the link ${file})` : file;
  return `${id} reads the credential file ${shown}`;
}

/** The reads of credential files that can be told before a job starts, other than of those that are named. */
export function unnamedReads(job: PendingJob, named: string[], cwd: string): UnnamedRead[] {
  const found = new Map<string, UnnamedRead | undefined>();
  for (const { capability, args } of knownCalls(job, { eachItem: true })) {
    for (const read of fileReadsOf(capability, args, cwd)) {
      const key = `${read.folder} ${read.path}`;
      if (found.has(key)) continue;
      const file = firstUnnamed(read, named);
      found.set(key, file === undefined ? undefined : { path: read.path, reason: reasonFor(capability.id, file) });
    }
  }
  return [...found.values()].filter((read) => read !== undefined);
}

/** The error message of a step that stopped for this reason. */
export const approvalMessage = (reason: string): string => `This needs approval: ${reason}.`;

/** The reasons for which a person must still be asked before a call reads its files. */
export function openQuestions(consent: Consent, capability: Capability, args: Fields, cwd: string): string[] {
  return fileReadsOf(capability, args, cwd)
    .filter(({ path }) => !consent.approved.includes(path))
    .flatMap((read) => firstUnnamed(read, consent.named) ?? [])
    .map((file) => reasonFor(capability.id, file))
    .filter((reason) => !consent.answered.includes(approvalMessage(reason)));
}

/** Stops a call that would read a credential file without consent. Its path was not known when the job began. */
export function requireConsent(consent: Consent, capability: Capability, args: Fields, cwd: string): void {
  const [reason] = openQuestions(consent, capability, args, cwd);
  if (reason === undefined) return;
  throw new BehestError("approval_required", approvalMessage(reason), {
    suggestion:
      "Leave the file out, or name it in the request. A person can allow it with `behest jobs resume JOB --retry STEP`.",
  });
}
