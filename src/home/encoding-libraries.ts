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

/** `rivals` are the encodings that fit as well as Windows-1252, where it would be rash to prefer that. */
type Guess = { encoding: string | null; mimeType: string | null; rivals?: string[] };

/** How words of other languages look when they are read as Windows-1252, and Western ones hardly ever do. */
const UNUSUAL_IN_THE_WEST = [
  // Turkish has the Icelandic letters, and Polish and Romanian have signs within words.
  /[ðýþ]|\p{L}[£¥¯³¹º¾¿]\p{L}/iu,
  // Czech, as in Dvořák, Němec, Růžička and Čapek.
  /ø[áíéì]|[ìù][\p{L}\x9a\x9e]|^è[aeiouáí]|[ai]è$/iu,
  // Hungarian, as in Győr. Portuguese has its õ only before an e.
  /õ(?!e)/iu,
  // Lithuanian, as in Klaipėda. French and Dutch have their ë only after a vowel.
  /[^aeiouy]ë/iu,
];

/**
 * A few accents fit several encodings about equally well. Windows-1252 is by far the most common of them, so it stands
 * unless another is clearly more likely. If it gives unusual words, it has to be clearly more likely itself.
 */
function likeliest(bytes: Buffer, isUnusual = false): Guess {
  const guesses = chardet.detectAll(bytes, { includeEncodings: CANDIDATES, compatNames: false, ignoreThreshold: true });
  const best = guesses[0] ?? { encoding: null, mimeType: null, confidence: 0 };
  const western = guesses.find(({ encoding }) => encoding === "cp1252");
  if (!western || best.confidence > 2 * western.confidence + 0.01) return best;
  const close = guesses.filter(({ confidence }) => isUnusual && 2 * confidence > western.confidence);
  return { ...western, rivals: close.flatMap(({ encoding }) => encoding?.match(/^cp125[^2]/) ?? []) };
}

/** The detector's name for the encoding. For bytes that are not text it is null, and the media type may be known. */
export function detect(bytes: Buffer): Guess {
  const sample = sampleOf(bytes);
  const overall = likeliest(sample);
  if (overall.encoding !== "cp1252") return overall;
  // A few names hardly count among a table's numbers and codes, so the detector is also shown them alone.
  // Guillemets are no part of a word.
  const allWords = new Set(sample.toString("latin1").match(/[@-\xaa\xac-\xba\xbc-\xff]{3,}/g));
  const words = [...allWords].filter((word) => /[\x80-\xff]/.test(word));
  const isUnusual =
    words.filter((word) => UNUSUAL_IN_THE_WEST.some((sign) => sign.test(word))).length * 4 > words.length;
  const isEnough = isUnusual || words.length >= 4 || words.some((word) => /[\x80-\xff]{3}/.test(word));
  return isEnough ? likeliest(Buffer.from(` ${words.join(" ")} `, "latin1"), isUnusual) : overall;
}

/** A byte that the encoding does not have becomes U+FFFD. */
export const decode = (bytes: Buffer, encoding: string): string => iconv.decode(bytes, encoding, { stripBOM: false });

/** A character that the encoding does not have becomes a question mark. */
export const encode = (text: string, encoding: string): Buffer => iconv.encode(text, encoding);
