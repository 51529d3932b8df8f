import { OPERATIONS } from "../../operations/index.ts";
import type { DefineCommand } from "../action.ts";
import { plainCommand } from "../operation-command.ts";
import { color, oneLine } from "../views/text.ts";

const { tokens: operations } = OPERATIONS;

export const tokens: DefineCommand = (command) => {
  plainCommand(command.command("create").alias("add"), operations.create, {
    view({ name, role, plan, token }) {
      const use = plan ? `A POST to /api/hooks/${name} with it starts ${plan}.` : `${name} has the role ${role}.`;
      return `${token}\n${color.dim(`${oneLine(use)} Keep the token: it cannot be shown again.`)}`;
    },
  });
  plainCommand(command.command("list"), operations.list);
  plainCommand(command.command("revoke"), operations.revoke, { view: ({ name }) => `Revoked ${oneLine(name)}.` });
};
