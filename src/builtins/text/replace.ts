import { CallFailure } from "../../core/call-failure.ts";
import { BehestError } from "../../core/errors.ts";
import { decodeStream, type Encoding, encodeText, noticeOfGuess, UTF_8 } from "../../home/encoding.ts";
import type { BuiltinCall } from "../builtin.ts";
import { toCrlf, usesCrlf } from "../files/content.ts";
import { diskOf } from "../files/disk.ts";
import { displayPath } from "../files/inspect.ts";
import { pace } from "../files/pace.ts";
import { MAX_TEXT_BYTES } from "../files/read-text.ts";
import { compilePattern, type Pattern, type Replaced } from "./pattern.ts";

type ReplaceInputs = BuiltinCall<"text.replace">["args"];

const PIECE_BYTES = 256 * 1024;
/** The ways in which a regular expression says that it looks past one line: a line end, `(?s)`, `[\s\S]`, `\A` or `\z`. */
const LOOKS_PAST_LINE = /[\r\n]|(?<!\\)(\\\\)*\\[nrAz]|\(\?[a-zA-Z]*s|\\s\\S|\\S\\s/;

export async function replace(call: BuiltinCall<"text.replace">) {
  const { args } = call;
  const path = call.session.guard.path(args.path);
  const name = displayPath(call, path);
  const pattern = await compilePattern(args);
  refuseSedGroups(args.replacement, pattern);
  const isMultiline = args.multiline ?? (args.regex ? LOOKS_PAST_LINE : /[\r\n]/).test(args.pattern);
  const replaceIn = isMultiline ? replaceAcrossLines : replaceInEachLine;

  let replaced = 0;
  await diskOf(call).editFile(call, path, async (bytes) => {
    let encoding: Encoding = UTF_8;
    const onEncoding = (found: Encoding) => {
      encoding = found;
      const guess = noticeOfGuess(found, name);
      if (guess) call.log("notice", guess);
    };
    const decoded = decodeStream(piecesOf(bytes), name, { onEncoding });
    // The changed text waits as UTF-8 bytes, outside the heap, because the encoding may be known only at the end.
    const changed: Buffer[] = [];
    for await (const text of regroup(decoded, isMultiline, name)) {
      await pace(call.signal);
      const result = replaceIn(text, pattern, args);
      replaced += result.count;
      changed.push(Buffer.from(result.text));
    }
    return replaced > 0 ? encodePieces(changed, encoding, name) : undefined;
  });
  return { path: name, replaced };
}

/** `\1` is a group to sed and `${1}` to Perl, but both can be plain text, so either reading could ruin the file. */
function refuseSedGroups(replacement: string, { groups }: Pattern): void {
  const references = [...replacement.matchAll(/\\([1-9])|(?<!\$)\$\{([1-9])\}/g)];
  const found = references.find(([, sed, perl]) => Number(sed ?? perl) <= groups);
  if (!found) return;
  const group = found[1] ?? found[2];
  throw new BehestError("validation_error", `In the replacement, ${found[0]} could be a group or plain text.`, {
    suggestion: `Write $${group} for the group. For plain text, write the pattern's groups as (?:…).`,
  });
}

function* piecesOf(bytes: Buffer): Generator<Buffer> {
  for (let start = 0; start < bytes.length; start += PIECE_BYTES) yield bytes.subarray(start, start + PIECE_BYTES);
}

/** The text in pieces that end with a line, or as one piece. */
async function* regroup(pieces: AsyncIterable<string>, asOnePiece: boolean, name: string): AsyncGenerator<string> {
  let pending = "";
  for await (const piece of pieces) {
    const end = asOnePiece ? 0 : piece.lastIndexOf("\n") + 1;
    if (end > 0) yield pending + piece.slice(0, end);
    pending = end > 0 ? piece.slice(end) : pending + piece;
    if (pending.length > MAX_TEXT_BYTES) {
      const limit = `${MAX_TEXT_BYTES / 2 ** 20} MiB`;
      const problem = asOnePiece ? `is over the ${limit} that a pattern can span` : `has a line of more than ${limit}`;
      throw new CallFailure(`${name} ${problem}.`, { suggestion: "Split it, or run `sed` with `sys.run`." });
    }
  }
  if (pending) yield pending;
}

async function* encodePieces(pieces: Buffer[], encoding: Encoding, name: string): AsyncGenerator<Buffer> {
  yield await encodeText("", encoding, name);
  const unmarked = { ...encoding, hasMark: false };
  for (const piece of pieces)
    yield encoding.name === "utf-8" ? piece : await encodeText(piece.toString(), unmarked, name);
}

/** As sed does. The pattern never sees a line's end, so `\s+$` cannot join lines, and `$` works before a CRLF. */
function replaceInEachLine(text: string, pattern: Pattern, { replacement }: ReplaceInputs): Replaced {
  if (!pattern.mayMatch(text)) return { text, count: 0 };
  let count = 0;
  let isCrlf = false;
  const lines = text.split(/(?<=\n)/).map((whole) => {
    const lineEnd = whole.endsWith("\r\n") ? "\r\n" : whole.endsWith("\n") ? "\n" : "";
    // A last line with no end of its own follows the line before it.
    if (lineEnd) isCrlf = lineEnd === "\r\n";
    const line = whole.slice(0, whole.length - lineEnd.length);
    if (!pattern.matches(line)) return whole;
    const result = pattern.replace(line, isCrlf ? toCrlf(replacement) : replacement);
    count += result.count;
    return result.text + lineEnd;
  });
  return { text: lines.join(""), count };
}

/** In a file of CRLFs, `\n` in the pattern stands for a CRLF, unless the pattern names the carriage return itself. */
function replaceAcrossLines(text: string, pattern: Pattern, inputs: ReplaceInputs): Replaced {
  const namesCarriageReturn = (inputs.regex ? /\r|\\r/ : /\r/).test(inputs.pattern);
  const hidesCrlf = usesCrlf(text) && !namesCarriageReturn;
  const subject = hidesCrlf ? text.replaceAll("\r\n", "\n") : text;
  const result = pattern.replace(
    subject,
    inputs.replacement,
    subject.endsWith("\n") && !inputs.pattern.includes("\\z"),
  );
  return hidesCrlf ? { ...result, text: toCrlf(result.text) } : result;
}
