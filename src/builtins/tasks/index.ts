// The project's own tasks. They are listed by reading its files, and run by the tool that those files are for.
//
//   project.ts   finds the files      makefile.ts, justfile.ts, package-json.ts   read them
//   resolve.ts   gives the command    forecast.ts                                 shows it in a preview
import type { Call } from "../../drivers/driver.ts";
import { FileSecrets } from "../../drivers/file-secrets.ts";
import { findProgram } from "../../platform/programs.ts";
import type { BuiltinCall } from "../builtin.ts";
import { fileOf, findTaskSets } from "./project.ts";
import { resolveTask } from "./resolve.ts";

export async function list(call: BuiltinCall<"tasks.list">) {
  return findTaskSets(call).flatMap((set) => {
    const { from, tasks, unread } = set;
    const file = fileOf(call, set);
    if (unread.length > 0) call.log("notice", `${file} takes in ${unread.join(", ")}, whose tasks are not listed.`);
    const listed = [...tasks.values()].filter(({ isPrivate }) => !isPrivate);
    return listed.map(({ name, description, lines, before, after }) => {
      const needs = [...before, ...after].filter((other) => tasks.has(other));
      return { name, from, file, description, command: lines.join("\n"), needs };
    });
  });
}

export async function run(call: BuiltinCall<"tasks.run">) {
  const { cannotStart, runProgram } = await import("../../drivers/exec/index.ts");
  const { set, cwd, program, argv } = resolveTask(call);
  // A task often loads the project's .env, and may print from it.
  new FileSecrets(call.session.secrets, cwd).learnProject();
  const env = call.session.environment();
  if (!findProgram(program, env)) throw cannotStart(program, undefined);
  const advice = `The task ${call.args.name} of ${fileOf(call, set)} failed. \`behest jobs logs last\` has all that it printed.`;
  const { result } = await runProgram({ argv, cwd, env, advice, failsOnStdout: true }, call as Call);
  return result as string;
}
