import { readFileSync } from "node:fs";
import iconv from "iconv-lite";
import { expect, onTestFinished, test } from "vitest";
import { storeSecrets } from "../../src/home/dotenv.ts";
import { Home } from "../../src/home/home.ts";
import { sandbox } from "../support/sandbox.ts";

async function homeWith(content) {
  const box = sandbox();
  const file = box.writeHome(".env", content);
  const home = new Home({ home: box.home, env: {} });
  onTestFinished(() => home.db.close());
  await home.reload();
  return { home, file };
}

test.each(["utf-8", "utf-16le", "utf-16be", "windows-1252"])("a .env in %s is read", async (encoding) => {
  const { home } = await homeWith(iconv.encode("A=1\r\n  \r\nB=café#99\r\n", encoding, { addBOM: true }));
  expect(home.dotenv).toEqual({ A: "1", B: "café#99" });
});

test("nothing runs while .env cannot be read", async () => {
  const { home } = await homeWith(Buffer.from("TOKEN=abcdefgh\r\n", "utf16le"));
  expect(() => home.config).toThrow(expect.objectContaining({ type: "config_error", suggestion: "Save it as UTF-8." }));
});

test("stored secrets read back whole, and the file keeps its mark and line ends", async () => {
  const { home, file } = await homeWith("\ufeffA=1\r\nB=2");
  const secrets = { C: "p#ss word", D: "it's", E: "'`\"", F: "a\\nb" };
  storeSecrets(home, secrets);
  await home.reload();
  expect(home.dotenv).toEqual({ A: "1", B: "2", ...secrets });
  expect(readFileSync(file, "utf8")).toMatch(/^\ufeffA=1\r\nB=2\r\nC='p#ss word'\r\n/);
});

test("a .env in UTF-16 is not appended to", async () => {
  const bytes = Buffer.from("\ufeffA=1\r\n", "utf16le");
  const { home, file } = await homeWith(bytes);
  expect(() => storeSecrets(home, { B: "2" })).toThrow("not UTF-8");
  expect(readFileSync(file)).toEqual(bytes);
});
