import { describe, expect, test } from "vitest";
import { Home } from "../../src/home/home.ts";
import { chat } from "../../src/model/chat.ts";
import { contextSize } from "../../src/model/dialect.ts";
import { embeddingsEndpoint, modelEndpoint, OPENAI } from "../../src/model/endpoint.ts";
import { completion, failure, scriptedModel } from "../support/model.ts";
import { sandbox } from "../support/sandbox.ts";

const REQUEST = { messages: [{ role: "user", content: "JSON, please" }], schema: { type: "object" }, strict: true };
const OK = { ok: true };
const refused = (message) => failure(400, { error: { message } });

async function homeWith(env, model = undefined, notices = []) {
  const box = sandbox(env);
  if (model) box.writeHome("config.yaml", { model });
  const home = new Home({ home: box.home, env: box.env, onNotice: (notice) => notices.push(notice) });
  await home.reload();
  return home;
}

async function talk(replies, config = undefined) {
  const model = await scriptedModel(...replies);
  const notices = [];
  const home = await homeWith(model.env, config, notices);
  return { ...model, home, notices, ask: () => chat(home, REQUEST) };
}

describe("the endpoint and its key", () => {
  const OTHER = "https://other.test/v1";
  const KEYS = { OPENAI_API_KEY: "openai-key", MINE: "my-key" };

  test.each([
    ["a stray key", {}, undefined, undefined],
    ["a name alone", { OPENAI_MODEL: "m" }, undefined, { base_url: OPENAI, api_key: "openai-key" }],
    ["the file's address", {}, { base_url: OTHER, name: "m" }, { base_url: OTHER, api_key: undefined }],
    ["the file's key", {}, { base_url: OTHER, name: "m", api_key_env: "MINE" }, { api_key: "my-key" }],
    [
      "the environment's address",
      { OPENAI_BASE_URL: "https://third.test/" },
      { base_url: OTHER, name: "m", api_key_env: "MINE" },
      { base_url: "https://third.test", api_key: "openai-key" },
    ],
    ["embeddings alone", {}, { base_url: OTHER, embeddings: "e" }, undefined],
  ])("with %s", async (_, env, model, expected) => {
    const endpoint = modelEndpoint(await homeWith({ ...KEYS, ...env }, model));
    expect(endpoint).toEqual(expected && expect.objectContaining(expected));
  });

  test("embeddings at another address get no key of the chat model's", async () => {
    const home = await homeWith(KEYS, { name: "m", api_key_env: "MINE", embeddings: { base_url: OTHER, name: "e" } });
    expect(embeddingsEndpoint(home)).toEqual({ base_url: OTHER, name: "e" });
  });

  test("OPENAI_API_KEY goes to no other address though the file names it, and one notice says so", async () => {
    const notices = [];
    const named = { base_url: OTHER, name: "m", api_key_env: "OPENAI_API_KEY" };
    const home = await homeWith(KEYS, { ...named, embeddings: named }, notices);
    for (const endpoint of [modelEndpoint(home), embeddingsEndpoint(home)])
      expect(endpoint).toEqual({ base_url: OTHER, name: "m" });
    expect(notices).toEqual([expect.stringContaining("another variable")]);
    expect(modelEndpoint(await homeWith({ ...KEYS, OPENAI_BASE_URL: OTHER }, named)).api_key).toBe("openai-key");
  });

  test("a keyless server gets no key, and a key that is named but unset stops the call", async () => {
    const model = await scriptedModel(OK);
    await chat(await homeWith(KEYS, { base_url: model.url, name: "m" }), REQUEST);
    expect(JSON.stringify(model.requests)).not.toContain("openai-key");
    const home = await homeWith({}, { base_url: model.url, name: "m", api_key_env: "UNSET" });
    await expect(chat(home, REQUEST)).rejects.toMatchObject({ code: 78, message: expect.stringContaining("UNSET") });
  });
});

