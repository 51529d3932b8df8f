// Writes a chore as steps: those that select its files, and then those that act on them.

import { type Fields, toJson } from "../../../core/value.ts";
import { asTemplate, escapeTemplate } from "../../../expression/template.ts";
import type { StepDefinition } from "../../../plan/step.ts";
import { lastMomentBefore, type Moment, writeMoment } from "../moments.ts";
import { type Chore, globOf, hasOtherFilters, mindsNameCase } from "./chore.ts";

const MODE_TESTS: Record<string, string> = {
  executable: "/[1357]/.test(file.mode.slice(-3))",
  "read-only": "!/[2367]/.test(file.mode.slice(-3))",
};

/** The arguments that have a value, with any `${{` in the request's own text kept as text. */
const literals = (args: Record<string, unknown>): Fields =>
  escapeTemplate(Object.fromEntries(Object.entries(args).filter(([, value]) => value !== undefined)) as Fields);

const outputOf = (steps: StepDefinition[]): string => `steps.${steps.at(-1)?.id}.output`;

const valueStep = (id: string, expression: string): StepDefinition => ({ id, value: asTemplate(expression) });

/** The arguments that `fs.find` shares with the steps that read many files. */
function placeAndName(chore: Chore): Fields {
  const glob = globOf({ ...chore, name: chore.name ?? (chore.hidden === "not" ? "[!.]*" : undefined) });
  // By default a glob minds case only if it has no wildcard.
  const differsFromDefault = glob !== undefined && mindsNameCase(chore) === /[*?[{]/.test(glob);
  return literals({ path: chore.path, glob, glob_case: differsFromDefault ? mindsNameCase(chore) : undefined });
}

function timeArgument(name: string, moment: Moment | undefined): Fields {
  if (!moment) return {};
  const { value, expression } = writeMoment(moment, {});
  return { [name]: expression ? asTemplate(expression) : value };
}

function findStep(chore: Chore, limit: number | undefined): StepDefinition {
  const { type, depth, above, below, empty, sort, changed: { from, to, isCurrent } = {} } = chore;
  const filters = literals({
    type: type === "file" ? undefined : type,
    max_depth: depth === Infinity ? undefined : depth,
    min_size: above?.decimal,
    max_size: below?.decimal,
    empty,
    sort,
    limit,
  });
  const times = {
    ...timeArgument("since", from),
    ...timeArgument("until", to && !isCurrent ? lastMomentBefore(to) : undefined),
  };
  return { id: "find", use: "fs.find", with: { ...placeAndName(chore), ...filters, ...times } };
}

const textStep = (chore: Chore, id: "files" | "search"): StepDefinition => ({
  id,
  use: `text.${id}`,
  with: {
    ...placeAndName(chore),
    ...literals({ pattern: chore.text, ignore_case: chore.ignoresCase, invert: chore.lacksText }),
  },
});

/** A.TXT is spared too where .txt files are. */
const exclusionOf = (except: string): string =>
  except.startsWith("*")
    ? `!file.name.toLowerCase().endsWith(${toJson(except.slice(1).toLowerCase())})`
    : `file.name !== ${toJson(except)}`;

/** The conditions that `fs.find` has no input for. */
function conditionsOf({ name, except, owner, mode, hidden, text }: Chore): string[] {
  return [
    except !== undefined && exclusionOf(except),
    owner !== undefined && `file.owner === ${toJson(owner)}`,
    mode !== undefined && (MODE_TESTS[mode] ?? `Number(file.mode) === ${Number(mode)}`),
    hidden === "not" && name !== undefined && '!file.name.startsWith(".")',
    text !== undefined && "file.path in steps.holders.output",
  ].filter((condition) => condition !== false);
}

/** Whether a folder and a glob say it all, so that a step which takes those needs no list of files. */
const isByNameAlone = (chore: Chore): boolean =>
  !hasOtherFilters(chore) && chore.depth === Infinity && chore.hidden !== "not" && !chore.sort;

/** The steps that select the files. The last one gives them as rows. */
function selectingSteps(chore: Chore): StepDefinition[] {
  const { text, limit, action, showsFiles } = chore;
  if (text !== undefined && isByNameAlone(chore) && action !== "size" && !showsFiles) return [textStep(chore, "files")];
  const conditions = conditionsOf(chore);
  if (conditions.length === 0) return [findStep(chore, limit)];

  const holders = [textStep(chore, "files"), valueStep("holders", 'steps.files.output.keyBy("path")')];
  const kept = `steps.find.output.filter(file => ${conditions.join(" && ")})`;
  return [
    findStep(chore, undefined),
    ...(text === undefined ? [] : holders),
    valueStep("selected", limit ? `${kept}.slice(0, ${limit})` : kept),
  ];
}

function searchSteps(chore: Chore): StepDefinition[] {
  if (isByNameAlone(chore)) return [textStep(chore, "search")];
  // A search of the whole folder passes over binary files, where a search of each file would fail on them.
  const selecting = selectingSteps({ ...chore, text: undefined, ignoresCase: false });
  return [
    ...selecting,
    valueStep("by_path", `${outputOf(selecting)}.keyBy("path")`),
    textStep(chore, "search"),
    valueStep("lines", "steps.search.output.filter(line => line.path in steps.by_path.output)"),
  ];
}

export function stepsOf(chore: Chore): StepDefinition[] {
  const { action, target, unit, algorithm, type } = chore;
  const selecting = selectingSteps(chore);
  const files = outputOf(selecting);
  const readsFolder = isByNameAlone(chore) && chore.text === undefined;
  const call = (use: string, args: Fields): StepDefinition => ({
    id: use.replace(/^\w+\.|-files$/g, ""),
    use,
    with: args,
  });
  const forEach = (use: string, args: Record<string, unknown>, input = "path", items = files): StepDefinition[] => [
    ...selecting,
    { ...call(use, { [input]: asTemplate("item.path"), ...literals(args) }), for_each: asTemplate(items) },
  ];

  switch (action) {
    case "count":
      return [...selecting, call("data.count", { rows: asTemplate(files) })];
    case "read":
      return [...forEach("fs.read", {}), valueStep("text", 'steps.read.output.join("")')];
    case "size":
      return [...selecting, valueStep("bytes", `${files}.sum("size")`)];
    case "parents":
      return [...selecting, valueStep("folders", `${files}.map(file => dirname(file.path)).unique()`)];
    case "search":
      return searchSteps(chore);
    case "measure": {
      const isPerFile = chore.isEach && !chore.isTotal;
      if (readsFolder && !isPerFile)
        return [call("text.count", { path: ".", ...placeAndName(chore), ...literals({ unit }) })];
      const perFile = `${files}.map((file, at) => ({ path: file.path, ${unit}: steps.count.output[at] }))`;
      return [
        ...forEach("text.count", { unit }),
        valueStep(`${unit}`, isPerFile ? perFile : "steps.count.output.sum()"),
      ];
    }
    case "checksum":
      return [...forEach("fs.checksum", { algorithm }), valueStep("checksums", "steps.checksum.output.flat()")];
    case "delete":
      return forEach("fs.delete", { recursive: (type === "folder" && !chore.empty) || undefined });
    case "copy":
    case "move":
      return forEach(`fs.${action}`, { to: target }, "from");
    case "archive": {
      const paths = asTemplate(`${files}.map(file => file.path)`);
      return [...selecting, call("fs.archive-files", { paths, ...literals({ to: target }) })];
    }
    case "chmod":
      return forEach("fs.chmod", { mode: chore.newMode });
    case "replace": {
      // A search looks into gzip files, which cannot be edited.
      const editable = `${files}.filter(file => !file.path.endsWith(".gz"))`;
      const args = { pattern: chore.text, replacement: chore.replacement, ignore_case: chore.ignoresCase };
      return forEach("text.replace", args, "path", editable);
    }
    default:
      return selecting;
  }
}
