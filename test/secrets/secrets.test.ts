import { readFileSync, statSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import fc from "fast-check";
import { expect, test } from "vitest";
import { toJson } from "../../src/core/value.ts";
import { node, sessionOn } from "../drivers/support.ts";

const SECRET = 'p@ss/wörd "9" +tail';
const env = { SHOP_TOKEN: SECRET };
const base64 = (text) => Buffer.from(text).toString("base64");

test("knows .env, credential-named variables and the model's key, and nothing short or ordinary", async () => {
  const variables = {
    PGPASSWORD: "pg-value",
    AWS_SECRET_ACCESS_KEY: "aws-value",
    DATABASE_URL: "postgres://u:db-value@h/d",
    LLM: "llm-value",
    TOKEN_FILE: "/etc/file",
    SHORT_TOKEN: "abc",
    LANG: "en_GB.UTF-8",
    TOKENIZERS_PARALLELISM: "enabled",
  };
  const { session } = await sessionOn({
    env: variables,
    dotenv: "ANY=env-value\n",
    config: { model: { api_key_env: "LLM" } },
  });
  expect(session.secrets.redact("pg-value aws-value db-value llm-value env-value")).not.toContain("value");
  expect(session.secrets.redact("/etc/file abc en_GB.UTF-8 enabled")).toBe("/etc/file abc en_GB.UTF-8 enabled");
});

test.each([
  SECRET,
  toJson(SECRET),
  encodeURIComponent(SECRET),
  String(new URLSearchParams({ k: SECRET })),
  ...["", "u", "u:", "me:"].map((before) => base64(`${before}${SECRET}\n`)),
])("masks and restores %s", async (text) => {
  const { secrets } = (await sessionOn({ env })).session;
  const masked = secrets.mask({ [text]: [text] });
  expect(toJson(masked).match(/‹secret SHOP_TOKEN #/g)).toHaveLength(2);
  expect(secrets.unmask(masked)).toEqual({ [text]: [text] });
});

test("a secret that was parsed as a number comes back as one", async () => {
  const { secrets } = (await sessionOn({ env: { PIN_TOKEN: "48151623" } })).session;
  const masked = secrets.mask([48151623, "48151623"]);
  expect(toJson(masked)).not.toContain("48151623");
  expect(secrets.unmask(masked)).toEqual([48151623, "48151623"]);
});

test("text that looks like a mark fetches nothing", async () => {
  const { secrets } = (await sessionOn({ env })).session;
  const mark = secrets.mask(SECRET);
  for (const text of [mark, secrets.mask(mark), "‹secret SHOP_TOKEN›"])
    expect(secrets.unmask(secrets.mask(text))).toBe(text);
});

test("a secret that has gone or changed fails, in a value and in a blob", async () => {
  const { session, box, call } = await sessionOn({ env: { PLAIN: SECRET } });
  const blob = await call(node("console.log(process.env.V.padEnd(2e6))", { env: { V: "${{ secrets.PLAIN }}" } }));
  const masked = session.secrets.mask(SECRET);
  expect(readFileSync(session.blobs.path(blob), "utf8")).not.toContain(SECRET);

  const resumed = await sessionOn({ box, env: { PLAIN: SECRET } });
  expect(resumed.session.secrets.unmask(masked)).toBe(SECRET);
  expect(resumed.session.blobs.load(blob).trim()).toBe(SECRET);
  for (const [PLAIN, problem] of [
    [undefined, "no longer set"],
    ["another value", "has changed"],
  ]) {
    const later = await sessionOn({ box, env: { PLAIN } });
    expect(() => later.session.secrets.unmask(masked)).toThrow(problem);
    const save = { inputs: { data: {} }, exec: { argv: ["tee", "out"], stdin: "${{ inputs.data }}" } };
    await expect(later.call(save, { data: blob })).rejects.toThrow(problem);
    expect(box.exists("out")).toBe(false);
  }
});

test("however a stream is cut, no secret gets through and a blob reads back exactly", async () => {
  const { secrets, blobs } = (await sessionOn({ env })).session;
  const piece = fc.constantFrom(
    SECRET,
    base64(SECRET),
    SECRET.slice(0, 7),
    secrets.mask(SECRET),
    "‹secret ",
    "›",
    "é\n",
    "p",
  );
  const property = fc.asyncProperty(fc.array(piece), fc.integer({ min: 1, max: 30 }), async (pieces, size) => {
    const text = pieces.join("");
    const cut = (whole) =>
      Array.from({ length: Math.ceil(whole.length / size) }, (_, n) => whole.slice(n * size, (n + 1) * size));
    const filter = secrets.redactStream();
    expect(
      cut(text)
        .map((chunk) => filter(chunk))
        .join("") + filter(),
    ).toBe(secrets.redact(text));
    const blob = await blobs.collect(cut(Buffer.from(text)), "binary");
    expect(readFileSync(blobs.path(blob), "utf8")).toBe(secrets.mask(text));
    expect(String(await buffer(blobs.read(blob)))).toBe(text);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test("logs and errors are redacted, and the next step gets the true value", async () => {
  const { call, logged } = await sessionOn({ env });
  expect(await call({ exec: { argv: ["printenv", "SHOP_TOKEN"] } })).toBe(SECRET);
  expect(logged.stdout).toBe("‹secret SHOP_TOKEN›\n");
  await expect(call({ exec: { argv: ["sh", "-c", "printenv SHOP_TOKEN >&2; false"] } })).rejects.toThrow(
    ": ‹secret SHOP_TOKEN›",
  );
  const error = await call({ exec: { argv: ["printenv", "SHOP_TOKEN"], parse: "json" } }).catch((thrown) => thrown);
  expect(error.message + error.stack).not.toContain("p@ss");
});

test("a message that cuts a secret short shows none of it", async () => {
  const { secrets } = (await sessionOn({ env })).session;
  expect(secrets.redact(`but got ${SECRET.slice(0, 15)}…; more…`)).toBe("but got ‹secret SHOP_TOKEN›…; more…");
});

test("a missing secret is named, unless it is optional", async () => {
  const { call } = await sessionOn();
  await expect(call({ exec: { argv: ["echo", "${{ secrets.GONE }}"] } })).rejects.toMatchObject({
    code: 78,
    message: "The secret GONE is not set.",
  });
  expect(await call({ exec: { argv: ["echo", "${{ secrets.GONE ?? 'none' }}"] } })).toBe("none");
});

test.each([
  ["https://ann:s3cret@git.test/a", "https://ann:‹secret password›@git.test/a"],
  ["amqp://ann@shop.test:p@ss#1@mq.test:5672", "amqp://ann@shop.test:‹secret password›@mq.test:5672"],
  ["https://ghp_madeUp:x-oauth-basic@git.test", "https://‹secret password›:‹secret password›@git.test"],
  ["'ftp://ann:pä55@files.test'", "'ftp://ann:‹secret password›@files.test'"],
  ...[
    "ssh://git@git.test:22/a.git",
    "http://shop.test:8080,ann@shop.test",
    "http://shop.test:8080/?to=ann@shop.test",
    "postgres://user:password@host",
    "postgres://app:${PASSWORD}@db",
    "https://app:‹inputs.word›@db",
  ].map((url) => [url, url]),
])("the login of %s", async (url, redacted) => {
  const { secrets } = (await sessionOn()).session;
  expect(secrets.redact(url)).toBe(redacted);
  expect(secrets.unmask(secrets.mask(url))).toBe(url);
});

test("however a stream is cut, URLs and sealed marks are masked as in the whole text", async () => {
  const { secrets, blobs } = (await sessionOn({ env })).session;
  secrets.learn([["API_KEY", "made-up-välue-1"]], "data");
  const pieces = [
    "https://",
    "ann",
    ":",
    "pä55",
    "@",
    "/",
    " ",
    "made-up-välue-1",
    secrets.mask("made-up-välue-1"),
    "›",
  ];
  const property = fc.asyncProperty(
    fc.array(fc.constantFrom(...pieces, "db://ann:pä55@h "), { maxLength: 20 }),
    fc.integer({ min: 1, max: 12 }),
    async (chosen, size) => {
      const text = chosen.join("");
      const bytes = Buffer.from(text);
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
        bytes.subarray(n * size, (n + 1) * size),
      );
      const blob = await blobs.collect(chunks, "binary");
      expect(readFileSync(blobs.path(blob), "utf8")).not.toMatch(/made-up-välue-1|db:\/\/ann:pä55/);
      expect(String(await buffer(blobs.read(blob)))).toBe(text);
      expect(secrets.unmask(secrets.mask(text))).toBe(text);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test("a sealed mark opens only in the home that made it", async () => {
  const { session, box } = await sessionOn();
  session.secrets.learn([["pin", "48151623"]], "password");
  const masked = session.secrets.mask([48151623, "pin 48151623"]);
  expect(toJson(masked)).not.toContain("48151623");
  expect(statSync(`${box.home}/mask.key`).mode & 0o777).toBe(0o600);
  expect((await sessionOn({ box })).session.secrets.unmask(masked)).toEqual([48151623, "pin 48151623"]);
  const other = (await sessionOn()).session.secrets;
  expect(() => other.unmask(masked)).toThrow("mask.key");
  expect(other.reveal(masked, ["password"])).toEqual(masked);
});
