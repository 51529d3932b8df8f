import { BehestError, messageOf } from "../core/errors.ts";
import { isFields, parseJson, type Value } from "../core/value.ts";
import { decodeText } from "../home/encoding.ts";

const MOST_BYTES = 64 * 2 ** 20;

/** The data in a text that is JSON or JSON lines. */
function parseStructured(text: string): Value | undefined {
  if (!/^\s*[{[]/.test(text)) return undefined;
  const asLines = () =>
    text
      .trim()
      .split(/\s*\n/)
      .map((line) => parseJson(line));
  for (const read of [() => parseJson(text), asLines]) {
    try {
      return read();
    } catch {
      // Then it is not in this format.
    }
  }
  return undefined;
}

/** What is piped in: JSON or JSON lines as data, the `data` of behest's own envelope, and all else as text. */
export async function readPiped(): Promise<Value> {
  const refuse = (message: string, suggestion: string) => new BehestError("invalid_argument", message, { suggestion });
  if (process.stdin.isTTY) throw refuse("Nothing is piped in.", 'Write `COMMAND | behest ask --stdin "…"`.');
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin) {
    bytes += chunk.length;
    if (bytes > MOST_BYTES)
      throw refuse("More than 64 MiB is piped in.", "Save it as a file, and name that in the request.");
    chunks.push(chunk);
  }
  const { text } = await decodeText(Buffer.concat(chunks), "What is piped in").catch((error) => {
    throw refuse(messageOf(error), "Convert it to UTF-8, or name its file in the request.");
  });
  const value = parseStructured(text) ?? text;
  if (!isFields(value) || value.version !== "1.0" || !("duration_ms" in value && "data" in value)) return value;
  if (value.ok !== true) throw refuse("The command that is piped in failed.", "Run it alone to see why.");
  return value.data as Value;
}
