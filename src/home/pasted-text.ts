// What happens to YAML on its way through a chat, a web page or an old editor.

const WHOLLY_FENCED = /^(\s*)(`{3,}|~{3,})[\w .-]*\r?\n(.*\n)?\2\s*$/s;

/** Spaces that look ordinary or are invisible, and that YAML takes for letters. */
const ODD_SPACE = "[\\u00a0\\u2000-\\u200b\\u202f\\u205f\\u2060\\u3000\\ufeff]";
/** One of them in a line's indentation, after a list's dash, or on either side of a key's colon. */
const ODD_SPACE_IN_SYNTAX = new RegExp(`^[ -]*(?:[\\w.$"'][\\w.$"'-]* *:?)?${ODD_SPACE}`);
const ODD_SPACE_IN_KEY = new RegExp(`^-?${ODD_SPACE}|:${ODD_SPACE}|${ODD_SPACE}$`);
/** At a value's start, before its comment, or after what would otherwise be a number or a keyword. */
const ODD_SPACE_IN_VALUE = new RegExp(`^(?:-|[\\d.]+(?=.$)|true(?=.$)|false(?=.$))?${ODD_SPACE}|${ODD_SPACE}#`);
const PROSE = /^\s*\p{L}+ \p{L}[^#]*$/u;
const STARTS_LIKE_KEY = new RegExp(`^[\\w.$-]+:${ODD_SPACE}`);

export const ODD_SPACE_PROBLEM = "It has a no-break or other special space where YAML needs an ordinary one.";
export const ODD_SPACE_ADVICE = "Replace it with an ordinary space, or put the text in quotes.";

/** The text without a Markdown fence around it, and with lone CRs as newlines. Every line keeps its number. */
export function unwrap(written: string): string {
  const text = written.replace(/^\ufeff/, "").replace(/\r(?!\n)/g, "\n");
  const [whole, before, , inside = ""] = WHOLLY_FENCED.exec(text) ?? [];
  return whole ? `${before}\n${inside}` : text;
}

/** A value is `beside` its key on one line, or else `alone`, where a key could have stood. */
export type Position = "key" | "beside" | "alone";

/** Whether an odd space has made an unquoted key or value out of what was meant as syntax. */
export function hidesSyntax(plain: string, position: Position): boolean {
  if (position === "key") return ODD_SPACE_IN_KEY.test(plain);
  if (position === "alone" && STARTS_LIKE_KEY.test(plain)) return true;
  // Prose that was copied into an API's description often starts with one, and is text either way.
  return ODD_SPACE_IN_VALUE.test(plain) && !PROSE.test(plain);
}

export interface Diagnosis {
  line: number;
  problem: string;
  suggestion: string;
}

const ALIGN = "Indent the items of one list, and the keys of one item, by the same number of spaces.";

/** The parser speaks in the terms of YAML's specification. These are its most common complaints, in ordinary words. */
const PLAIN_WORDS: [said: RegExp, problem: string, suggestion: string][] = [
  [/^Tabs are not allowed/, "It is indented with a tab.", "YAML takes only spaces there."],
  [
    /^Nested mappings are not allowed/,
    "A value has a colon in it, or the next line is indented too far.",
    'Put quotes around text that has ": " in it, or line the next key up with this one.',
  ],
  [/^Sequence item without -|must start at the same column/, "It does not line up with the lines above it.", ALIGN],
  [
    /^Implicit (map )?keys need to be/,
    "It is not of the form `key: value`.",
    "Put a colon and a space after the key, and check its indentation.",
  ],
  [
    /^Flow sequence.* end with a \]/,
    "A [ on or above this line is not closed.",
    "Add the ], or indent the lines inside it.",
  ],
  [
    /^Flow map.* end with a \}/,
    "A { on or above this line is not closed.",
    "Add the }, or indent the lines inside it.",
  ],
  [/^Missing closing .quote/, "A quote on or above this line is not closed.", "Add the closing quote."],
];

/** The parser often notices such damage lines later, and in words that do not name it. This gives the real cause. */
export function diagnose(text: string, line: number, problem: string): Diagnosis {
  const lines = text.split("\n");
  const fence = lines.findIndex((written) => /^(```|~~~)/.test(written)) + 1;
  if (fence) {
    return { line: fence, problem: "It holds a Markdown fence.", suggestion: "Keep only what is inside the fence." };
  }
  const odd = lines.slice(0, line + 1).findIndex((written) => ODD_SPACE_IN_SYNTAX.test(written)) + 1;
  if (odd) return { line: odd, problem: ODD_SPACE_PROBLEM, suggestion: ODD_SPACE_ADVICE };
  const [, plainly = problem, usualAdvice = "Correct that line."] =
    PLAIN_WORDS.find(([said]) => said.test(problem)) ?? [];
  return { line, problem: plainly, suggestion: adviceFor(lines[line - 1] ?? "") ?? usualAdvice };
}

function adviceFor(line: string): string | undefined {
  if (/[“”‘’]/.test(line)) return "Replace its curly quotes with straight ones.";
  return /[[{,:]\s*\$\{\{/.test(line) ? 'Put the expression in quotes: "${{ … }}".' : undefined;
}
