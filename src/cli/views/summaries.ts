import type { Summary } from "../../catalog/catalog.ts";
import { table } from "./table.ts";

export const showSummaries = (summaries: Summary[]): string =>
  table(
    summaries.map(({ id, effect, description }) => ({ id, effect, description: description.split("\n", 1)[0] ?? "" })),
  );
