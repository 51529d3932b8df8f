// Writers take a list a part at a time, so that it can be far larger than the memory.

import type { Value } from "../core/value.ts";
import { setSpelling, spellingOf } from "../core/written.ts";

const BATCH_ITEMS = 1000;

/** The items as short lists, in which a number such as 3.10 keeps its spelling. */
export function* inBatches(items: Iterable<Value>): Generator<Value[]> {
  let batch: Value[] = [];
  let index = 0;
  for (const item of items) {
    const spelling = spellingOf(items, index++);
    batch.push(item);
    if (spelling !== undefined) setSpelling(batch, batch.length - 1, spelling);
    if (batch.length < BATCH_ITEMS) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}
