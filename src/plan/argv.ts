// Builds a program's command line from its manifest. The dry run and the real call both use it, so they agree.

import { BehestError } from "../core/errors.ts";
import { own, toText, type Value } from "../core/value.ts";
import { parseTemplate } from "../expression/template.ts";
import { type Exec, namespaceOf, passthroughId } from "./capability.ts";
import { type Filler, openInputs } from "./fill-templates.ts";

const END_OF_OPTIONS = ["--", "--end-of-options"];

const spread = (value: Value): Value[] =>
  Array.isArray(value) ? value.flatMap(spread) : value === null ? [] : [value];

/** The program and its arguments. Each value is one argument, whatever it holds. */
export function buildArgv({ argv }: Exec, filler: Filler): string[] {
  const words: string[] = [];
  let readsOptions = filler.capability.id !== passthroughId(namespaceOf(filler.capability.id));
  for (const item of argv) {
    if (typeof item === "object") {
      for (const value of spread(filler.fill(item.value))) words.push(...flagWords(item.flag, value));
      continue;
    }
    const template = String(item);
    for (const word of spread(filler.fill(template)).map(toText)) {
      if (isUnsetOption(template, word, filler)) continue;
      if (readsOptions && word.startsWith("-")) refuseOption(template, word, filler);
      if (END_OF_OPTIONS.includes(word)) readsOptions = false;
      words.push(word);
    }
  }
  if (words.some((word) => word.includes("\0"))) {
    throw new BehestError("validation_error", `An argument of ${filler.capability.id} holds a NUL character.`, {
      suggestion: "A command line cannot carry one: pass such data as stdin or in a file.",
    });
  }
  return words;
}

function flagWords(flag: string, value: Value): string[] {
  if (typeof value === "boolean") return value ? [flag.replace(/=$/, "")] : [];
  return flag.endsWith("=") ? [flag + toText(value)] : [flag, toText(value)];
}

/** Whether a template such as `--limit=${{ inputs.limit }}` got no value, so that the whole option is left out. */
const isUnsetOption = (template: string, word: string, { fill }: Filler): boolean =>
  /^-[\w-]+=$/.test(word) && template.startsWith(`${word}\${{`) && fill(template.slice(word.length)) === null;

/**
 * Refuses a value that the program would read as an option. A leading dash is allowed only if the manifest wrote it: in
 * the argument's text, in a string inside its expression, or in an input's `enum`.
 */
function refuseOption(template: string, word: string, { capability, args }: Filler): void {
  if (template.startsWith("-")) return;
  const names = openInputs(template, capability).filter((name) => !own(capability.inputs, name)?.raw);
  if (names.length === 0) return;
  const isGiven = names.some((name) => spread(args[name] ?? null).includes(word));
  const written = parseTemplate(template).flatMap((part) =>
    typeof part === "string" ? [] : (part.source.match(/(?<=["'`])-[^"'`$]*/g) ?? []),
  );
  // The expression itself puts the dash first, as in `'-' + inputs.level`.
  if (!isGiven && /^\$\{\{\s*["'`]-/.test(template)) return;
  if (written.some((start) => word === start || (!isGiven && start !== "-" && word.startsWith(start)))) return;
  throw new BehestError(
    "validation_error",
    `${capability.id} would read ${JSON.stringify(word)}, from the input \`${names.join("` or `")}\`, as an option.`,
    { suggestion: "Give a value with no leading dash (./-name for a file), or put `--` before it in the manifest." },
  );
}
