import { isBlob } from "../../core/blob.ts";
import { toJson, type Value } from "../../core/value.ts";
import type { CallWith } from "../builtin.ts";

/** What is to go into a file, in pieces. Text is written as UTF-8. */
export type Content = Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

export const usesCrlf = (text: string): boolean => text.includes("\r\n") && !/[^\r]\n/.test(text);
export const toCrlf = (text: string): string => text.replace(/\r?\n/g, "\r\n");

/** Text as it is, a stored output as its bytes, a list of texts as lines, and any other value as JSON. */
export function contentOf({ session }: CallWith, value: Value): Content {
  if (isBlob(value)) return session.blobs.read(value);
  if (typeof value === "string") return [value];
  if (Array.isArray(value) && value.every((item) => typeof item === "string")) return value.map((line) => `${line}\n`);
  return [`${toJson(value, 2)}\n`];
}
