// Pushing a tag leaves no trace in the repository, so only its remotes can say whether they have it.
import { runProcess } from "../../../drivers/exec/process.ts";
import { checkRemoteHost } from "../remotes.ts";
import { type GitCaller, readGit } from "../run.ts";
import type { Location } from "./change.ts";

const PATIENCE_MS = 10_000;

/** With no repository, git uses only the user's own settings, so it starts no helper that the repository names. */
const OUTSIDE_REPOSITORY = {
  GIT_DIR: "/dev/null",
  GIT_ALLOW_PROTOCOL: "file:git:http:https:ssh",
  GIT_NO_LAZY_FETCH: "1",
};

/** The lines `OBJECT\tREF` of a remote's tags, or nothing if it does not answer or the policy forbids asking. */
async function listTags({ session }: GitCaller, root: string, url: string): Promise<Set<string> | undefined> {
  const chunks: Buffer[] = [];
  try {
    checkRemoteHost(session, url);
    const { code } = await runProcess({
      argv: ["git", "ls-remote", "--tags", "--refs", "--", url],
      cwd: root,
      env: session.environment(OUTSIDE_REPOSITORY),
      signal: AbortSignal.timeout(PATIENCE_MS),
      onOutput: (stream, chunk) => stream === "stdout" && chunks.push(chunk),
    });
    return code === 0 ? new Set(Buffer.concat(chunks).toString().split("\n")) : undefined;
  } catch {
    return undefined;
  }
}

/** The name of a remote that has this tag. Each remote is asked once in a job. */
export async function remoteWithTag(call: GitCaller, { root }: Location, tag: string, object: string) {
  const remotes = await call.session.shared(`git remote tags ${root}`, async () => {
    const listing = await readGit(call, ["remote", "--verbose"], { cwd: root });
    const pushLines = [...listing.toString().matchAll(/^(.*?)\t(.*) \(push\)$/gm)];
    const answers = await Promise.all(
      pushLines.map(async ([, name = "", url = ""]) => ({ name, tags: await listTags(call, root, url) })),
    );
    for (const { name } of answers.filter(({ tags }) => !tags)) {
      call.log(
        "notice",
        `The remote ${name} could not be asked for its tags. If one was pushed there, it stays there.`,
      );
    }
    return answers;
  });
  return remotes.find(({ tags }) => tags?.has(`${object}\t${tag}`))?.name;
}
