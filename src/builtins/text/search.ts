import { isAscii } from "node:buffer";
import { BehestError } from "../../core/errors.ts";
import { isCredentialFile, isCredentialPath } from "../../secrets/credential-files.ts";
import type { BuiltinCall } from "../builtin.ts";
import { displayPath } from "../files/inspect.ts";
import { checkResultSize, countNewlines, lineBlocks, splitLines } from "../files/lines.ts";
import { NEWLINE } from "../files/read-text.ts";
import { forEachFile, type TextFile } from "./each-file.ts";
import { compilePattern, type Pattern, type PatternInputs } from "./pattern.ts";

type SearchCall = BuiltinCall<"text.search">;

/** A matching line, and where its bytes start in its block. */
type LineMatch = { text: string; start: number };

const CREDENTIALS = "files that hold credentials (name one as `path` to search it)";
/** What a row takes as JSON, beside its path and text. */
const ROW_BYTES = 40;

async function compileForLines(inputs: PatternInputs): Promise<Pattern> {
  // `[^\n]` and `\r?$` ask for no line end.
  const withoutClasses = inputs.pattern.replace(/\\\\|\\\[|\[[^\]]*\]/g, "");
  const needsLineEnd = inputs.regex && /\\n(?![?*])|\\r\$/.test(withoutClasses);
  if (!inputs.pattern.includes("\n") && !needsLineEnd) return compilePattern(inputs);
  throw new BehestError("validation_error", "A search looks at one line at a time, but the pattern has a line break.", {
    suggestion: "Search for one of its lines, or for several with `regex` and `|`.",
  });
}

function matchingLines(block: Buffer, pattern: Pattern): LineMatch[] {
  const found: LineMatch[] = [];
  // Each text is decoded afresh from the bytes. A slice of a longer string would keep all of that string in memory.
  const lineAt = (start: number) => {
    const end = block.indexOf(NEWLINE, start) + 1 || block.length;
    return { text: block.toString("utf8", start, end).replace(/\r?\n$/, ""), end };
  };
  if (pattern.bytes) {
    for (let at = block.indexOf(pattern.bytes); at >= 0; ) {
      const start = block.lastIndexOf(NEWLINE, at) + 1;
      const { text, end } = lineAt(start);
      if (pattern.matches(text)) found.push({ text, start });
      at = block.indexOf(pattern.bytes, end);
    }
    return found;
  }
  const blockText = block.toString();
  if (!pattern.mayMatch(blockText)) return found;
  let start = 0;
  for (const line of splitLines(blockText)) {
    if (pattern.matches(line)) found.push({ text: lineAt(start).text, start });
    start = block.indexOf(NEWLINE, start) + 1;
  }
  return found;
}

/** Each block of a file, with its matching lines. There are none for a credential file that was not named. */
async function* searchFile(call: SearchCall, file: TextFile, pattern: Pattern) {
  const { path, isNamed } = file;
  const mayRead = () => isNamed || call.session.guard.mayReadCredentialFile(path);
  if (isCredentialPath(path) && !mayRead()) return file.passOver(CREDENTIALS);
  let isCleared = false;
  const needsOnlyAscii = isAscii(Buffer.from(call.args.pattern));
  for await (const block of lineBlocks(call, path, { unpacks: isNamed, needsOnlyAscii })) {
    const lines = matchingLines(block, pattern);
    // A private key is known by its content, which is too slow to ask of every file. Asking only when a line matches
    // would let the notice tell whether the key holds the pattern, so any file with the word KEY is asked about too.
    if (!isCleared && (lines.length > 0 || block.includes("KEY"))) {
      if (isCredentialFile(path) && !mayRead()) return file.passOver(CREDENTIALS);
      isCleared = true;
    }
    yield { block, lines };
  }
}

export async function search(call: SearchCall) {
  const pattern = await compileForLines(call.args);
  const rows: { path: string; line: number; text: string }[] = [];
  let resultBytes = 0;
  await forEachFile(call, async (file) => {
    let path: string | undefined;
    let line = 1;
    // Lines are counted only when a later match or block needs it, so a small file with no match is never counted.
    let uncounted: Buffer = Buffer.alloc(0);
    for await (const { block, lines } of searchFile(call, file, pattern)) {
      line += countNewlines(uncounted);
      let countedTo = 0;
      for (const { text, start } of lines) {
        line += countNewlines(block, countedTo, start);
        countedTo = start;
        path ??= displayPath(call, file.path);
        rows.push({ path, line, text });
        resultBytes += path.length + text.length + ROW_BYTES;
      }
      checkResultSize(resultBytes, "Narrow the search, or count the matches with `text.occurrences`.");
      uncounted = block.subarray(countedTo);
    }
  });
  return rows;
}

export async function files(call: BuiltinCall<"text.files">) {
  const pattern = await compileForLines(call.args);
  const rows: { path: string; matches: number }[] = [];
  await forEachFile(call, async (file) => {
    let matches = 0;
    for await (const { lines } of searchFile(call, file, pattern)) {
      for (const { text } of lines) matches += pattern.count(text);
    }
    if (matches > 0) rows.push({ path: displayPath(call, file.path), matches });
  });
  return rows;
}

export async function occurrences(call: BuiltinCall<"text.occurrences">) {
  const rows = await files(call);
  return rows.reduce((sum, { matches }) => sum + matches, 0);
}

export async function filter({ args }: BuiltinCall<"text.filter">): Promise<string[]> {
  const pattern = await compileForLines(args);
  return splitLines(args.text).filter((line) => pattern.matches(line));
}
