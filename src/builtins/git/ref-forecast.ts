// A push, a tag or a branch takes whatever commit a name stands for when it runs. So a preview notes what those names
// stand for, and approval is refused if one has moved. The job's own earlier calls are followed in memory.
import { hash } from "node:crypto";
import { join } from "node:path";
import type { Fields } from "../../core/value.ts";
import type { Session } from "../../drivers/session.ts";
import type { Capability } from "../../plan/capability.ts";
import type { CallForecast } from "../../plan/preview.ts";
import { countOf } from "../../plan/preview-wording.ts";
import { bundledId, makesUnknownChanges, REWRITES } from "../preview/unknown-changes.ts";
import { callerFor, type GitCaller, readGit, tryGit } from "./run.ts";
import { linesOf, locate, readHead } from "./undo/state.ts";

const FOLLOWED = new Set(["git.commit", "git.tag", "git.create-branch", "git.switch", "git.push", ...REWRITES]);
const COMMITS_NAMED = 100;

/** A revision's full name, if it has one, and the object that it stands for. */
type Ref = { name: string | null; object: string | null };
/** A ref as it will be. `newCommits` are the subjects of those that the job will have put on `object`, oldest first. */
type Tip = Ref & { newCommits: string[] };

/** Plain JSON. A remote's addresses are hashed, because one may hold a password. */
export type RefSnapshot = { root: string; refs: [revision: string, Ref][]; remotes: [name: string, digest: string][] };

async function resolveRef(call: GitCaller, root: string, revision: string): Promise<Ref> {
  if (revision === "HEAD") {
    const { branch, commit } = await readHead(call, { root });
    return { name: branch, object: commit };
  }
  if (revision.startsWith("-")) return { name: null, object: null };
  const found = await tryGit(call, ["rev-parse", revision, "--symbolic-full-name", revision, "--"], { cwd: root });
  const [object = null, name] = linesOf(found.stdout);
  if (found.succeeded) return { name: name?.startsWith("refs/") ? name : null, object };
  // `git switch` makes a missing branch from a remote's branch of that name.
  const listing = ["for-each-ref", "--format=%(objectname)", `refs/remotes/*/${revision}`];
  const [remoteTip = null] = linesOf(await readGit(call, listing, { cwd: root }));
  return { name: remoteTip && `refs/heads/${revision}`, object: remoteTip };
}

async function digestOfRemote(call: GitCaller, root: string, remote: string): Promise<string> {
  const { stdout } = await tryGit(call, ["remote", "get-url", "--push", "--all", remote], { cwd: root });
  return hash("sha256", stdout, "base64url");
}

export class RefForecast {
  readonly #caller: GitCaller;
  readonly #refs = new Map<string, Ref>();
  readonly #remotes = new Map<string, string>();
  /** The branches and tags that the job will have made or moved, by their full names. */
  readonly #tips = new Map<string, Tip>();
  #head: Tip | undefined;
  #root = "";
  #followsUnknownChanges = false;

  constructor(session: Session) {
    this.#caller = callerFor(session, "git.status");
  }

