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

/** Why an author that the request names is not certain, or nothing if each one is. */
export function doubtOfAuthor(readings: Reading[], folder: WorkingFolder): string | undefined {
  for (const name of readings.flatMap(authorsNamed)) {
    const asWholeWords = standalone([name.toLowerCase()]);
    const other = folder.authorsContaining(name).find((author) => author.toLowerCase().search(asWholeWords) < 0);
    if (other) return `it cannot tell whether "${name}" also means ${other}. Give a whole name or an email address`;
  }
  return undefined;
}
