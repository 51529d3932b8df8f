// A name can be made of ordinary words, as "My Notes.txt" and a folder called "empty" are. These checks keep such a
// word from being passed over, or from being read for what it means.

import type { WorkingFolder } from "../folder.ts";
import { ASIDES, LOCATIVES } from "./lexicon.ts";
import { isGlue } from "./phrasings.ts";
import type { Candidate } from "./reading.ts";
import { type Token, textOf, wordsOf } from "./tokens.ts";

const MOST_NAME_WORDS = 6;

const isFileOrFolder = (token?: Token): boolean => /^(file|folder)$/.test(token?.concept ?? "");

/** Several words of the request, without quotes, that together name something in the working folder. */
export function unquotedName(request: string, folder: WorkingFolder): string | undefined {
  const words = wordsOf(request);
  for (let length = MOST_NAME_WORDS; length > 1; length--) {
    for (let at = 0; at + length <= words.length; at++) {
      const run = words.slice(at, at + length);
      if (!run.some(({ quoted }) => quoted) && folder.kindOf(textOf(run))) return textOf(run);
    }
  }
  return undefined;
}

/** In "rename a.txt to The End.txt", the capital shows that "The" belongs to the name beside it. */
export function dropsCapitalisedWord({ tokens, draft: { roles } }: Candidate): boolean {
  const isBareValue = (at: number) => roles[at] === "value" && !tokens[at]?.quoted;
  return tokens.some((token, at) => {
    const isSmallWord = isGlue(token, true) || ASIDES.has(token.concept) || isFileOrFolder(token);
    const isCapitalised = at > 0 && /^(A$|[A-Z][a-z])/.test(token.text);
    return isSmallWord && isCapitalised && roles[at] !== "value" && (isBareValue(at - 1) || isBareValue(at + 1));
  });
}

/** "To my notes.txt" can speak of a file that is there. If there is none, "my" may be the start of a new name. */
export function dropsStartOfNewName({ tokens, draft: { roles }, parsing }: Candidate): boolean {
  return tokens.some(({ text, quoted }, at) => {
    const followsArticle = /^(my|the|an?)$/.test(tokens[at - 1]?.lower ?? "") && roles[at - 1] !== "value";
    const isNaming = /^(to|as|called)$/.test(tokens[at - 2]?.concept ?? "");
    const isBareName = roles[at] === "value" && !quoted && /^[^/]+\.\w+$/.test(text) && !isFileOrFolder(tokens[at + 1]);
    return followsArticle && isNaming && isBareName && !parsing.folder.kindOf(text);
  });
}

/** "The files in empty" are in a place, and are not the empty files. */
export function dropsPlace({ tokens, draft: { roles }, parsing }: Candidate): boolean {
  return tokens.some(({ concept }, at) => {
    const followsFiles = tokens.slice(0, at).some((token) => isFileOrFolder(token) && token.ending === "s");
    if (!followsFiles || !LOCATIVES.has(concept) || roles[at]) return false;
    const placeAt = tokens.findIndex((token, index) => index > at && token.concept !== "the");
    const place = tokens[placeAt];
    if (!place || roles[placeAt] !== "word") return false;
    return concept === "in" || parsing.folder.kindOf(place.text) === "folder";
  });
}
