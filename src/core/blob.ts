import { isFields } from "./value.ts";

/** A large or binary output, kept as a file in the home and named by its SHA-256. */
export type BlobRef = { $blob: string; bytes: number; parse: string };

export const isBlob = (value: unknown): value is BlobRef =>
  isFields(value) && typeof value.$blob === "string" && /^[0-9a-f]{64}$/.test(value.$blob);
