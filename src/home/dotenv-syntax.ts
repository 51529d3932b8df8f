// The `.env` format. Node's `parseEnv` loses the variable after a line of spaces, and both it and the dotenv package
// cut a password at its `#`. Here a line is read as a shell would read it, or refused.
import { BehestError } from "../core/errors.ts";

/** The rest of a line, if it holds nothing or a comment. */
const LINE_END = String.raw`[^\S\n]*(?:#[^\n]*)?(?:\n|$)`;

/** A blank line, a comment, a Markdown fence, or an `export NAME` that sets nothing. */
const IGNORED_LINE = new RegExp(String.raw`(?:[^\S\n]*(?:\`\`\`\w*|export +\w+))?${LINE_END}`, "y");
const NAME = /[^\S\n]*(?:export[^\S\n]+)?([\w.-]+)[^\S\n]*=/y;
/** A quoted value may span lines. Between double quotes, `\"` is a quote unless the value can end there. */
const QUOTED_VALUE = new RegExp(String.raw`[^\S\n]*('[^']*'|\`[^\`]*\`|"(?:[^"]|\\")*?")${LINE_END}`, "y");
const REST_OF_LINE = /[^\n]*\n?/y;

function unquote(quoted: string): string {
  const inside = quoted.slice(1, -1);
  return quoted.startsWith('"') ? inside.replaceAll("\\n", "\n").replaceAll('\\"', '"') : inside;
}

/** The variables, of which the last of a name wins. An error names the line and quotes no value, as that is a secret. */
export function parseDotenv(written: string, file: string): Record<string, string> {
  const text = written.replace(/\r\n?/g, "\n");
  const variables = new Map<string, string>();
  let position = 0;

  function take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = position;
    const match = pattern.exec(text);
    if (match) position = pattern.lastIndex;
    return match;
  }

  while (position < text.length) {
    if (take(IGNORED_LINE)) continue;
    const start = position;
    const refusal = (problem: string, suggestion: string) => {
      const line = text.slice(0, start).split("\n").length;
      return new BehestError("config_error", `${file}:${line}: ${problem}`, { suggestion });
    };
    const name = take(NAME)?.[1];
    if (!name) throw refusal("The line is not NAME=value.", "Correct it, or start it with # to make it a comment.");
    const quoted = take(QUOTED_VALUE)?.[1];
    if (quoted) {
      variables.set(name, unquote(quoted));
      continue;
    }
    // A # starts a comment only after a space.
    const [unquoted = ""] = take(REST_OF_LINE)?.[0].split(/\s#/, 1) ?? [];
    const value = unquoted.trim();
    if (/^["'`]/.test(value)) {
      const suggestion = "Close the quote at the end of the value, and use another kind of quote within it.";
      throw refusal(`The quotes around the value of ${name} do not match.`, suggestion);
    }
    if (/^[“”„‘’]/.test(value)) throw refusal(`The value of ${name} is in curly quotes.`, "Use straight quotes.");
    variables.set(name, value);
  }
  return Object.fromEntries(variables);
}
