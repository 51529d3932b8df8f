// Finds the data that a draft's step will read, where that can be known before the plan runs.

import { sameName } from "../../builtins/query/table.ts";
import type { Fault } from "../../core/errors.ts";
import { suggest } from "../../core/suggest.ts";
import { type Fields, isFields, type Value } from "../../core/value.ts";
import { hasExpression } from "../../expression/template.ts";
import { expandPath, isInside } from "../../home/paths.ts";
import type { Lookup } from "../../plan/capability.ts";
import { withFormat } from "../../plan/formatted-arguments.ts";
import type { Step } from "../../plan/step.ts";
import { type Look, MOST_FILES } from "./index.ts";
import { folderOfGlob, matchGlob, WILDCARD } from "./listing.ts";
import { dataFormatOf } from "./read-file.ts";
import type { Dataset, FileSight, ReadSettings } from "./sight.ts";

export interface Findings {
  faults: Fault[];
  doubts: Fault[];
}

/** The data of a table. It is not complete if a glob has more files than were opened. */
export interface TableData {
  datasets: Dataset[];
  isComplete: boolean;
}

type FileArguments = ReadSettings & { path: string; format?: string; sheet?: string; table?: string };

const WHOLE_OUTPUT = /^\$\{\{\s*steps\.([\w-]+)\.output\s*\}\}$/;
/** These change only the paths that they are given. */
const CHANGES_ITS_PATHS = /^(fs\.(write|append|mkdir|copy|move|remove)|data\.\w+)$/;

export class StepFiles implements Findings {
  readonly faults: Fault[] = [];
  readonly doubts: Fault[] = [];

  constructor(
    readonly look: Look,
    readonly steps: Step[],
    readonly lookup: Lookup,
  ) {}

  /** What a `data.read` step gives. */
  async readBy(step: Step): Promise<Dataset | undefined> {
    const isGlob = WILDCARD.test(String(step.with?.path)) && !(await this.look.file(String(step.with?.path)));
    return isGlob ? undefined : (await this.#filesOf(step, step.with ?? {}))?.datasets[0];
  }

  /** One of the `tables` of a query, which calls it `alias`. `inner` is the orders of `FROM shop.orders`. */
  async tableOf(step: Step, given: Value, alias: string, inner?: string): Promise<TableData | undefined> {
    const earlier = this.steps.find(({ id }) => typeof given === "string" && id === WHOLE_OUTPUT.exec(given)?.[1]);
    if (earlier) {
      const isRead = this.lookup(earlier.use ?? "")?.builtin === "data.read" && earlier.for_each === undefined;
      const dataset = isRead ? await this.readBy(earlier) : undefined;
      return dataset && { datasets: [dataset], isComplete: true };
    }
    const args = isFields(given) ? given : { path: given };
    return this.#filesOf(step, inner === undefined ? args : { ...args, table: inner }, alias);
  }

  async #filesOf(step: Step, args: Fields, alias?: string): Promise<TableData | undefined> {
    if (hasExpression(args) || typeof args.path !== "string") return undefined;
    const { path, format, sheet, table, element, separator, decimal, header_row, skip_rows, keep_rows } =
      args as unknown as FileArguments;
    // A file that is read as what its name does not say may be a log, whose first line is no header.
    if ((format !== undefined && format !== dataFormatOf(path)) || this.mayChangeBefore(step, path)) return undefined;

    const settings = { element, separator, decimal, header_row, skip_rows, keep_rows };
    const isGlob = WILDCARD.test(path) && "obstacle" in this.look.bounds.find(path);
    const { names, isWhole } = isGlob ? matchGlob(this.look.bounds, path) : { names: [path], isWhole: true };
    const files = await this.look.filesAt(names, settings);
    const datasets = files.flatMap((file) => this.#choose(step, file, table ?? sheet, alias) ?? []);
    if (datasets.length === 0 || datasets.length < Math.min(names.length, MOST_FILES)) return undefined;
    this.look.noteChecked(path);
    return { datasets, isComplete: isWhole && datasets.length === names.length };
  }

  /** The sheet or the table that a step means. */
  #choose(step: Step, { path, format, datasets }: FileSight, wanted?: string, alias?: string): Dataset | undefined {
    const shown = datasets.filter(({ isHidden }) => !isHidden);
    const name = wanted ?? (shown.length === 1 ? shown[0]?.name : format === "sqlite" ? alias : undefined);
    const found = datasets.find((dataset) => sameName(dataset.name?.trim() ?? "", name?.trim() ?? ""));
    const names = datasets.flatMap((dataset) => dataset.name ?? []);
    if (found || names.length === 0) return found?.value === null ? undefined : found;

    const noun = format === "xlsx" ? "sheet" : "table";
    const how = alias === undefined ? "in `sheet`" : `as in \`FROM ${alias}."${names[0]}"\``;
    this.faults.push({
      place: `steps.${step.id}.with`,
      message: name === undefined ? `${path} has several sheets` : `${path} has no ${noun} \`${name}\``,
      suggestion: `name one ${how}; ${suggest(name ?? "", names)}`,
    });
    return undefined;
  }

  /** Whether a step that comes before this one may write the file, so that today's shape says nothing. */
  mayChangeBefore(step: Step, path: string): boolean {
    const { cwd } = this.look.bounds;
    const read = expandPath(WILDCARD.test(path) ? folderOfGlob(path) || "." : path, cwd);
    const overlaps = (other: string) =>
      hasExpression(other) || isInside(expandPath(other, cwd), read) || isInside(read, expandPath(other, cwd));
    const mayChange = ({ effect, use = "", with: args = {} }: Step) => {
      const { builtin = "", inputs = {} } = this.lookup(use) ?? {};
      return effect !== "read" && (!CHANGES_ITS_PATHS.test(builtin) || withFormat(inputs, args, "path").some(overlaps));
    };
    const before = new Set(step.handler ? this.steps.map(({ id }) => id) : step.needs);
    const byId = new Map(this.steps.map((each) => [each.id, each]));
    for (const id of before) for (const needed of byId.get(id)?.needs ?? []) before.add(needed);
    // A step that is repeated until something holds is waiting for its file to change.
    return step.until !== undefined || this.steps.some((other) => before.has(other.id) && mayChange(other));
  }
}
