// An agent writes its plan's expressions, so any secret that they could read, the agent could respell and so see.
// In an agent's job, outputs therefore hold plain marks before any expression or later step is given them.

import { closeSync, openSync, readSync } from "node:fs";
import { type BlobRef, isBlob } from "../core/blob.ts";
import { BehestError } from "../core/errors.ts";
import { type Fields, isFields, type Value } from "../core/value.ts";
import type { Home } from "../home/home.ts";
import type { Actor } from "../plan/actor.ts";
import type { Capability } from "../plan/capability.ts";
import { clearlyNamesCredential } from "../secrets/credentials.ts";
import { credentialsInData } from "../secrets/find.ts";
import { findPlainMark, holdsMark, LONGEST_MARK, plainMark } from "../secrets/marks.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { Blobs } from "./blobs.ts";

const CHUNK_BYTES = 1024 * 1024;

/** A webhook is confined as an agent is, but a person wrote its plan, and its sender is shown no output. */
export const seesOnlyMarks = ({ agent, surface }: Actor): boolean => agent && surface !== "webhook";

/** Large outputs, as an agent's expressions see them. */
export class RedactedBlobs extends Blobs {
  readonly #secrets: Secrets;

  constructor(home: Home, secrets: Secrets) {
    super(home, secrets);
    this.#secrets = secrets;
  }

  override load(blob: BlobRef): Value {
    return this.#secrets.redactValue(super.load(blob));
  }

  override rows(blob: BlobRef): Iterable<Fields> | undefined {
    const rows = super.rows(blob);
    const secrets = this.#secrets;
    return (
      rows && {
        *[Symbol.iterator]() {
          for (const row of rows) yield secrets.redactValue(row) as Fields;
        },
      }
    );
  }
}

/**
 * Puts marks in the columns, such as `password`, of rows that were just read for an agent. A workbook or a database is
 * not text, so its credentials could not be learned beforehand, as those of other files are.
 */
export function maskCredentialColumns<Data extends Value>(actor: Actor, data: Data): Data {
  const rows = seesOnlyMarks(actor) && Array.isArray(data) ? data.filter(isFields) : [];
  for (const name of Object.keys(rows[0] ?? {}).filter(clearlyNamesCredential)) {
    const holdsCredential = (row: Fields) => !credentialsInData(row[name], name).next().done;
    for (const row of rows.filter(holdsCredential)) row[name] = plainMark(name);
  }
  return data;
}

function fileHoldsMark(path: string): boolean {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  const descriptor = openSync(path, "r");
  try {
    // The chunks overlap, so that no mark is cut in two.
    for (let position = 0; ; position += CHUNK_BYTES - LONGEST_MARK) {
      const length = readSync(descriptor, buffer, 0, CHUNK_BYTES, position);
      if (holdsMark(buffer.subarray(0, length))) return true;
      if (length < CHUNK_BYTES) return false;
    }
  } finally {
    closeSync(descriptor);
  }
}

function markIn(value: Value): string | undefined {
  if (typeof value === "string") return findPlainMark(value);
  if (typeof value !== "object" || value === null) return undefined;
  for (const part of Array.isArray(value) ? value : Object.entries(value).flat()) {
    const mark = markIn(part);
    if (mark) return mark;
  }
  return undefined;
}

/**
 * Stops an agent's call that would write or send a mark as if it were the secret, or be streamed the secret itself.
 * A built-in that only works on its arguments can take marks as the text that they are.
 */
export function refuseMaskedArguments(blobs: Blobs, capability: Capability, args: Fields): void {
  const takesMarks = capability.effect === "read" && /^(data|query|text|llm|markup)\./.test(capability.builtin ?? "");
  for (const [name, value] of Object.entries(args)) {
    const mark = isBlob(value) ? fileHoldsMark(blobs.path(value)) && "a secret" : !takesMarks && markIn(value);
    if (!mark) continue;
    throw new BehestError("denied", `The ${name} of ${capability.id} holds ${mark}, which an agent cannot pass on.`, {
      suggestion: "Change a file in place with text.replace, copy it with fs.copy, or have a person run the plan.",
    });
  }
}
