// Only data/formats.ts still imports these from here.
import { CallFailure } from "../core/call-failure.ts";

export { writeFile } from "./files/changes.ts";
export { loadBytes } from "./files/inspect.ts";

export function decode(bytes: Uint8Array, path: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new CallFailure(`${path} is not UTF-8 text.`, { suggestion: "Save it as UTF-8." });
  }
}
