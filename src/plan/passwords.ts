import type { Fields } from "../core/value.ts";
import { plainMark } from "../secrets/marks.ts";
import { hasFormat, mapFormat } from "./formatted-arguments.ts";
import type { Inputs } from "./inputs.ts";

export const takesPassword = (inputs: Inputs): boolean => hasFormat(inputs, "password");

/** The values of the inputs that are marked `format: password`, each with the name of its input or field. */
export function passwordsIn(inputs: Inputs, args: Fields): [name: string, value: string][] {
  const found: [string, string][] = [];
  if (!takesPassword(inputs)) return found;
  mapFormat(inputs, args, "password", (password, name) => {
    found.push([name, password]);
    return password;
  });
  return found;
}

/** Arguments to show. A ‹placeholder› stays, since it says where the password will come from. */
export function withoutPasswords(inputs: Inputs, args: Fields): Fields {
  if (!takesPassword(inputs)) return args;
  return mapFormat(inputs, args, "password", (password, name) =>
    /^‹.*›$/.test(password) ? password : plainMark(name),
  );
}
