import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, sep } from "node:path";
import { BehestError } from "../core/errors.ts";
import { type Fields, isFields, toText } from "../core/value.ts";
import { matchesWildcard } from "../core/wildcard.ts";
import { hasExpression } from "../expression/template.ts";
import type { Policy } from "../home/config.ts";
import type { Home } from "../home/home.ts";
import { expandPath, expandTilde, isInside, realPath } from "../home/paths.ts";
import type { Actor } from "../plan/actor.ts";
import { type Capability, namespaceOf, passthroughId } from "../plan/capability.ts";
import { inputsRead, openInputs, previewFiller, soleInput } from "../plan/fill-templates.ts";
import { withFormat } from "../plan/formatted-arguments.ts";
import { hostOf } from "../plan/url.ts";
import { findProgram } from "../platform/programs.ts";
import { type Consent, isNamed, NO_CONSENT, openQuestions, requireConsent } from "./credential-consent.ts";
import { choosesCode } from "./environment.ts";
import { isInProjectFolder, isProjectRoot } from "./project-folders.ts";
import { checkScript, isScript } from "./scripts.ts";

export interface GuardOptions {
  home: Home;
  /** Where the job runs. An agent may have chosen it. */
  cwd: string;
  actor: Actor;
  /** The server's own working folder, which bounds an agent's paths. By default the process's. */
  root?: string;
  /** For a plan that a model or an agent wrote: the credential files that it may read. */
  consent?: Consent;
  /** Hears of a credential file that a search is about to read. */
  onCredentialRead?(path: string): void;
}

/** Whether an input, and not the manifest, says which program starts, or all that it is to do. */
export const choosesProgram = (capability: Capability): boolean =>
  capability.id === passthroughId(namespaceOf(capability.id)) ||
  openInputs(capability.exec?.argv[0] ?? null, capability).length > 0;

/** Whether the guard has anything to check: an agent is always confined, and a person only by the policy's lists. */
export function isGuarded(home: Home, actor: Actor): boolean {
  const { paths, programs, hosts } = home.config.policy ?? {};
  return actor.agent || Boolean(paths || programs || hosts);
}

/** Checks the values of a call against the policy's `paths`, `programs` and `hosts`. */
export class Guard {
  readonly #options: GuardOptions;
  readonly #root: string;
  readonly #policy: Policy;
  /** The folders that paths must lie in. If it is undefined, every path is allowed. */
  readonly #folders: string[] | undefined;
  /** behest's home, if the actor is an agent. */
  readonly #forbidden: string | undefined;
  readonly #consent: Consent | undefined;

  constructor(options: GuardOptions) {
    const { home, actor, root = process.cwd() } = options;
    this.#options = options;
    this.#root = root;
    this.#consent = options.consent ?? (actor.agent ? NO_CONSENT : undefined);
    this.#policy = home.config.policy ?? {};
    this.#folders = this.#policy.paths?.map((path) => realPath(expandPath(path, root)));
    if (!actor.agent) return;
    this.#folders ??= [realPath(root)].filter((folder) => !isInside(folder, realPath(homedir())));
    this.#forbidden = realPath(home.path);
  }

  /** Whether a path may be touched, for a step that walks a folder and passes over what it may not see. */
  allows(path: string): boolean {
    return this.#objection(path) === undefined;
  }

  /**
   * Whether a step that comes upon this credential file in a folder may read it. If not, the step passes over the file
   * and gives a notice. A file that an argument names has been checked before the call, and needs no asking here.
   */
  mayReadCredentialFile(path: string): boolean {
    const { consent, onCredentialRead } = this.#options;
    const isAllowed = consent !== undefined && isNamed(path, consent.named);
    if (isAllowed) onCredentialRead?.(path);
    return isAllowed;
  }

  /** As `mayReadCredentialFile`, for a file in a patch, whose path is known only from its repository's root. */
  mayShowInPatch(pathFromRoot: string): boolean {
    const { actor, consent } = this.#options;
    // An agent's expressions see only marks, so its patches can stay whole.
    if (!consent || actor.agent) return true;
    return [...consent.named, ...consent.approved].some((path) => path.endsWith(pathFromRoot));
  }

