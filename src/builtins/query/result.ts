// Runs a query. A small result is rows, and a large one goes into a blob as it comes.

import type { DuckDBPreparedStatement, DuckDBResult } from "@duckdb/node-api";
import type { BlobRef } from "../../core/blob.ts";
import { RowMaker } from "../../core/row-maker.ts";
import type { Fields, Value } from "../../core/value.ts";
import { setLayout } from "../../core/written.ts";
import { INLINE_BYTES } from "../../drivers/blobs.ts";
import { PACKED, packedHeader, packedRow } from "../../drivers/packed-value.ts";
import type { CallWith } from "../builtin.ts";
import { distinctNames } from "./table.ts";
import { converterOf } from "./values.ts";

/** The cells of the rows, some thousands at a time. */
export async function* batchesOf(result: DuckDBResult, signal: AbortSignal): AsyncGenerator<Value[][]> {
  const converters = result.columnTypes().map(converterOf);
  for await (const chunk of result) {
    signal.throwIfAborted();
    yield chunk.getRows().map((cells) => converters.map((convert, column) => convert(cells[column] ?? null)));
  }
  signal.throwIfAborted();
}

export async function collectRows(
  { session, signal }: CallWith,
  query: DuckDBPreparedStatement,
  originalNames: Map<string, string>,
): Promise<Fields[] | BlobRef> {
  const result = await query.stream();
  const names = distinctNames(result.columnNames()).map((name, _, all) => {
    const original = originalNames.get(name);
    return original === undefined || all.includes(original) ? name : original;
  });
  const batches = batchesOf(result, signal);
  const first: Value[][] = [];
  let packed = packedHeader(names);

  while (packed.length <= INLINE_BYTES) {
    const { value: batch, done } = await batches.next();
    if (done) {
      const maker = new RowMaker({ names });
      const rows = first.map((cells) => maker.make(cells));
      if (rows.length === 0) setLayout(rows, { names });
      return rows;
    }
    first.push(...batch);
    packed += batch.map(packedRow).join("");
  }

  async function* packedTable() {
    yield packed;
    for await (const batch of batches) yield batch.map(packedRow).join("");
  }
  return session.blobs.storeStream(packedTable(), PACKED);
}