describe("dialects", () => {
  test("sends the fewest fields", async () => {
    const { ask, bodies } = await talk([OK]);
    await ask();
    expect(Object.keys(bodies[0]).sort()).toEqual(["max_tokens", "messages", "model", "response_format"]);
  });

  test("steps down from a schema to JSON mode to words, and remembers", async () => {
    const replies = [
      failure(422, [{ error: { message: "This response_format type is unavailable now" } }]),
      failure(400, { error: "'response_format.type' must be 'json_schema' or 'text'" }),
      OK,
    ];
    const { ask, bodies, notices } = await talk(replies);
    expect(await ask()).toMatchObject({ value: OK, mode: "prompt", usage: { calls: 3 } });
    await ask();
    expect(bodies.map((body) => body.response_format?.type)).toEqual([
      "json_schema",
      "json_object",
      undefined,
      undefined,
    ]);
    expect(notices).toEqual([expect.stringMatching(/without a schema.*unavailable now/)]);
  });

  test("keeps the schema after a refusal of something else", async () => {
    const { ask, bodies } = await talk([refused("The model is loading."), OK]);
    await expect(ask()).rejects.toThrow("The model is loading.");
    expect((await ask()).mode).toBe("json_schema");
    expect(bodies).toHaveLength(2);
  });

  test("finds the cause of a refusal that OpenRouter passes on", async () => {
    const raw = JSON.stringify({ error: { message: "`temperature` is deprecated for this model." } });
    const passedOn = failure(400, { error: { message: "Provider returned error", metadata: { raw } } });
    const { ask, bodies } = await talk([passedOn, OK], { temperature: 0 });
    expect((await ask()).mode).toBe("json_schema");
    expect(bodies.map((body) => body.temperature)).toEqual([0, undefined]);
  });

  test.each([413, 429])("lowers a cap that a minute's tokens cannot hold, after a %i", async (status) => {
    const message = "Request too large for model `m` on tokens per minute (TPM): Limit 6000, Requested 7100.";
    const { ask, bodies } = await talk([failure(status, { error: { message, code: "rate_limit_exceeded" } }), OK]);
    await ask();
    expect(bodies.map((body) => body.max_tokens)).toEqual([4096, 1500]);
  });

  test("remembers nothing from a request that no mode cured, and tells the endpoint's words", async () => {
    const { ask, bodies } = await talk([failure(400, [{ error: { message: "Unknown name response_format" } }])]);
    await expect(ask()).rejects.toThrow("Unknown name response_format");
    await expect(ask()).rejects.toThrow();
    expect(bodies[3].response_format.type).toBe("json_schema");
  });

  test("lowers a cap that leaves the prompt no room", async () => {
    const { ask, bodies } = await talk([refused("max_tokens is too large. The maximum context length is 4096"), OK]);
    await ask();
    await ask();
    expect(bodies.map((body) => body.max_tokens)).toEqual([4096, 1024, 1024]);
  });

  test("keeps to a forced mode", async () => {
    const { ask, bodies } = await talk([refused("no")], { mode: "json_object" });
    await expect(ask()).rejects.toMatchObject({ code: 105 });
    expect(bodies.map((body) => body.response_format.type)).toEqual(["json_object"]);
  });

  test("renames or drops a refused parameter", async () => {
    const replies = [
      refused("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
      refused("Unsupported value: 'temperature' does not support 0 with this model."),
      OK,
    ];
    const { ask, bodies } = await talk(replies, { temperature: 0 });
    expect((await ask()).mode).toBe("json_schema");
    expect(Object.keys(bodies[2]).sort()).toEqual(["max_completion_tokens", "messages", "model", "response_format"]);
  });
});

describe("replies", () => {
  test.each([
    ["after reasoning", '<think>maybe {"draft":true}</think>\n{"ok":true}'],
    ["after reasoning that the template opened", 'maybe {"draft":true}</think>{"ok":true}'],
    ["in a fence", 'Here {you} are:\n```json\n{"ok":true}\n```\nEnjoy {it}.'],
    ["in prose", 'Sure [as you asked, and with pleasure]: {"ok":true} [1]'],
    ["as reasoning alone", () => completion("", { message: { content: null, reasoning_content: '{"ok":true}' } })],
    ["in parts", () => completion("", { message: { content: [{ type: "text", text: '{"ok":true}' }] } })],
    ["in Groq's error", failure(400, { error: { code: "json_validate_failed", failed_generation: '{"ok":true}' } })],
  ])("finds JSON %s", async (_, reply) => {
    expect(await (await talk([reply])).ask()).toMatchObject({ value: OK, usage: { calls: 1 } });
  });

  test("raises the cap once, and never uses a reply that was cut off", async () => {
    const { ask, bodies } = await talk([() => completion(OK, { finish_reason: "length" })]);
    await expect(ask()).rejects.toThrow("cut off");
    expect(bodies.map((body) => body.max_tokens)).toEqual([4096, 16384]);
  });

  test.each([
    ["refused to answer: No.", () => completion("", { message: { refusal: "No." } })],
    ["content filter", () => completion("", { finish_reason: "content_filter" })],
    ["quota", failure(429, { error: { code: "insufficient_quota", message: "Pay" } })],
    ["quota", failure(402, { error: { message: "Pay" } })],
    ["quota", () => ({ error: { code: 402, message: "Pay" } })],
    ["rate limit", failure(429, { error: { message: "Slow" } }, { "retry-after": "3600" })],
    ["did not accept the key", failure(401, { error: { message: "Who?" } })],
    ["rate limit", failure(429, [{ error: { message: "Quota exceeded", details: [{ retryDelay: "3600s" }] } }])],
    [
      "does not let this account use",
      failure(403, { error: { message: "Project p does not have access to model m" } }),
    ],
    ["does not serve scripted", failure(404, { error: { message: "model not found" } })],
    ["not a chat completion", () => ({ choices: [] })],
  ])("fails at once with %s", async (words, reply) => {
    const { ask, bodies } = await talk([reply]);
    await expect(ask()).rejects.toMatchObject({ code: 105, message: expect.stringContaining(words) });
    expect(bodies).toHaveLength(1);
  });

  test("tries a busy endpoint three times", async () => {
    const busy = (status) => failure(status, { error: { message: "Later" } }, { "retry-after": "0" });
    expect((await (await talk([busy(429), busy(503), OK])).ask()).value).toEqual(OK);
    const { ask, bodies } = await talk([busy(429)]);
    await expect(ask()).rejects.toMatchObject({ retryable: true });
    expect(bodies).toHaveLength(3);
  });

  test.each([
    [{ error: "INSUFFICIENT QUOTA", message: "You exceeded your current limit of concurrent requests." }],
    [{ error: { code: "insufficient_quota", message: "Throttling.AllocationQuota" } }],
    [{ error: { message: "Too many tokens, please wait before trying again." } }],
  ])("waits after a 429 whose limit passes by itself: %j", async (body) => {
    expect((await (await talk([failure(429, body), OK])).ask()).value).toEqual(OK);
  });

  test.each([
    ["never answers", (_, response) => response],
    [
      "stalls in the body",
      (_, response) => void response.writeHead(200, { "content-type": "application/json" }).write("{"),
    ],
  ])("gives up on an endpoint that %s", async (_, reply) => {
    await expect((await talk([reply], { timeout: "100ms" })).ask()).rejects.toThrow("did not answer in time");
  });

  test("does not repeat a key that the endpoint quotes", async () => {
    const model = await scriptedModel(failure(401, { error: { message: "Bad key sk-12345678" } }));
    const home = await homeWith({ ...model.env, OPENAI_API_KEY: "sk-12345678" });
    await expect(chat(home, REQUEST)).rejects.toThrow(/Bad key ‹key›$/);
  });
});

describe("an endpoint that cuts a prompt down to its context", () => {
  const withContext = (context, charactersToAToken) => (body) => {
    const characters = body.messages.reduce((sum, { content }) => sum + content.length, 0);
    return {
      ...completion(OK),
      usage: { prompt_tokens: Math.min(context, Math.ceil(characters / charactersToAToken)) },
    };
  };
  const ask = (home, characters) => chat(home, { messages: [{ role: "user", content: "x".repeat(characters) }] });

  test.each([17_000, 23_000, 200_000])("gives no answer from a part of %i characters", async (characters) => {
    const { home } = await talk([withContext(4096, 4)]);
    const refusal = { kind: "overflow", suggestion: expect.stringContaining("num_ctx") };
    await expect(ask(home, characters)).rejects.toMatchObject(refusal);
    expect(contextSize(home, modelEndpoint(home))).toBe(4096);
  });

  test.each([
    ["an ordinary one, with one call", 9000, 4, 1],
    ["one that is as long as a common context", 4096 * 4, 4, 2],
    ["one with few tokens for its length", 21_000, 7, 2],
  ])("is not mistaken for one that reads all of %s", async (_, characters, charactersToAToken, calls) => {
    const { home } = await talk([withContext(32_768, charactersToAToken)]);
    expect(await ask(home, characters)).toMatchObject({ usage: { calls } });
  });
});
