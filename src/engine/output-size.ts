import type { Value } from "../core/value.ts";

/** Once the outputs of a job's `for_each` items add up to this many characters, further ones are kept as blobs. */
export const HELD_CHARACTERS = 16 * 1024 * 1024;
/** An output of this size takes little more room than the name of a blob, so it always stays in memory. */
export const SMALL_CHARACTERS = 256;

/** About the length of a value's JSON, without the cost of writing that. */
export function sizeOf(value: Value): number {
  if (typeof value === "string") return value.length + 2;
  if (typeof value !== "object" || value === null) return 8;
  if (Array.isArray(value)) return value.reduce((sum: number, item) => sum + sizeOf(item) + 1, 2);
  let size = 2;
  for (const name of Object.keys(value)) size += name.length + sizeOf(value[name] as Value) + 4;
  return size;
}