  /** Stops a model's or an agent's call that would read a credential file which no person named or approved. */
  checkCredentialReads(capability: Capability, args: Fields): void {
    if (this.#consent) requireConsent(this.#consent, capability, args, this.#options.cwd);
  }

  get needsConsent(): boolean {
    return this.#consent !== undefined;
  }

  /** What a person would have to allow for the call to pass `checkCredentialReads`. It throws if `check` does. */
  credentialQuestions(capability: Capability, args: Fields): string[] {
    if (!this.#consent) return [];
    // This comes first, so that an agent learns nothing of the files outside its folders.
    this.check(capability, args);
    return openQuestions(this.#consent, capability, args, this.#options.cwd);
  }

  /** Gives a path in its absolute form, or throws if it is not allowed. */
  path(path: string): string {
    const objection = this.#objection(path);
    if (objection) throw this.#denied(objection, "paths");
    return expandPath(path, this.#options.cwd);
  }

  /**
   * Throws if a program may not be started. `chosen` says that an input, and not the manifest, named it.
   * A bare name in the policy allows only the program of that name on PATH.
   */
  program(program: string, chosen = false): void {
    const { home, actor, cwd } = this.#options;
    const listed = this.#policy.programs ?? (chosen && actor.agent ? [] : undefined);
    if (!listed) return;
    const names = program.includes(sep) ? [expandPath(program, cwd)] : [program, findProgram(program, home.inherited)];
    const fits = (pattern: string) => {
      const spelled = pattern.includes(sep) ? expandPath(pattern, this.#root) : pattern;
      return names.some((name) => name && matchesWildcard(spelled, name));
    };
    if (!listed.some(fits)) throw this.#denied(`Policy does not allow the program ${program}.`, "programs");
  }

  /** Throws if the policy does not allow a URL's host. */
  host(url: string | URL): void {
    const { hosts } = this.#policy;
    if (!hosts) return;
    const host = hostOf(String(url)) ?? String(url);
    const names = [host, host.replace(/:\d+$/, "")];
    if (hosts.some((pattern) => names.some((name) => matchesWildcard(pattern.toLowerCase(), name)))) return;
    throw this.#denied(`Policy does not allow the host ${host}.`, "hosts");
  }

  /** The folders that paths must lie in, with their links followed. If it is undefined, every path is allowed. */
  get folders(): readonly string[] | undefined {
    return this.#folders;
  }

  /** Checks all that can be told from these arguments: those known before the job, or all of them at the call. */
  check(capability: Capability, args: Fields): void {
    const { actor, cwd } = this.#options;
    if (!actor.agent && !this.#policy.paths && !this.#policy.programs && !this.#policy.hosts) return;
    const { inputs, http } = capability;
    // A git step works on the working folder, though no argument names it.
    const isGit = capability.id.startsWith("git.");
    if (actor.agent ? cwd !== this.#root : isGit) this.path(cwd);
    if (actor.agent && isGit) this.#checkRepository();
    if (isScript(capability)) checkScript(this, this.#options, args);
    for (const path of withFormat(inputs, args, "path")) {
      const target = realPath(this.path(path));
      if (!this.#forbidden || capability.effect === "read") continue;
      if (isInside(target, this.#forbidden))
        throw this.#denied(`${path} holds behest's home, which agents cannot change.`, "paths");
      // A repository's settings and hooks name programs, which its next read would start.
      if (target.toLowerCase().split(sep).includes(".git"))
        throw this.#denied(`${path} is one of git's own files, which agents cannot change.`, "paths");
      if (isInProjectFolder(target))
        throw this.#denied(`${path} is in a project's .behest/, which agents cannot change.`, "paths");
    }
    if (actor.agent) this.#checkProjectStays(capability, args);
    for (const program of withFormat(inputs, args, "program")) this.program(program, true);
    this.#checkVariables(capability, args);
    if (!http) for (const address of withFormat(inputs, args, "uri")) this.host(address);
    this.#checkManifestTargets(capability, args);
  }

  /** A project is trusted by its path, so an agent that could take one away could put another in its place. */
  #checkProjectStays({ builtin }: Capability, args: Fields): void {
    const taken = builtin === "fs.move" ? args.from : builtin === "fs.remove" ? args.path : undefined;
    if (typeof taken !== "string" || !isProjectRoot(this.path(taken))) return;
    throw this.#denied(`${taken} holds a project's .behest/, which agents cannot change.`, "paths");
  }

  /** Where a call names its program's variables, none of them may lead to a program that the policy does not list. */
  #checkVariables({ exec }: Capability, args: Fields): void {
    const variables = args[soleInput(exec?.env_from) ?? ""];
    const isLimited = this.#policy.programs || this.#options.actor.agent;
    const name = isLimited && isFields(variables) && Object.keys(variables).find(choosesCode);
    if (!name) return;
    throw this.#denied(`Policy does not allow setting ${name}, which could start another program.`, "programs");
  }

  /** Checks the program and the host that the manifest itself names, where the arguments so far settle them. */
  #checkManifestTargets(capability: Capability, args: Fields): void {
    const { inputs, exec, http, mcp } = capability;
    const unknown = new Set(Object.keys(inputs).filter((name) => !Object.hasOwn(args, name)));
    const known = (template: string | undefined) => {
      if (!template || inputsRead(template, capability).some((name) => unknown.has(name))) return undefined;
      const text = toText([previewFiller(capability, args).fill(template)].flat()[0]);
      return text.includes("‹") ? undefined : text;
    };
    const program = known(typeof exec?.argv[0] === "string" ? exec.argv[0] : mcp?.server.command);
    if (program) this.program(program, choosesProgram(capability));
    const url = http?.url ?? mcp?.server.url ?? "";
    const origin = /^\w+:\/\/[^/?#]+/.exec(url)?.[0];
    const address = origin && !hasExpression(origin) ? origin : known(url);
    if (address) this.host(address);
  }

  /**
   * Requires that an agent's git call is in a repository that lies wholly within its folders. git shows files from all
   * of a repository, and outside one, `git diff` compares any two files that it is given as revisions.
   */
  #checkRepository(): void {
    const { cwd } = this.#options;
    const has = (folder: string, name: string) => existsSync(join(folder, name));
    let top = realPath(cwd);
    // git takes a folder with a HEAD for a bare repository, whose settings an agent could have written.
    while (!has(top, ".git") && !has(top, "HEAD") && top !== dirname(top)) top = dirname(top);
    if (!has(top, ".git")) throw this.#denied(`${cwd} is not in a git repository's working tree.`, "paths");
    const objection = this.#objection(top);
    if (objection) throw this.#denied(`The repository ${objection}`, "paths");
  }

  #objection(path: string): string | undefined {
    const { cwd, home } = this.#options;
    // The copies are not masked, so not even a person's job may give them out.
    if (isInside(home.file("undo"), expandPath(path, cwd))) {
      return `${path} is among the copies kept for undo, which no step can reach.`;
    }
    if (!this.#folders) return undefined;
    // For `link/..`, behest drops both parts, while a program follows the link first. Both results must be allowed.
    const spelled = expandTilde(path);
    const asProgramSeesIt = isAbsolute(spelled) ? spelled : cwd + sep + spelled;
    for (const real of [realPath(expandPath(path, cwd)), realPath(asProgramSeesIt)]) {
      if (this.#forbidden && isInside(this.#forbidden, real))
        return `${path} is in behest's home, which agents cannot reach.`;
      if (!this.#folders.some((folder) => isInside(folder, real))) {
        return `${path} is outside the allowed folders (${this.#folders.join(", ") || "there are none"}).`;
      }
    }
    return undefined;
  }

  #denied(message: string, setting: keyof Policy): BehestError {
    const suggestion = `See \`policy.${setting}\` in ${this.#options.home.file("config.yaml")}.`;
    return new BehestError("denied", message, { suggestion });
  }
}
