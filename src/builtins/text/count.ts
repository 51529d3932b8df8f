import type { BuiltinCall } from "../builtin.ts";
import { forEachFile } from "../files/each-file.ts";
import { countNewlines } from "../files/lines.ts";
import { NEWLINE, textBlocks } from "../files/read-text.ts";

type Blocks = AsyncIterable<Buffer> | Iterable<Buffer>;

/** A last line counts even without its line end. */
async function countLines(blocks: Blocks): Promise<number> {
  let count = 0;
  let lastByte = NEWLINE;
  for await (const block of blocks) {
    count += countNewlines(block);
    lastByte = block.at(-1) ?? lastByte;
  }
  return lastByte === NEWLINE ? count : count + 1;
}

async function countWords(blocks: Blocks): Promise<number> {
  const wordStart = /\s(?=\S)/g;
  let count = 0;
  let previousCharacter = " ";
  for await (const block of blocks) {
    const text = previousCharacter + block.toString();
    while (wordStart.test(text)) count++;
    previousCharacter = text.slice(-1);
  }
  return count;
}

/** In UTF-8, every byte starts a character unless its first bits are 10. */
async function countCharacters(blocks: Blocks): Promise<number> {
  let count = 0;
  for await (const block of blocks) {
    for (let at = 0; at < block.length; at++) if (((block[at] as number) & 0xc0) !== 0x80) count++;
  }
  return count;
}

const COUNTERS = { lines: countLines, words: countWords, characters: countCharacters };

export async function count(call: BuiltinCall<"text.count">) {
  const { path, text, unit } = call.args;
  const countIn = COUNTERS[unit];
  if (path === undefined) return countIn([Buffer.from(text ?? "")]);
  let total = 0;
  await forEachFile({ ...call, args: { ...call.args, path } }, async (file) => {
    total += await countIn(textBlocks(call, file.path, { unpacks: true, needsOnlyAscii: unit === "lines" }));
  });
  return total;
}
