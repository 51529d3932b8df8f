import { isAscii } from "node:buffer";
import { BehestError } from "../../core/errors.ts";
import { isCredentialFile, isCredentialPath } from "../../secrets/credential-files.ts";
import type { BuiltinCall } from "../builtin.ts";
import { type FoundFile, forEachFile } from "../files/each-file.ts";
import { displayPath } from "../files/inspect.ts";
import { LineReader } from "../files/line-reader.ts";
import { checkResultSize, countNewlines, splitLines } from "../files/lines.ts";
import { NEWLINE } from "../files/read-text.ts";
import { compilePattern, type Pattern, type PatternInputs } from "./pattern.ts";
import type { Prefilter } from "./prefilter.ts";

type SearchCall = BuiltinCall<"text.search">;

/** A matching line, and where its bytes start in its block. */
type LineMatch = { text: string; start: number };

const CREDENTIALS = "files that hold credentials (name one as `path` to search it)";
/** What a row takes as JSON, beside its path and text. */
const ROW_BYTES = 40;
const CARRIAGE_RETURN = 0x0d;
const KEY = Buffer.from("KEY");
/** A file that is known as a key by its content is smaller than this, in any encoding. */
const LARGEST_KEY_BLOCK = 96 * 1024;

async function compileForLines(inputs: PatternInputs): Promise<Pattern> {
  // `[^\n]` and `\r?$` ask for no line end.
  const withoutClasses = inputs.pattern.replace(/\\\\|\\\[|\[[^\]]*\]/g, "");
  const needsLineEnd = inputs.regex && /\\n(?![?*])|\\r\$/.test(withoutClasses);
  if (!inputs.pattern.includes("\n") && !needsLineEnd) return compilePattern(inputs);
  throw new BehestError("validation_error", "A search looks at one line at a time, but the pattern has a line break.", {
    suggestion: "Search for one of its lines, or for several with `regex` and `|`.",
  });
}

function lineAt(block: Buffer, start: number): LineMatch & { end: number } {
  const end = block.indexOf(NEWLINE, start) + 1 || block.length;
  const lineEndBytes = block[end - 1] !== NEWLINE ? 0 : block[end - 2] === CARRIAGE_RETURN ? 2 : 1;
  // Each text is decoded afresh from the bytes. A slice of a longer string would keep all of that string in memory.
  return { text: block.toString("utf8", start, end - lineEndBytes), start, end };
}

function matchingLines(block: Buffer, pattern: Pattern, prefilter: Prefilter | undefined): LineMatch[] {
  const found: LineMatch[] = [];
  if (!prefilter && !pattern.mayMatch(block.toString())) return found;
  const nextCandidate = prefilter?.(block) ?? ((from: number) => from);
  for (let at = nextCandidate(0); at >= 0 && at < block.length; ) {
    const line = lineAt(block, at === 0 ? 0 : block.lastIndexOf(NEWLINE, at - 1) + 1);
    if (pattern.matches(line.text)) found.push(line);
    at = nextCandidate(line.end);
  }
  return found;
}

type MatchVisitor = (lines: LineMatch[], block: Buffer, isLast: boolean) => void;

/** Gives a function that visits each block of a file with its matching lines, unless the file holds credentials. */
function searcherFor(call: SearchCall, pattern: Pattern) {
  const reader = new LineReader(call);
  const prefilter = pattern.prefilter();
  const needsOnlyAscii = isAscii(Buffer.from(call.args.pattern));

  return (file: FoundFile, visit: MatchVisitor): Promise<void> | undefined => {
    const { path, isNamed } = file;
    const mayRead = () => isNamed || call.session.guard.mayReadCredentialFile(path);
    if (isCredentialPath(path.replace(/\.gz$/, "")) && !mayRead()) return void file.passOver(CREDENTIALS);
    let isCleared = false;
    return reader.read(path, { unpacks: true, needsOnlyAscii }, (block, isLast) => {
      const lines = matchingLines(block, pattern, prefilter);
      // A private key is known by its content, which is too slow to ask of every file. Asking only when a line matches
      // would let the notice tell whether the key holds the pattern, so any file with the word KEY is asked about too.
      if (!isCleared && (lines.length > 0 || (block.length <= LARGEST_KEY_BLOCK && block.includes(KEY)))) {
        isCleared = !isCredentialFile(path) || mayRead();
        if (!isCleared) {
          file.passOver(CREDENTIALS);
          return false;
        }
      }
      visit(lines, block, isLast);
      return true;
    });
  };
}

export async function search(call: SearchCall) {
  const searchFile = searcherFor(call, await compileForLines(call.args));
  const rows: { path: string; line: number; text: string }[] = [];
  let resultBytes = 0;
  await forEachFile(call, (file) => {
    let path: string | undefined;
    let line = 1;
    return searchFile(file, (lines, block, isLast) => {
      let countedTo = 0;
      for (const { text, start } of lines) {
        line += countNewlines(block, countedTo, start);
        countedTo = start;
        path ??= displayPath(call, file.path);
        rows.push({ path, line, text });
        resultBytes += path.length + text.length + ROW_BYTES;
      }
      checkResultSize(resultBytes, "Narrow the search, or count the matches with `text.occurrences`.");
      // So a small file with no match is never counted.
      if (!isLast) line += countNewlines(block, countedTo);
    });
  });
  return rows;
}

export async function files(call: BuiltinCall<"text.files">) {
  const pattern = await compileForLines(call.args);
  const searchFile = searcherFor(call, pattern);
  const rows: { path: string; matches: number }[] = [];
  await forEachFile(call, async (file) => {
    let matches = 0;
    let isSearched = true;
    const passOver = (reason: string) => {
      isSearched = false;
      file.passOver(reason);
    };
    await searchFile({ ...file, passOver }, (lines) => {
      for (const { text } of lines) matches += pattern.count(text);
    });
    const isWanted = call.args.invert ? isSearched && matches === 0 : matches > 0;
    if (isWanted) rows.push({ path: displayPath(call, file.path), matches });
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
