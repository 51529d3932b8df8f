import type { ImportReport } from "../../sources/source.ts";
import { color, oneLine, plural } from "./text.ts";

const MOST_SHOWN = 20;

/** `whatHappened` is given the count, such as "3 capabilities". */
export function showReport({ added, skipped }: ImportReport, whatHappened: (count: string) => string): string {
  const head = `${whatHappened(plural(added, "capability", "capabilities"))}${skipped.length > 0 ? `, skipped ${skipped.length}:` : "."}`;
  const lines = skipped
    .slice(0, MOST_SHOWN)
    .map(({ what, reason }) => `  ${oneLine(what)}  ${color.dim(oneLine(reason))}`);
  const more = skipped.length > MOST_SHOWN ? [color.dim("  … --json lists them all")] : [];
  return [head, ...lines, ...more].join("\n");
}

export const showImport = (report: ImportReport): string => showReport(report, (count) => `Added ${count}`);

export const showRefresh = (report: ImportReport): string => showReport(report, (count) => `Imported ${count} again`);
