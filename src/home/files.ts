import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { writeAtomically } from "./atomic-write.ts";
import { type DecodedText, decodeUtf8, EncodingError } from "./encoding.ts";

/** Reads a file that behest wrote or ships, which is UTF-8. For a user's file, see encoding.ts. */
export const readText = (file: string): string => new TextDecoder().decode(readFileSync(file));

/** Reads a user's file where nothing but UTF-8 will do, as when behest is about to rewrite it. */
export function readUtf8(file: string): DecodedText {
  const decoded = decodeUtf8(readFileSync(file));
  if (!decoded) throw new EncodingError(`${file} is not UTF-8 text.`);
  return decoded;
}

/** Writes one of behest's own files, so that a reader sees the old content or the new and never a part. */
export function writePrivate(file: string, content: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeAtomically(file, content);
}

/** This code runs from src/home in tests, and from dist once it is bundled. */
const packageRoot = import.meta.dirname.replace(/[\\/](src[\\/]home|dist)$/, "");

/** A file that ships with the package, such as a prompt or a bundled manifest. */
export const packageFile = (...parts: string[]): string => join(packageRoot, ...parts);
