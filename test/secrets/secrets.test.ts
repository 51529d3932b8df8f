import { readFileSync } from "node:fs";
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
