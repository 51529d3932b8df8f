import { stemmer } from "stemmer";

/** Frequencies are stored as whole numbers, scaled so that one plain mention of a term is this much. */
export const ONCE = 100;

const MAX_WORD = 40;

/** Han, kana, Hangul, Thai, Lao, Myanmar and Khmer: scripts in which spaces do not mark the words. */
const UNSPACED = "\\u0e00-\\u0eff\\u1000-\\u109f\\u1780-\\u17ff\\u3041-\\u30fa\\u30fc\\u3400-\\u9fff\\uac00-\\ud7af";

const STOP_WORDS = new Set(
  `a about after again also am an and any are as at be because been before being both but by can could d did do does
  doing e for from g had has have having he her here him his how i if in into is it its just ll m may me might much must
  my of on onto or our please re s shall she should so some such t than thank thanks that the their them then there
  these they this those through to too us ve very via was we were what when where whether which while who whom whose why
  will with would you your`.split(/\s+/),
);

export const isStopWord = (word: string): boolean => STOP_WORDS.has(word);

/** A capability's id without its namespace. */
export const nameInNamespace = (id: string): string => id.slice(id.indexOf(".") + 1);

/** `getUser_name` as `get User name`. */
export const spaced = (name: string): string =>
  name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replace(/([A-Z])([A-Z][a-z]{2})/g, "$1 $2")
    .replace(/[._-]+/g, " ");

/** ASCII text takes a short cut, because a regular expression with Unicode classes takes milliseconds to compile. */
function tokensOf(text: string): string[] {
  if (!/[^\0-\x7f]/.test(text)) return text.match(/[A-Za-z\d]+/g) ?? [];
  const plain = text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC");
  return plain.match(new RegExp(`[${UNSPACED}]+|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])+`, "gu")) ?? [];
}

const unspaced = new RegExp(`^[${UNSPACED}].`);

/** A text's words in lower case, without accents. Unspaced scripts give each pair of neighbouring characters. */
export function wordsOf(text: string): string[] {
  const words: string[] = [];
  for (const token of tokensOf(text)) {
    if (unspaced.test(token)) {
      for (let at = 2; at <= token.length; at++) words.push(token.slice(at - 2, at));
    } else if (token.length <= MAX_WORD) {
      // `YouTube` is one word and `getUser` is two. Nothing tells them apart, so both readings are kept.
      const parts = /[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}/.test(token) ? spaced(token).toLowerCase().split(" ") : [];
      words.push(...parts, token.toLowerCase());
    }
  }
  return words;
}

const stems = new Map<string, string>();

export function stem(word: string): string {
  let known = stems.get(word);
  if (known === undefined) {
    if (stems.size > 100_000) stems.clear();
    // Stemmed, "news" would be "new".
    known = word === "news" ? word : stemmer(word);
    stems.set(word, known);
  }
  return known;
}

/** The stems of the words that carry meaning. */
export const termsOf = (text: string): string[] =>
  wordsOf(text)
    .filter((word) => !isStopWord(word))
    .map(stem);

/** The term that all of a namespace's capabilities have. `docker-hub`, "Docker Hub" and "dockerhub" give the same. */
export const namespaceTerm = (name: string): string => `@${stem(name.toLowerCase().replace(/[_-]/g, ""))}`;
