// A saved plan answers to its name: "tidy-logs", "run tidy logs" and "run the greet plan with name Ann".

import type { Catalog } from "../../catalog/catalog.ts";
import { type Grammar, grammarOf } from "./phrasings.ts";
import { joinSynonyms, type Token, textOf, tokenize, wordsOf } from "./tokens.ts";

const OPENING =
  /^(?:please |(?:can|could) you )*(?<verb>(?:run|execute|start) (?:the |my )?(?:saved )?(?:plan |workflow )?)?/i;
const MOST_NAME_WORDS = 8;

/** The request as "run" and what follows the name, with a grammar in which "run" asks for that plan. */
export function callByName(catalog: Catalog, request: string): { grammar: Grammar; tokens: Token[] } | undefined {
  const opening = OPENING.exec(request) as RegExpExecArray;
  const words = wordsOf(request.slice(opening[0].length));
  for (let length = Math.min(words.length, MOST_NAME_WORDS); length > 0; length--) {
    const name = textOf(words.slice(0, length)).replace(/^workflow\./, "");
    const spellings = [name, name.toLowerCase()].flatMap((text) =>
      ["-", "_"].map((mark) => text.replaceAll(" ", mark)),
    );
    const plan = spellings.map((spelling) => catalog.get(`workflow.${spelling}`)).find(Boolean);
    const rest = words.slice(length).filter(({ lower }, at) => at > 0 || !/^(plan|workflow)$/.test(lower));
    // Without "run", a name that only starts the request is likely an ordinary word.
    if (!plan || (!opening.groups?.verb && rest.some(({ concept }) => concept !== "please"))) continue;
    const grammar = grammarOf({ ...plan, examples: ["run", ...(plan.examples ?? [])] });
    return { grammar, tokens: [...tokenize("run"), ...joinSynonyms(rest)] };
  }
  return undefined;
}
