import { stemmer } from "stemmer";

/** The stems of a text's words, with identifiers taken apart. */
export const termsOf = (text: string): string[] =>
  (
    text
      .replace(/([a-z\d])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? []
  ).map(stemmer);
