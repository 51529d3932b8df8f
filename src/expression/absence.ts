// What to say of a field or an item that is not there.

import { didYouMean } from "../core/suggest.ts";
import { isFields, type Value } from "../core/value.ts";
import { ExpressionError, quote } from "./error.ts";
import { isNumeric, nameOf } from "./operators.ts";

const GUARD = "If it may be absent, read it with `?.` or give it a default with `??`.";

/** `subject` is the source of the holder. */
export type Absence = [holder: Value, key: string | number, subject: string];

export function refuseAbsence(...absence: Absence): never {
  throw new ExpressionError(describeAbsence(...absence), GUARD, isFields(absence[0]));
}

function describeAbsence(holder: Value, key: string | number, subject: string): string {
  const name = String(key).length <= 80 ? `\`${key}\`` : quote(String(key));
  if (isFields(holder)) {
    const names = Object.keys(holder);
    const listed = `${names.slice(0, 50).join(", ")}${names.length > 50 ? ", …" : ""}`;
    const contents = names.length > 0 ? `it has: ${listed}` : "it is empty";
    const nearest = String(key).length <= 80 && didYouMean(String(key), names.slice(0, 1000));
    return `\`${subject}\` has no field ${name} (${contents}${nearest ? `; ${nearest}` : ""})`;
  }
  if (Array.isArray(holder) && isNumeric(key))
    return `\`${subject}\` has no item ${key}: its length is ${holder.length}`;
  return `\`${subject}\` is ${nameOf(holder)}, so it has no field ${name}`;
}
