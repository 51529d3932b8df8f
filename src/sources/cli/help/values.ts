import type { HelpParameter } from "../page.ts";
import { unwrap } from "./lines.ts";

const INTEGER = /^(u?int\d*s?|integer( range)?|n|num|count)$/;
const NUMBER = /^(float\d*( range)?|decimal)$/;
const LIST = /^(strings|ints|uints|list|map|key=value|stringarray|stringtostring|\w+slice|list\[\w+\])$/;
const PATH = /^(file|filename|dir|directory|path|folder)s?$/;
const REPEATS = /can be (repeated|(given|used|specified|set|passed) (multiple|several))|more than once|repeatable/i;
/** Words that stand for a kind of value, so that `<file|url>` is no list of choices. */
const PLACEHOLDER = /^(file|path|dir|url|name|id|number|n|pkg|glob|key|value|string|pattern|ref|branch|tag|user)$/;

function asChoices(list: string | undefined, separator: RegExp): string[] | undefined {
  const words = list?.split(separator).map((word) => word.trim()) ?? [];
  return words.length > 1 && words.every((word) => /^[a-z\d][\w.+-]*$/i.test(word)) ? words : undefined;
}

function findChoices(placeholder: string, description: string): string[] | undefined {
  const inline = asChoices(unwrap(placeholder), placeholder.startsWith("{") ? /[|,]/ : /\|/);
  if (inline?.every((word) => /[a-z\d]/.test(word) && (placeholder[0] === "{" || !PLACEHOLDER.test(word))))
    return inline;
  const listed = /[[(](?:possible values|choices): ([^\])]*?)(?:, default: |[\])])/.exec(description)?.[1];
  return asChoices(listed?.replaceAll('"', ""), /,/) ?? asChoices(/\{([\w|-]+)\}/.exec(description)?.[1], /\|/);
}

/** The type of a value, from its placeholder (`<N>`, `FILE`, `strings`, `{a,b}`) and its description. */
export function typeOfValue(placeholder: string, description = ""): Omit<HelpParameter, "name"> {
  const single = placeholder.replace(/ ?\.\.\.$/, "");
  const word = (unwrap(single) ?? single).toLowerCase();
  const choices = findChoices(single, description);
  const numeric = INTEGER.test(word) ? "integer" : NUMBER.test(word) ? "number" : undefined;
  return {
    type: (!choices && numeric) || "string",
    choices,
    many: single !== placeholder || LIST.test(word) || REPEATS.test(description),
    isPath: PATH.test(word),
  };
}
