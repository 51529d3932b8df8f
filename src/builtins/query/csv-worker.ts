// The thread that reads a large CSV file by all the rules of `data.read`. It is built as dist/csv-worker.cjs.

import { parentPort, workerData } from "node:worker_threads";
import { toBehestError } from "../../core/errors.ts";
import { openTable } from "../../formats/csv.ts";
import type { TableOptions } from "../../formats/table.ts";
import { lineBlocks } from "./line-blocks.ts";
import { StagedRows } from "./staged-rows.ts";
import type { Part } from "./table.ts";

/** The header is looked for in the first block. */
const BLOCK_BYTES = 1024 * 1024;

export interface CsvRequest {
  /** In plain UTF-8. */
  source: string;
  target: string;
  options: Omit<TableOptions, "notify">;
}

export type CsvAnswer = { part: Part; notices: string[] } | { refusal: string; suggestion: string };

function stage({ source, target, options }: CsvRequest): CsvAnswer {
  function* text() {
    for (const block of lineBlocks(source, BLOCK_BYTES)) yield block.toString();
  }
  const notices: string[] = [];
  const staged = new StagedRows(target);
  try {
    const table = openTable(text, { ...options, notify: (notice) => notices.push(notice) });
    for (const name of table?.layout.names ?? []) staged.column(name);
    for (const row of table?.rows() ?? []) staged.add(row);
    return { part: staged.finish(), notices };
  } catch (error) {
    const { message, suggestion } = toBehestError(error);
    return { refusal: message, suggestion };
  }
}

parentPort?.postMessage(stage(workerData));
