// Values that have blobs inside them, as the output of a large `for_each` has. Together those can outgrow the memory.

import { getHeapStatistics } from "node:v8";
import { type BlobRef, isBlob } from "../core/blob.ts";
import { BehestError, type ErrorInfo } from "../core/errors.ts";
import { isFields, mapParts, toJson, type Value } from "../core/value.ts";
import { keepWritten, namesOf } from "../core/written.ts";
import { type Blobs, INLINE_BYTES, type KeepOptions, LOAD_BYTES } from "../drivers/blobs.ts";
import { inChunks } from "../drivers/packed-value.ts";
import { SMALL_CHARACTERS, sizeOf } from "./output-size.ts";

/** A blob whose content names other blobs says how large those are. */
type OuterBlob = BlobRef & { inner_bytes?: number };

/** How much of one value's blobs can be in memory at once. As objects they take several times their size. */
const mostLoadedBytes = (): number => Math.max(LOAD_BYTES, getHeapStatistics().heap_size_limit / 8);

export const holdsBlob = (value: Value): boolean =>
  typeof value === "object" && value !== null && (isBlob(value) || Object.values(value).some(holdsBlob));

export const isOuterBlob = (value: Value): boolean => isBlob(value) && (value as OuterBlob).inner_bytes !== undefined;

/** Whether a blob has the bytes of an output, and is not a small value that was only moved out of memory. */
export const isRawContent = (value: Value): boolean =>
  isBlob(value) && !isOuterBlob(value) && (value.bytes > INLINE_BYTES || value.parse === "binary");

/** The size of all the blobs that a value names, and of those that these name. */
export function blobBytes(value: Value): number {
  if (typeof value !== "object" || value === null) return 0;
  if (isBlob(value)) return value.bytes + ((value as OuterBlob).inner_bytes ?? 0);
  return Object.values(value).reduce((sum: number, part) => sum + blobBytes(part), 0);
}

/** Whether a value's inner blobs are more than can be loaded. A single blob has a limit of its own. */
export const isTooLargeToLoad = (value: Value): boolean =>
  (!isBlob(value) || isOuterBlob(value)) && holdsBlob(value) && blobBytes(value) > mostLoadedBytes();

export const tooLargeError = (): BehestError =>
  new BehestError(
    "validation_error",
    `More than ${Math.round(mostLoadedBytes() / 2 ** 20)} MiB of stored outputs cannot be read at once.`,
    {
      suggestion:
        "Have each item give only what is needed, or pass the whole list to a step that streams it, such as fs.write.",
    },
  );

/** The value itself, or a blob of it if it is large. */
export function keepOutput(blobs: Blobs, value: Value, options?: KeepOptions): Value {
  const kept = blobs.keep(value, options);
  return kept !== value && holdsBlob(value) ? { ...(kept as BlobRef), inner_bytes: blobBytes(value) } : kept;
}

/**
 * Moves an item's output out of memory. Flushing each of 100,000 would take minutes, so a small one is flushed
 * only if its call had an effect, and so cannot simply be made again.
 */
export const spillOutput = (blobs: Blobs, output: Value, hadEffect = false): Value =>
  keepOutput(blobs, output, {
    inlineCharacters: SMALL_CHARACTERS,
    flush: hadEffect || sizeOf(output) > INLINE_BYTES / 4,
  });

/** A blob's content, or the blob itself if it is binary or too large to be a value. */
export function contentOf(blobs: Blobs, blob: BlobRef): Value {
  try {
    return blobs.load(blob);
  } catch (error) {
    if ((error as Partial<ErrorInfo>).type === "validation_error") return blob;
    throw error;
  }
}

/** A value with what `load` gives in place of each blob, also of those that are inside other blobs. */
export function replaceBlobs(value: Value, load: (blob: BlobRef) => Value): Value {
  if (!isBlob(value)) return mapParts(value, (part) => replaceBlobs(part, load));
  const content = load(value);
  return isOuterBlob(value) && content !== value ? replaceBlobs(content, load) : content;
}

/** A value whose blobs are loaded when they are read. So the length of a huge list, or one item, costs next to nothing. */
export function loadOnDemand(blobs: Blobs, whole: Value): Value {
  let room = mostLoadedBytes();
  function open(value: Value): Value {
    if (isBlob(value)) {
      const content = contentOf(blobs, value);
      if (content === value) return value;
      room -= value.bytes;
      if (room < 0) throw tooLargeError();
      return isOuterBlob(value) ? open(content) : content;
    }
    if (!holdsBlob(value)) return value;
    const parts = value as Value[];
    const copy = keepWritten(parts, Array.isArray(parts) ? [...parts] : ({ ...(parts as object) } as Value[]));
    for (const [key, part] of Object.entries(parts)) {
      let opened: Value | undefined;
      if (holdsBlob(part)) Object.defineProperty(copy, key, { enumerable: true, get: () => (opened ??= open(part)) });
    }
    return copy;
  }
  return open(whole);
}

function* jsonOf(blobs: Blobs, value: Value, onUnloadable: (blob: BlobRef) => void): Generator<string> {
  if (isBlob(value)) {
    const content = contentOf(blobs, value);
    if (content === value) onUnloadable(value);
    yield* isOuterBlob(value) && content !== value ? jsonOf(blobs, content, onUnloadable) : [toJson(content)];
  } else if (!holdsBlob(value)) yield toJson(value);
  else {
    const isObject = isFields(value);
    const keys = isObject ? namesOf(value) : Object.keys(value as Value[]);
    for (const [index, key] of keys.entries()) {
      yield index > 0 ? "," : isObject ? "{" : "[";
      if (isObject) yield `${toJson(key)}:`;
      yield* jsonOf(blobs, (value as Record<string, Value>)[key] as Value, onUnloadable);
    }
    yield isObject ? "}" : "]";
  }
}

/** Writes a value and the content of its blobs into one blob of JSON, a part at a time. */
export const joinBlobs = (blobs: Blobs, value: Value, onUnloadable: (blob: BlobRef) => void): BlobRef =>
  blobs.store(inChunks(jsonOf(blobs, value, onUnloadable)), "json");
