import { decodeStream, type Encoding, noticeOfGuess } from "../../home/encoding.ts";
import type { CallWith } from "../builtin.ts";
import { chunksOf, unpacked } from "../files/read-text.ts";

/** A user's file as text, a piece at a time, whatever its encoding and whether or not it is compressed. */
export function textOf(call: CallWith, name: string): AsyncGenerator<string> {
  const onEncoding = (encoding: Encoding) => {
    const guess = noticeOfGuess(encoding, name);
    if (guess) call.log("notice", guess);
  };
  return decodeStream(unpacked(chunksOf(call, call.session.guard.path(name)), name), name, { onEncoding });
}
