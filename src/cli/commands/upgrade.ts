import { version } from "../../../package.json" with { type: "json" };
import { commandToUpgrade, findInstallation, type Installation, NEW_TARBALL } from "../../home/installation.ts";
import type { DefineCommand } from "../action.ts";
import { present } from "../output.ts";
import { color, oneLine } from "../views/text.ts";

const WORDING: Record<Installation["kind"], { origin: string; lead: string }> = {
  clone: { origin: "runs from a clone", lead: "To update it:" },
  link: { origin: "is a link to a clone", lead: "To update it:" },
  folder: {
    origin: "runs from a folder with no git history",
    lead: "To update it, put the newer source there, and then:",
  },
  tarball: { origin: "was installed from a tarball", lead: `To update it, with a newer tarball for ${NEW_TARBALL}:` },
  git: {
    origin: "was installed from a git URL",
    lead: "To update it to the default branch (add #NAME for another, or a tag):",
  },
};

async function describeCopy() {
  const installation = findInstallation();
  return { version, ...installation, command: commandToUpgrade(installation) };
}

function showCopy({ kind, folder, git_url, commit, command }: Awaited<ReturnType<typeof describeCopy>>): string {
  const { origin, lead } = WORDING[kind];
  return [
    `behest ${version} ${origin}.`,
    `  Folder  ${oneLine(folder)}`,
    ...(git_url ? [`  From    ${oneLine(git_url)}`, `  Commit  ${oneLine(commit ?? "")}`] : []),
    "",
    lead,
    `  ${oneLine(command)}`,
    "",
    color.dim("Your plans, jobs and settings stay. Start a running server or worker again afterwards."),
  ].join("\n");
}

/** This does not open the home, so that it also works when SQLite does not. */
export const upgrade: DefineCommand = (command) => {
  command.action(() => present(command, showCopy, describeCopy));
};
