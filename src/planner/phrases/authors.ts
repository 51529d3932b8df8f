// An author is sought as a part of a name or an address, so "commits by Ann" would take in Joanna's.

import { toText } from "../../core/value.ts";
import type { WorkingFolder } from "../folder.ts";
import { standalone } from "../literals.ts";
import { isPiped, type Reading } from "./reading.ts";

function authorsNamed({ capability, args, links }: Reading): string[] {
  const own = Object.keys(args).filter((name) => capability.inputs[name]?.format === "author");
  const nested = Object.values(links).flatMap(({ from }) => (isPiped(from) ? [] : authorsNamed(from)));
  return [...own.map((name) => toText(args[name])), ...nested];
}

/** Whether the name stands as whole words in `name <email>`. A plain word there does not mean the email's domain. */
function isCalled(author: string, name: string): boolean {
  const personal = /[@.]/.test(name) ? author : author.replace(/@[^@]*$/, "");
  return personal.toLowerCase().search(standalone([name.toLowerCase()])) >= 0;
}

const withoutAccents = (text: string): string => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** git would find no commit by Zoe, though Zoë has some. */
const spelledWithAccents = (name: string, folder: WorkingFolder): string | undefined =>
  folder.authorsContaining("").find((author) => withoutAccents(author).includes(withoutAccents(name)));

/** Why an author that the request names is not certain, or nothing if each one is. */
export function doubtOfAuthor(readings: Reading[], folder: WorkingFolder): string | undefined {
  for (const name of readings.flatMap(authorsNamed)) {
    const found = folder.authorsContaining(name);
    const other = found.length > 0 ? found.find((author) => !isCalled(author, name)) : spelledWithAccents(name, folder);
    if (other) return `it cannot tell whether "${name}" also means ${other}. Give a whole name or an email address`;
  }
  return undefined;
}
