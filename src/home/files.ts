import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { BehestError, type ErrorType } from "../core/errors.ts";
import { writeAtomically } from "./atomic-write.ts";

/** Drops a byte-order mark, as editors on Windows write one. */
export const readText = (file: string): string => new TextDecoder().decode(readFileSync(file));

/** As `readText`, for a file that people write. Some of their tools save UTF-16, which would read as nonsense. */
export function readWritten(file: string, type: ErrorType): string {
  const text = readText(file);
  if (!text.includes("\0")) return text;
  throw new BehestError(type, `${file} is not UTF-8 text.`, { suggestion: "Save it as UTF-8." });
}

/** Writes one of behest's own files, so that a reader sees the old content or the new and never a part. */
export function writePrivate(file: string, content: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeAtomically(file, content);
}

/** This file is in one place as source and in another once bundled. */
const packageRoot = import.meta.dirname.replace(/[\\/](src[\\/]home|dist)$/, "");

/** A file that ships with the package, such as a prompt or a bundled manifest. */
export const packageFile = (...parts: string[]): string => join(packageRoot, ...parts);
