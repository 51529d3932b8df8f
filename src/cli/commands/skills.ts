import { OPERATIONS } from "../../operations/index.ts";
import { action, type DefineCommand } from "../action.ts";
import { plainCommand } from "../operation-command.ts";
import { showImport } from "../views/sources.ts";
import { table } from "../views/table.ts";
import { plural, safeText } from "../views/text.ts";

const showSkills = (found: { name: string; description: string }[]) =>
  found.length > 0
    ? table(found.map(({ name, description }) => ({ name, description })))
    : "No skills found. Add some with `behest skills add DIR`.";

export const skills: DefineCommand = (command) => {
  const { skills: operations } = OPERATIONS;
  plainCommand(command.command("add"), operations.add, {
    view: (report) => `${showImport(report)}\n${plural(report.skills, "skill")} to read: see \`behest skills list\`.`,
  });
  plainCommand(command.command("remove"), operations.remove, {
    view: ({ removed }) => `Removed ${safeText(removed)}.`,
  });
  plainCommand(command.command("list"), operations.list, { view: showSkills });
  plainCommand(command.command("search"), operations.search, { view: showSkills });
  plainCommand(command.command("get"), operations.get, { view: ({ content }) => safeText(content.trimEnd()) });
  command
    .command("teach")
    .description(operations.teach.summary)
    .action(
      action(async ({ behest }) => {
        const skill = await behest.skills.teach();
        // Its use is to be redirected into a file, so a pipe alone does not make it JSON.
        const { json, compact } = command.optsWithGlobals();
        if (json || compact) return skill;
        process.stdout.write(skill.content);
      }),
    );
};
