// Turns a task's name into the command that starts it, and the lines that this will run.
import { dirname } from "node:path";
import { CallFailure } from "../../core/call-failure.ts";
import type { BuiltinCall } from "../builtin.ts";
import { packageManagerOf } from "./package-json.ts";
import { fileOf, findTaskSets, foldersUpFrom, type TaskSet } from "./project.ts";
import type { Definition } from "./task.ts";

export type RunCall = Pick<BuiltinCall<"tasks.run">, "args" | "session" | "log">;

const NAMES_SHOWN = 20;
/** The name in `npm run build`, `npm test` or `yarn build`, which is how one script of a package needs another. */
const CALLED_SCRIPT = /(?<=\b(?:npm|pnpm|yarn|bun) (?:run(?:-script)? )?(?:-s |--silent )?)[\w:.-]+/g;

export function resolveTask(call: RunCall) {
  const { name, args } = call.args;
  const set = setThatDefines(call, name);
  const cwd = dirname(set.paths[0]);
  const [program, ...words] = commandFor(call, set, cwd);
  // Further arguments can have the program do anything at all, so they count as choosing it.
  call.session.guard.program(program, args.length > 0);
  return { set, cwd, program, argv: [program, ...words] };
}

function setThatDefines(call: RunCall, name: string): TaskSet {
  const sets = findTaskSets(call);
  const [set, ...others] = sets.filter(({ tasks }) => tasks.has(name));
  if (set && others.length === 0) return set;
  if (set) {
    const readings = [set, ...others].map((one) => `${fileOf(call, one)} (${linesRunBy(one, name)[0] ?? "empty"})`);
    throw new CallFailure(`The task ${name} is defined in both ${readings.join(" and ")}.`, {
      suggestion: `Say which is meant: \`behest tasks run --name ${name} --from ${set.from}\`.`,
    });
  }
  const names = [...new Set(sets.flatMap(({ tasks }) => [...tasks.keys()]))];
  const known = names.length > 0 && names.length <= NAMES_SHOWN ? ` The tasks are ${names.join(", ")}.` : "";
  throw new CallFailure(`There is no task ${name} in ${sets.map((one) => fileOf(call, one)).join(" or ")}.${known}`, {
    suggestion: "`behest tasks list` shows each task with its command.",
  });
}

function commandFor(call: RunCall, { from }: TaskSet, folder: string): [string, ...string[]] {
  const { name, args } = call.args;
  if (from === "Makefile") return ["make", name, ...args];
  if (from === "justfile") return ["just", name, ...args];
  const manager = packageManagerOf(foldersUpFrom(call, folder));
  // Only npm keeps the options after a script's name for itself. pnpm would pass the two dashes on.
  return [manager, "run", name, ...(manager === "npm" && args.length > 0 ? ["--"] : []), ...args];
}

/** The lines of a task and of those that it needs, in running order. */
export function linesRunBy({ from, tasks }: TaskSet, name: string): string[] {
  const seen = new Set<Definition>();
  function linesOf(task: Definition | undefined): string[] {
    if (!task || seen.has(task)) return [];
    seen.add(task);
    const linesOfAll = (names: string[]) => names.flatMap((other) => linesOf(tasks.get(other)));
    const calledBy = (line: string) => (from === "package.json" ? (line.match(CALLED_SCRIPT) ?? []) : []);
    const withCalled = (line: string) => [line, ...linesOfAll(calledBy(line))];
    return [...linesOfAll(task.before), ...task.lines.flatMap(withCalled), ...linesOfAll(task.after)];
  }
  return linesOf(tasks.get(name));
}

/** The lines that set the variables which these lines use, and those which the variables use in their turn. */
export function variablesUsedBy({ variables }: TaskSet, lines: string[]): string[] {
  const namesIn = (line: string) =>
    (line.match(/(?<=\$[({]|\{\{)[^})]*/g) ?? []).flatMap((use) => use.split(/[^\w-]+/));
  const used = new Set(lines.flatMap(namesIn));
  for (const name of used) for (const inner of variables.get(name)?.flatMap(namesIn) ?? []) used.add(inner);
  return [...variables].flatMap(([name, settings]) => (used.has(name) ? settings : []));
}
