import { BehestError } from "../core/errors.ts";
import { toJson } from "../core/value.ts";
import { findStoredMark } from "../secrets/marks.ts";

/** In a file a mark is mere text, and would be sent in the secret's place. */
export function refuseMarks(definition: unknown): void {
  const name = findStoredMark(toJson(definition))?.name;
  if (name === undefined) return;
  throw new BehestError("validation_error", `The plan holds a mask in place of the secret ${name}.`, {
    suggestion: `Make that value an input, or have a manifest read it as \${{ secrets.${name} }}.`,
  });
}
