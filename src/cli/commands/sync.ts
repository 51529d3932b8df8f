import type { SyncReport } from "../../operations/handlers/team.ts";
import { OPERATIONS } from "../../operations/index.ts";
import type { DefineCommand } from "../action.ts";
import { plainCommand } from "../operation-command.ts";
import { color, oneLine } from "../views/text.ts";

const MOST_LISTED = 30;

function listed(mark: string, lines: string[]): string[] {
  const more = lines.length > MOST_LISTED ? [`… and ${lines.length - MOST_LISTED} more`] : [];
  return [...lines.slice(0, MOST_LISTED), ...more].map((line) => `  ${mark} ${oneLine(line)}`);
}

function showSync({ server, changes, overridden, skipped, deny, deny_changed, missing_secrets }: SyncReport): string {
  const { added, changed, removed } = changes;
  const counts = Object.entries(changes).flatMap(([kind, ids]) => (ids.length > 0 ? `${ids.length} ${kind}` : []));
  const denied = deny.map(({ match = "*", effect }) => (effect ? `${match} when it is ${effect}` : match));
  const section = (title: string, lines: string[]) => (lines.length > 0 ? [title, ...listed("-", lines)] : []);
  return [
    `Synced with ${oneLine(server)}: ${counts.join(", ") || "no capability has changed"}.`,
    ...listed(color.green("+"), added),
    ...listed(color.yellow("~"), changed),
    ...listed(color.red("-"), removed),
    ...section("Your own definitions win for:", overridden),
    ...section("The team now denies:", deny_changed ? (denied.length > 0 ? denied : ["nothing"]) : []),
    ...section("Set these secrets yourself, in the environment or .env:", missing_secrets),
    ...section(
      "Skipped:",
      skipped.map(({ what, reason }) => `${what}: ${reason}`),
    ),
  ].join("\n");
}

export const sync: DefineCommand = (command) => {
  plainCommand(command, OPERATIONS.team.sync, { view: showSync });
  plainCommand(command.command("leave"), OPERATIONS.team.leave, {
    view: ({ removed }) => `Left the team, and removed its ${removed} capabilities.`,
  });
};
