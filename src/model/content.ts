import { parseJson, type Value } from "../core/value.ts";

/** A reply without the reasoning that some models put first. The opening tag may be missing, if the prompt held it. */
export const withoutReasoning = (text: string): string => text.replace(/^(?![\s`]*[{[]).*?<\/think(ing)?>/s, "").trim();

const between = (text: string, open: string, close: string) =>
  text.slice(text.indexOf(open), text.lastIndexOf(close) + 1);

/** The JSON in a reply: all of it, a fenced block, or what stands between the prose. Broken JSON is not repaired. */
export function findJson(text: string): Value | undefined {
  const fenced = Array.from(text.matchAll(/^ *```\w*\r?\n(.*?)^ *```/gms), ([, block = ""]) => block);
  const bare = [between(text, "{", "}"), between(text, "[", "]")].sort((a, b) => b.length - a.length);
  for (const candidate of [text, ...fenced, ...bare]) {
    try {
      return parseJson(candidate);
    } catch {
      // The next reading may fit.
    }
  }
  return undefined;
}
