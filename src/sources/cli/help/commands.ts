import { isCommandName, type Subcommand } from "../page.ts";
import { type Line, toColumns } from "./lines.ts";

const NO_LIST = -1;

const listsCommands = (section: string): boolean =>
  /commands?\b/.test(section) &&
  !/alias|example|topic|option|flag|line|config/.test(section.replace(/config\w* commands/, ""));

/** The commands that one row names. */
function readRow(text: string, prefix: string): Subcommand[] {
  if (/^[\w-]+(, [\w-]+)+,?$|^[\w-]+,$/.test(text)) return text.split(/, ?/).map((name) => ({ name, description: "" }));
  const row = (text.startsWith(prefix) ? text.slice(prefix.length) : text).replace(/^([\w-]+)(?::| +-) +/, "$1  ");
  const [head = "", ...rest] = toColumns(row);
  const [name = "", next] = head.split(" ");
  // Aliases and operands may follow the name, but a second plain word makes the line a sentence.
  if (next && !name.endsWith(",") && !/^([[<(]|[A-Z_]+$)/.test(next)) {
    // A long name can leave only one space before its description.
    const fillsColumn = name.length > 11 && /^[A-Z]/.test(next);
    return fillsColumn ? [{ name, description: row.slice(name.length + 1) }] : [];
  }
  return [{ name: name.replace(/[,*:]$|\|.*/, ""), description: rest.join(" ") }];
}

/** The subcommands in a help text's lists. Some programs start each row with the `command` itself. */
export function listedCommands(lines: Line[], command: string, hasBraces: boolean): Subcommand[] {
  const found: Subcommand[] = [];
  let rowIndent: number | undefined;
  let inBraces = false;
  let last: Subcommand | undefined;
  for (const { indent, text, section, isHeading } of lines) {
    // argparse lists them below `{a,b,c}`, under any heading.
    const braces = hasBraces && section !== "usage" && /^\{([\w,-]+)\}/.exec(text)?.[1];
    if (braces) found.push(...braces.split(",").map((name) => ({ name, description: "" })));
    const isSubheading = rowIndent !== NO_LIST && text.endsWith(":") && text.includes(" ") && !text.includes("  ");
    if (isHeading || braces || isSubheading) {
      inBraces = Boolean(braces);
      rowIndent = undefined;
      last = undefined;
    } else if (!text || indent === 0) last = undefined;
    else if (!inBraces && !listsCommands(section)) continue;
    else if (rowIndent === undefined || indent === rowIndent) {
      const row = readRow(text, `${command} `).filter(({ name }) => isCommandName(name));
      // A paragraph or a table of flags can follow a sentence that ends in "commands:". No line of it is a row.
      rowIndent ??= row.length ? indent : NO_LIST;
      found.push(...row);
      last = row.at(-1);
    } else if (last && indent > rowIndent && last.description.length < 300)
      last.description = `${last.description} ${text}`.trim();
  }
  // A row with a description wins over a bare mention.
  return found.sort((a, b) => Number(!a.description) - Number(!b.description));
}
