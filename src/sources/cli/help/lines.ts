import { stripVTControlCharacters } from "node:util";

export interface Line {
  indent: number;
  text: string;
  /** The nearest heading above, in lower case and without its colon. */
  section: string;
  isHeading: boolean;
}

/** Longer lines are cut, which also bounds the work of every pattern that reads one. */
const LINE_LENGTH = 600;

/** Undoes what programs do for looks: colour, overstriking, tabs, and the boxes that Rich draws. */
function plain(raw: string): string {
  const line = stripVTControlCharacters(raw.slice(0, LINE_LENGTH * 4))
    .replace(/.[\b]/g, "")
    .replaceAll("\t", "        ")
    .slice(0, LINE_LENGTH)
    .trimEnd();
  if (/^[╭┌]/.test(line)) return `${line.replace(/[╭┌─╮┐]/g, "").trim()}:`;
  return /^[╰└]/.test(line) ? "" : line.replaceAll("│", " ").trimEnd();
}

function isHeading(indent: number, text: string): boolean {
  if (indent > 1 || !/^[a-z<]/i.test(text) || text.includes("  ")) return false;
  return text.endsWith(":") || /^[A-Z][A-Z /&-]+$/.test(text) || /^[A-Z][\w /-]{0,40}(Commands|[Oo]ptions)$/.test(text);
}

export function toLines(help: string): Line[] {
  let section = "";
  return help.split(/\r?\n/).flatMap((raw) => {
    const line = plain(raw);
    const text = line.trimStart();
    const indent = line.length - text.length;
    const usage = /^usage:? +(?=\S)/i.exec(text);
    if (usage && indent <= 1 && (usage[0].includes(":") || text.includes("["))) {
      section = "usage";
      return [
        { indent, text: "Usage:", section, isHeading: true },
        { indent: 2, text: text.slice(usage[0].length), section, isHeading: false },
      ];
    }
    const heading = isHeading(indent, text);
    if (heading) section = text.toLowerCase().replace(/:$/, "").replace("synopsis", "usage");
    return { indent, text, section, isHeading: heading };
  });
}

export const toColumns = (text: string): string[] => text.split(/ {2,}/);

const OPENING = "[({<";
const CLOSING = "])}>";

/** Splits at each separator that is outside all brackets. */
export function splitOutside(text: string, separators: string): string[] {
  const parts = [""];
  let depth = 0;
  for (const char of text) {
    if (OPENING.includes(char)) depth++;
    else if (CLOSING.includes(char) && depth > 0) depth--;
    if (depth === 0 && separators.includes(char)) parts.push("");
    else parts[parts.length - 1] += char;
  }
  return parts.map((part) => part.trim()).filter(Boolean);
}

/** What one pair of brackets holds, if it spans the whole word. */
export function unwrap(word: string): string | undefined {
  if (!OPENING.includes(word[0] ?? " ")) return undefined;
  let depth = 0;
  for (let at = 0; at < word.length; at++) {
    if (OPENING.includes(word.charAt(at))) depth++;
    else if (CLOSING.includes(word.charAt(at)) && --depth === 0)
      return at === word.length - 1 ? word.slice(1, -1) : undefined;
  }
  return undefined;
}
