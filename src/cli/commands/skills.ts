import { action } from "../action.ts";
import { integer } from "../inputs.ts";
import { showImport } from "../views/sources.ts";
import { table } from "../views/table.ts";
import { plural, safe } from "../views/text.ts";
import type { Define } from "./index.ts";

const showSkills = (found: { name: string; description: string }[]) =>
  found.length > 0
    ? table(found.map(({ name, description }) => ({ name, description })))
    : "No skills found. Add some with `behest skills add DIR`.";

export const skills: Define = (command) => {
  command
    .command("add")
    .description("Add a skill, or a folder of skills; later changes there apply by themselves")
    .argument("<dir>", "a folder with a SKILL.md, or a folder of such folders")
    .action(
      action(
        ({ behest }, folder: string) => behest.skills.add(folder),
        (report) => `${showImport(report)}\n${plural(report.skills, "skill")} to read: see \`behest skills list\`.`,
      ),
    );

  command
    .command("remove")
    .description("Forget a folder that was added; its files stay")
    .argument("<dir>")
    .action(
      action(
        ({ behest }, folder: string) => behest.skills.remove(folder),
        ({ removed }) => `Removed ${safe(removed)}.`,
      ),
    );

  command
    .command("list")
    .description("List the skills")
    .action(action(({ behest }) => behest.skills.list(), showSkills));

  command
    .command("search")
    .description("Find skills by what they cover")
    .argument("<words...>")
    .option("--limit <n>", "the most to show", integer)
    .action(
      action(
        ({ behest }, words: string[], { limit }: { limit?: number }) =>
          behest.skills.search(words.join(" "), { limit }),
        showSkills,
      ),
    );

  command
    .command("get")
    .description("Print a skill's SKILL.md, or another of its files")
    .argument("<name>")
    .argument("[file]")
    .action(
      action(
        ({ behest }, name: string, file?: string) => behest.skills.get(name, file),
        ({ content }) => safe(content.trimEnd()),
      ),
    );

  command
    .command("teach")
    .description("Print a SKILL.md that teaches an agent to use behest")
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
