// A script's output is text, even where it prints lines of a file that is not UTF-8.

import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { isBlob } from "../../core/blob.ts";
import type { Value } from "../../core/value.ts";
import { decodeText, EncodingError, noticeOfGuess } from "../../home/encoding.ts";
import type { CallWith } from "../builtin.ts";
import { contentOf } from "../files/content.ts";

const SOURCE = "The script's output";

async function decode({ log }: CallWith, bytes: Buffer): Promise<string> {
  try {
    const { text, encoding } = await decodeText(bytes, SOURCE);
    const guess = noticeOfGuess(encoding, SOURCE);
    if (guess) log("notice", guess);
    return text;
  } catch (error) {
    if (!(error instanceof EncodingError)) throw error;
    log("notice", `${SOURCE} has bytes that are not UTF-8, which are given as \ufffd. \`iconv\` can convert them.`);
    return bytes.toString();
  }
}

/** `output` is what the blobs made of the bytes. Data with a zero byte, such as an archive, stays as it is. */
export async function asText(call: CallWith, output: Value): Promise<Value> {
  if (!isBlob(output) || output.parse !== "binary") return output;
  const bytes = await buffer(Readable.from(contentOf(call, output)));
  return bytes.includes(0) ? output : call.session.blobs.collect(Readable.from([await decode(call, bytes)]));
}
