import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { confirm } from "@clack/prompts";
import { execa } from "execa";
import { split } from "shlex";
import { BehestError, messageOf } from "../core/errors.ts";
import { readDocument } from "../home/documents.ts";
import type { PlanWithVerdict } from "../operations/shown-plan.ts";
import type { Plan } from "../plan/plan.ts";
import type { Cli } from "./action.ts";
import { safeText } from "./views/text.ts";

export async function openEditor({ interactive }: Cli, file: string): Promise<void> {
  const [editor, ...args] = split(process.env.VISUAL || process.env.EDITOR || (interactive ? "vi" : ""));
  const suggestion = "Set EDITOR to the editor that you use.";
  if (!editor) throw new BehestError("config_error", "There is no editor to open.", { suggestion });
  const { failed, shortMessage } = await execa(editor, [...args, file], { stdio: [0, 2, 2], reject: false });
  if (failed) throw new BehestError("cancelled", `The editor failed: ${shortMessage}`, { suggestion });
}

/** Lets a person change a plan until it passes the check. An edit that does not pass is kept in its file. */
export async function editPlan(cli: Cli, plan: Plan): Promise<PlanWithVerdict> {
  const folder = mkdtempSync(join(tmpdir(), "behest-"));
  const file = join(folder, `${plan.id}.yaml`);
  writeFileSync(file, `${await cli.behest.plans.serialize(plan.id)}\n`);
  for (;;) {
    await openEditor(cli, file);
    try {
      const shown = await cli.behest.plans.edit(plan.id, readDocument(file));
      rmSync(folder, { recursive: true });
      return shown;
    } catch (error) {
      if (!(error instanceof BehestError)) throw error;
      if (cli.interactive) process.stderr.write(`${safeText(messageOf(error))}\n`);
      if (cli.interactive && (await confirm({ message: "Edit it again?", output: process.stderr })) === true) continue;
      const suggestion = `Your edit is in ${file}. Correct it, and run \`behest plan ${file}\`.`;
      throw new BehestError(error.type, error.message, { suggestion, data: error.data });
    }
  }
}
