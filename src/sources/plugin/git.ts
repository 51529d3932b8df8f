import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { BehestError } from "../../core/errors.ts";
import { baseEnvironment } from "../../drivers/environment.ts";
import type { Home } from "../../home/home.ts";

const TIMEOUT_MS = 300_000;
/** No hook, monitor or submodule runs, and a link is checked out as a plain file that leads nowhere. */
const SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.symlinks=false",
  "submodule.recurse=false",
  "gc.auto=0",
  "maintenance.auto=false",
];
/** These variables would point git at another repository. They are set when a git hook starts behest. */
const REPOSITORY_VARIABLE = /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|NAMESPACE)$/;

function refuseUnsafe(url: string, ref: string): void {
  const refuse = (message: string, suggestion: string): never => {
    throw new BehestError("invalid_argument", message, { suggestion });
  };
  if (/^-|^[\w+.-]+::/.test(url))
    refuse(`${url} is not the address of a repository.`, "Give an https, ssh, git or file address.");
  if (/^\w+:\/\/[^/@]*:[^/@]*@|^https?:\/\/[^/@]{20,}@/i.test(url)) {
    refuse(
      "The address holds a password, and it would be stored.",
      "Leave it out, and let a git credential helper or an SSH key give it.",
    );
  }
  if (!/^\w[\w./+@-]*$/.test(ref)) refuse(`${ref} is not a branch, a tag or a commit.`, "Give its plain name.");
}

/** Brings one commit of a repository into the home, as plain files, and gives their folder. */
export async function checkOut(url: string, ref: string | undefined, home: Home): Promise<string> {
  const wanted = ref ?? "HEAD";
  refuseUnsafe(url, wanted);
  mkdirSync(home.file("plugins"), { recursive: true, mode: 0o700 });
  const draft = mkdtempSync(home.file("plugins", ".draft-"));
  const inherited = Object.entries(baseEnvironment(home)).filter(([name]) => !REPOSITORY_VARIABLE.test(name));
  const env = { ...Object.fromEntries(inherited), GIT_ALLOW_PROTOCOL: "https:http:ssh:git:file" };
  const git = (...args: string[]) =>
    execa("git", [...SETTINGS.flatMap((setting) => ["-c", setting]), ...args], {
      cwd: draft,
      env,
      extendEnv: false,
      stdin: "ignore",
      timeout: TIMEOUT_MS,
    });
  try {
    await git("init", "--quiet", "--template=");
    // The repository's own attributes could otherwise start one of the user's filter programs.
    mkdirSync(join(draft, ".git/info"), { recursive: true });
    writeFileSync(join(draft, ".git/info/attributes"), "* -filter\n");
    const target = await git("fetch", "--quiet", "--depth=1", "--", url, wanted).then(
      () => "FETCH_HEAD",
      async (error) => {
        // A server cannot be asked for a commit by its short hash, so the whole history is fetched.
        if (!/^[0-9a-f]{4,}$/.test(wanted)) throw error;
        await git("fetch", "--quiet", "--tags", "--", url, "refs/heads/*:refs/remotes/origin/*");
        return wanted;
      },
    );
    await git("checkout", "--quiet", "--detach", target);
    const { stdout: commit } = await git("rev-parse", "HEAD");
    rmSync(join(draft, ".git"), { recursive: true });
    const folder = home.file("plugins", commit, nameOf(url));
    mkdirSync(home.file("plugins", commit), { recursive: true });
    if (!existsSync(folder)) renameSync(draft, folder);
    return folder;
  } catch (error) {
    const { stderr, message } = error as Error & { stderr?: string };
    throw new BehestError("integration_error", `Cannot fetch ${wanted} of ${url}: ${stderr || message}`, {
      suggestion: "Check the address and the ref, and that git can reach it without asking for a password.",
    });
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** A plugin that does not name itself is named after its folder. */
const nameOf = (url: string): string =>
  /(\w[\w.-]*?)(\.git)?\/*$/.exec(url.replace(/\/\.git\/*$/, ""))?.[1] ?? "plugin";

/** Removes the checkout of each commit that is no longer used. */
export function pruneCheckouts(home: Home, isUsed: (commit: string) => boolean): void {
  const commits = existsSync(home.file("plugins")) ? readdirSync(home.file("plugins")) : [];
  for (const commit of commits.filter((name) => /^[0-9a-f]{40,}$/.test(name) && !isUsed(name))) {
    rmSync(home.file("plugins", commit), { recursive: true, force: true });
  }
}
