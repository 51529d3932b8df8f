import { Option } from "commander";
import type { TokenOptions } from "../../api/tokens.ts";
import { action } from "../action.ts";
import { color, oneLine } from "../views/text.ts";
import type { Define } from "./index.ts";

export const tokens: Define = (command) => {
  command
    .command("create")
    .alias("add")
    .description("Create a token, and show it this once")
    .argument("<name>", "who the log says is acting")
    .addOption(new Option("--role <role>", "what it may do (default: agent)").choices(["viewer", "agent", "owner"]))
    .option("--plan <name>", "make it a webhook's, which starts this named plan and nothing else")
    .option("--expires <duration>", "such as 12h or 30d (default: never)")
    .action(
      action(
        ({ behest }, name: string, options: TokenOptions) => behest.tokens.create(name, options),
        ({ name, role, plan, token }) => {
          const use = plan ? `A POST to /api/hooks/${name} with it starts ${plan}.` : `${name} has the role ${role}.`;
          return `${token}\n${color.dim(`${oneLine(use)} Keep the token: it cannot be shown again.`)}`;
        },
      ),
    );

  command
    .command("list")
    .description("List the tokens, and the browsers that are signed in")
    .action(action(({ behest }) => behest.tokens.list()));

  command
    .command("revoke")
    .description("End a token at once; `dashboard` signs every browser out")
    .argument("<name>")
    .action(
      action(
        ({ behest }, name: string) => behest.tokens.revoke(name),
        ({ name }) => `Revoked ${oneLine(name)}.`,
      ),
    );
};
