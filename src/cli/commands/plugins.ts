import { BehestError } from "../../core/errors.ts";
import { OPERATIONS } from "../../operations/index.ts";
import { action, type Cli, type DefineCommand } from "../action.ts";
import { declareInputs, plainCommand } from "../operation-command.ts";
import { print } from "../output.ts";
import { showChecks, showEntries, showPlugin, showPublished } from "../views/plugins.ts";
import { showImport, showRefresh } from "../views/sources.ts";
import { oneLine, plural } from "../views/text.ts";
import { manageSources } from "./sources.ts";

const { plugins: operations } = OPERATIONS;

async function doctor({ behest, human }: Cli, name: string | undefined) {
  const report = await behest.plugins.doctor(name);
  const failed = report.checks.filter(({ ok }) => !ok);
  if (report.ok) return report;
  if (human) print(showChecks(report));
  throw new BehestError("config_error", `${plural(failed.length, "check")} failed.`, {
    suggestion: failed[0]?.advice,
    data: report,
  });
}

export const plugins: DefineCommand = (command) => {
  plainCommand(command.command("install"), operations.install, { view: showImport });
  plainCommand(command.command("explore"), operations.explore, { view: showEntries });
  plainCommand(command.command("show"), operations.show, { view: showPlugin });
  const doctorCommand = command.command("doctor").description(operations.doctor.summary);
  declareInputs(doctorCommand.action(action(doctor, showChecks)), operations.doctor);
  plainCommand(command.command("update"), operations.update, { view: showRefresh });
  plainCommand(command.command("remove"), operations.remove, { view: ({ name }) => `Removed ${oneLine(name)}.` });
  plainCommand(command.command("publish"), operations.publish, { view: showPublished });
  manageSources(command, "plugin");
};
