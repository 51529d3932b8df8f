import type { ImportReport } from "../../sources/source.ts";
import { color, oneLine, plural } from "./text.ts";

const MOST_SHOWN = 20;

export function showImport({ added, skipped }: ImportReport): string {
  const head = `Added ${plural(added, "capability", "capabilities")}${skipped.length > 0 ? `, skipped ${skipped.length}:` : "."}`;
  const lines = skipped
    .slice(0, MOST_SHOWN)
    .map(({ what, reason }) => `  ${oneLine(what)}  ${color.dim(oneLine(reason))}`);
  const more = skipped.length > MOST_SHOWN ? [color.dim("  … --json lists them all")] : [];
  return [head, ...lines, ...more].join("\n");
}