  /** Call it for every pending call, in the order in which they will run. */
  async forecast(capability: Capability, args: Fields): Promise<CallForecast> {
    const id = bundledId(capability);
    if (!FOLLOWED.has(id)) {
      this.#followsUnknownChanges ||= makesUnknownChanges(capability, args);
      return {};
    }
    // A repository that cannot be read is for the call itself to complain of.
    const forecast = await this.#follow(id, args).catch(() => ({
      ...(id === "git.push" && { uncertain: "Its commits cannot be listed, because git cannot read them now." }),
    }));
    const isUncertain = id === "git.push" && this.#followsUnknownChanges;
    return isUncertain
      ? { ...forecast, uncertain: "An earlier step may change the branch or its commits first." }
      : forecast;
  }

  noteUnknownChanges(): void {
    this.#followsUnknownChanges = true;
  }

  snapshot(): RefSnapshot | undefined {
    return this.#head && { root: this.#root, refs: [...this.#refs], remotes: [...this.#remotes] };
  }

  async #follow(id: string, args: Fields): Promise<CallForecast> {
    this.#root ||= (await locate(this.#caller, this.#caller.session.cwd)).root;
    this.#head ??= await this.#tipOf("HEAD");
    if (id === "git.push") return this.#push(String(args.branch), String(args.remote));
    if (REWRITES.includes(id)) return this.#rewrite(id, args);
    if (id === "git.commit") this.#head.newCommits.push(String(args.message).split("\n")[0] ?? "");
    else if (id === "git.tag") await this.#create(`refs/tags/${args.tag}`, args.ref);
    else if (id === "git.create-branch") await this.#create(`refs/heads/${args.branch}`, args.from);
    else if (args.create) this.#head = await this.#create(`refs/heads/${args.branch}`, "HEAD");
    else this.#head = await this.#tipOf(String(args.branch));
    return {};
  }

  async #rewrite(id: string, args: Fields): Promise<CallForecast> {
    if (id === "git.unstash") await this.#tipOf(`stash@{${args.index}}`);
    if (args.source) await this.#tipOf(String(args.source));
    if (id !== "git.revert" && id !== "git.merge") return {};
    this.#followsUnknownChanges = true;
    const { object } = await this.#tipOf(String(args.ref ?? args.commit));
    const range = id === "git.revert" ? [`${object}^!`] : ["--ignore-missing", `${object}`, "^HEAD"];
    const { count, commits } = await this.#listCommits(range);
    if (id === "git.revert") return { commits: commits.map((commit) => `reverts ${commit}`) };
    return { summary: `Pull ${countOf(count, "commit")} from ${args.name}`, commits };
  }

  /** How many commits a range has, and the newest of them. */
  async #listCommits(range: string[]): Promise<{ count: number; commits: string[] }> {
    const read = async (...command: string[]) =>
      linesOf(await readGit(this.#caller, [...command, ...range, "--"], { cwd: this.#root }));
    const [[count = 0], commits] = await Promise.all([
      read("rev-list", "--count"),
      read("log", "--no-show-signature", "--format=%h %s", `--max-count=${COMMITS_NAMED}`),
    ]);
    return { count: Number(count), commits: commits.map((line) => this.#caller.session.secrets.redact(line)) };
  }

  async #create(name: string, start: unknown): Promise<Tip> {
    const { object, newCommits } = await this.#tipOf(String(start ?? "HEAD"));
    const tip = { name, object, newCommits: [...newCommits] };
    this.#tips.set(name, tip);
    return tip;
  }

  /** What a revision will stand for by now. If the repository has to be asked, the answer goes in the snapshot. */
  async #tipOf(revision: string): Promise<Tip> {
    if (this.#head && (revision === "HEAD" || revision === "@")) return this.#head;
    const known = this.#tips.get(`refs/tags/${revision}`) ?? this.#tips.get(`refs/heads/${revision}`);
    if (known) return known;
    const ref = this.#refs.get(revision) ?? (await resolveRef(this.#caller, this.#root, revision));
    this.#refs.set(revision, ref);
    const tip = this.#tips.get(ref.name ?? "") ?? { ...ref, newCommits: [] };
    if (ref.name) this.#tips.set(ref.name, tip);
    return tip;
  }

  async #push(revision: string, remote: string): Promise<CallForecast> {
    this.#remotes.set(remote, await digestOfRemote(this.#caller, this.#root, remote));
    const { name, object, newCommits } = await this.#tipOf(revision);
    const [, folder, shortName] = /^refs\/(heads|tags)\/(.+)$/.exec(name ?? "") ?? [];
    if (!folder) return { uncertain: `Its commits cannot be listed, because ${revision} is no branch or tag now.` };

    // The remote is not asked. Its branches count as they were last fetched or pushed.
    const tracking = `refs/remotes/${remote}/${shortName}`;
    const pushed = folder === "heads" ? (await resolveRef(this.#caller, this.#root, tracking)).object : null;
    const old = object ? await this.#listCommits([object, "--not", pushed ?? `--remotes=${remote}`]) : undefined;
    const count = (old?.count ?? 0) + newCommits.length;
    const added = newCommits.map((subject) => this.#caller.session.secrets.redact(`(new) ${subject}`)).reverse();
    const commits = [...added, ...(old?.commits ?? [])].slice(0, COMMITS_NAMED);
    const what = `the ${folder === "heads" ? "branch" : "tag"} ${shortName}`;
    const extent = count > commits.length ? `, of which the newest ${commits.length} are listed` : "";
    return { summary: `Push ${what} to ${remote}, with ${countOf(count, "commit")}${extent}`, commits };
  }
}

/** The refs that have moved since the preview, and the settings if a remote has, as absolute paths under `.git`. */
export async function refsChangedSince(session: Session, { root, refs, remotes }: RefSnapshot): Promise<string[]> {
  const call = callerFor(session, "git.status");
  const changed: string[] = [];
  for (const [revision, { name, object }] of refs) {
    const now = await resolveRef(call, root, revision).catch(() => undefined);
    if (now?.name !== name || now.object !== object) changed.push(revision === "HEAD" ? revision : (name ?? revision));
  }
  for (const [remote, digest] of remotes) {
    if ((await digestOfRemote(call, root, remote)) !== digest) changed.push("config");
  }
  return changed.map((name) => join(root, ".git", name));
}
