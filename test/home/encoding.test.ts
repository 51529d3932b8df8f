import { gzipSync } from "node:zlib";
import fc from "fast-check";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { decodeStream, decodeText, EncodingError, encodeText, encodingOf } from "../../src/home/encoding.ts";

function* chunksOf(bytes, size) {
  for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size);
}

async function streamed(bytes, size = 7, options = {}) {
  let text = "";
  for await (const piece of decodeStream(chunksOf(bytes, size), "a.txt", options)) text += piece;
  return text;
}

const LONG_ASCII = "1,Ann Smith\n".repeat(30_000);

describe("text that is read", () => {
  test.each([
    ["utf-8", false, ""],
    ["utf-8", false, "René 山田 😀"],
    ["utf-8", true, "René"],
    ["utf-8", true, ""],
    ["utf-16le", true, "name\tn\r\nRené 😀\t5"],
    ["utf-16be", true, "name\tn\r\nRené 😀\t5"],
    ["windows-1252", false, "name;n\r\nRené;5"],
    ["windows-1252", false, "é"],
    ["windows-1252", false, "Sigurður Guðmundsson;Ísafjörður"],
    ["windows-1252", false, "Müller;José;François;Søren;Muñoz;Novotný"],
    ...["Camões", "così, cioè", "Zoë", "Tromsø", "Genève"].map((name) => [
      "windows-1252",
      false,
      `name;n\n${name};5\n`,
    ]),
    ["windows-1252", false, "item;price\nTea;5 €\nCake;£3\n"],
    ["windows-1252", false, "“it’s” – 20°C, 5 µm, ½"],
    ["windows-1252", false, "a:\u00a0b\n"],
  ])("%s, mark %s: %j", async (name, hasMark, text) => {
    const bytes = iconv.encode(text, name, { addBOM: hasMark });
    expect(await decodeText(bytes, "a.txt")).toEqual({ text, encoding: { name, hasMark } });
    expect(await streamed(bytes)).toBe(text);
    expect(await encodingOf(chunksOf(bytes, 3), "a.txt")).toEqual({ name, hasMark });
    expect(await encodeText(text, { name, hasMark }, "a.txt")).toEqual(bytes);
  });

  test.each(["utf-8", "windows-1252"])("%s whose first accent comes late", async (name) => {
    const text = `${LONG_ASCII}2,Zoë\n`;
    const bytes = iconv.encode(text, name);
    expect(await decodeText(bytes, "a.txt")).toEqual({ text, encoding: { name, hasMark: false } });
    expect(await streamed(bytes, 65_536)).toBe(text);
  });

  test("a character may straddle two blocks", async () => {
    const cases = fc.tuple(
      fc.integer({ min: 65_528, max: 65_540 }),
      fc.constantFrom(["utf-8", "é😀山"], ["utf-8", "山".repeat(50_000)], ["windows-1252", "é and René"]),
    );
    const property = fc.asyncProperty(cases, async ([length, [name, end]]) => {
      const text = LONG_ASCII.slice(0, length) + end;
      expect((await streamed(iconv.encode(text, name), 65_536)) === text).toBe(true);
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });
});

describe("bytes that are refused", () => {
  const mixed = Buffer.concat([Buffer.from("René Müller,Köln\nZoë,"), Buffer.of(0xe9, 10)]);

  test.each([
    ["UTF-16 with no mark", iconv.encode("a,b\n1,2\n", "utf-16le"), /no byte-order mark/],
    ["short UTF-16 with no mark", iconv.encode('{"a":1}', "utf-16be"), /no byte-order mark/],
    ["UTF-16 that is cut short", Buffer.from("\ufeffabc", "utf16le").subarray(0, -1), /damaged/],
    ["UTF-32", iconv.encode("a,b\n", "utf-32le", { addBOM: true }), /utf-32/],
    ["gzip", gzipSync("hello\n"), /gzip/],
    ["Cyrillic", iconv.encode("name;n\nИван;5", "windows-1251"), /cp1251/],
    [
      "one Cyrillic name in a long table",
      iconv.encode(`${LONG_ASCII}2,Иван\n`, "windows-1251"),
      /not UTF-8, UTF-16 or Windows-1252/,
    ],
    ["a Turkish name", iconv.encode("name;n\nAyşe;5\n", "windows-1254"), /cp1254/],
    ["short Turkish", iconv.encode("ad;il\nÇağrı Şahin;Muğla\nGül;İzmir\n", "windows-1254"), /cp1254/],
    ["a Polish name", iconv.encode("name;n\nWałęsa;5\n", "windows-1250"), /cp1250/],
    ["Polish", iconv.encode("imię;miasto\nŁukasz;Łódź\nMałgorzata;Gdańsk\n", "windows-1250"), /cp1250/],
    ...["Dvořák", "Němec", "Čapek", "Győr"].map((name) => [
      name,
      iconv.encode(`name;n\n${name};5\n`, "cp1250"),
      /is not UTF-8/,
    ]),
    ["a Lithuanian name", iconv.encode("name;n\nKlaipėda;5\n", "windows-1257"), /cp1257/],
    ["Japanese", iconv.encode("名前,年齢\n山田太郎,30\n", "shiftjis"), /cp932/],
    ["UTF-8 with a stray byte", mixed, /damaged/],
  ])("%s", async (_name, bytes, cause) => {
    await expect(decodeText(bytes, "a.txt")).rejects.toThrow(cause);
    await expect(streamed(bytes)).rejects.toThrow(EncodingError);
  });

  test("a search may read past damage", async () => {
    expect(await streamed(mixed, 7, { allowsDamage: true })).toBe("René Müller,Köln\nZoë,\ufffd\n");
  });

  test("a character that the encoding lacks is not written as a question mark", async () => {
    const written = encodeText("a → b", { name: "windows-1252", hasMark: false }, "a.txt");
    await expect(written).rejects.toThrow('cannot hold "→"');
  });
});

test("a mix of UTF-8 and Windows-1252 lines is refused, and gzip is named", async () => {
  const mixed = Buffer.from("a,b\nRen\xc3\xa9,1\nRen\xe9,2\n", "latin1");
  await expect(decodeText(mixed, "a.csv")).rejects.toThrow(/another encoding/);
  await expect(streamed(mixed)).rejects.toThrow(/another encoding/);
  expect((await decodeText(Buffer.from("Ren\xe9\nCAF\xc9\x92S\n", "latin1"), "a.txt")).text).toBe("René\nCAFÉ’S\n");
  await expect(decodeText(gzipSync("a,b\n1,2\n"), "a.csv.gz")).rejects.toThrow(/gzip/);
});
