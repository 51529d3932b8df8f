// The libraries for text that is not plain UTF-8. jschardet says what it is, and iconv-lite converts Windows-1252,
// which Node's own TextDecoder gets wrong in some versions. Both are large, so use them through encoding.ts.
import { isAscii } from "node:buffer";
import iconv from "iconv-lite";
import { chardet } from "jschardet";

/** What programs of today save text in, by the detector's names. Rarer encodings would only add false matches. */
const CANDIDATES = [
  ...["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"],
  ...["cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"],
  ...["cp932", "cp949", "gb18030", "big5hkscs", "euc_jis_2004", "koi8-r", "mac-roman", "cp850"],
];

const SAMPLE_BYTES = 64 * 1024;

/** Long ASCII at the start says nothing about the encoding, so the sample starts where that ends. */
function sampleOf(bytes: Buffer): Buffer {
  const step = 1024;
  let start = 0;
  const isPlain = (part: Buffer) => isAscii(part) && !part.includes(0);
  while (start + step < bytes.length && isPlain(bytes.subarray(start, start + 2 * step))) start += step;
  return bytes.subarray(start, start + SAMPLE_BYTES);
}

type Guess = { encoding: string | null; mimeType: string | null };

/**
 * A few accents fit several encodings about equally well. Windows-1252 is by far the most common of them, so it stands
 * unless another is clearly more likely.
 */
function likeliest(bytes: Buffer): Guess {
  const guesses = chardet.detectAll(bytes, { includeEncodings: CANDIDATES, compatNames: false, ignoreThreshold: true });
  const best = guesses[0] ?? { encoding: null, mimeType: null, confidence: 0 };
  const western = guesses.find(({ encoding }) => encoding === "cp1252");
  return western && best.confidence <= 2 * western.confidence + 0.01 ? western : best;
}

/** The distinct words that are not ASCII, or none if they are too few to judge by. Guillemets are no part of a word. */
function tellingWords(sample: Buffer): string[] {
  const words = new Set(sample.toString("latin1").match(/[@-\xaa\xac-\xba\xbc-\xff]{4,}/g));
  const accented = [...words].filter((word) => /[\x80-\xff]/.test(word));
  const isEnough = accented.length >= 4 || accented.some((word) => /[\x80-\xff]{3}/.test(word));
  return isEnough ? accented : [];
}

/** The detector's name for the encoding. For bytes that are not text it is null, and the media type may be known. */
export function detect(bytes: Buffer): Guess {
  const sample = sampleOf(bytes);
  const overall = likeliest(sample);
  if (overall.encoding !== "cp1252") return overall;
  // A few Russian names hardly count among a table's numbers and codes, so the detector is also shown them alone.
  const words = tellingWords(sample);
  return words.length > 0 ? likeliest(Buffer.from(` ${words.join(" ")} `, "latin1")) : overall;
}

/** A byte that the encoding does not have becomes U+FFFD. */
export const decode = (bytes: Buffer, encoding: string): string => iconv.decode(bytes, encoding, { stripBOM: false });

/** A character that the encoding does not have becomes a question mark. */
export const encode = (text: string, encoding: string): Buffer => iconv.encode(text, encoding);
