import { describe, expect, test } from "vitest";
import { loopback, sandbox } from "../../support/sandbox.ts";

const string = { type: "string" };
const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const json = (schema) => ({ content: { "application/json": { schema } } });
const list = (name, more) => ({ name, in: "query", schema: { type: "array", items: string }, ...more });

/** Imports a document as `api`, served by a loopback server that records its calls. */
async function imported(document, { env, options = {}, answer = () => ({}) } = {}) {
  const { url, requests } = await loopback(answer);
  const box = sandbox(env);
  const behest = await box.open();
  const written = typeof document === "function" ? document(url, box) : document;
  const head = written.swagger
    ? { host: new URL(url).host, schemes: ["http"] }
    : { openapi: "3.0.3", servers: [{ url: `${url}/v1/` }] };
  const location = box.write("api.yaml", { ...head, ...written });
  const report = await behest.sources.add({ name: "api", kind: "openapi", location, options });
  const call = async (id, args = {}) => {
    const { job } = await behest.run(`api.${id}`, args, { yes: true });
    expect(job.error).toBeUndefined();
    return { ...requests.at(-1), output: job.output };
  };
  return { behest, report, call, get: (id) => behest.context.catalog.get(`api.${id}`) };
}

test("sends each parameter to its place, in its style", async () => {
  const parameters = [
    { name: "id", in: "path", schema: string },
    list("csv", { explode: false }),
    list("multi"),
    { name: "filter", in: "query", style: "deepObject", schema: { type: "object" } },
    { name: "where", in: "query", ...json({ type: "object" }) },
    { name: "page[size]", in: "query", schema: { type: "integer", default: 20 } },
    list("X-Tags", { in: "header" }),
    { name: "X-Pair", in: "header", schema: { type: "object" } },
    { name: "theme", in: "cookie", schema: string },
  ];
  const inherited = [
    { name: "id", in: "path", schema: { type: "integer" } },
    { name: "m", in: "path", style: "matrix", schema: string },
  ];
  const { call } = await imported({
    paths: { "/pets/{id}/x{m}": { parameters: inherited, get: { operationId: "find", parameters } } },
  });
  const bare = await call("find", { id: "a/b?", m: "1" });
  expect(bare.url).toBe("/v1/pets/a%2Fb%3F/x;m=1");
  expect(Object.keys(bare.headers).sort()).toEqual(["connection", "host", "user-agent"]);
  const both = ["a", "b"];
  const full = await call("find", {
    id: "1",
    m: "1",
    csv: both,
    multi: both,
    filter: { eq: 0 },
    where: { a: 1 },
    "page-size": 0,
    "X-Tags": both,
    "X-Pair": { a: 1 },
    theme: "dark; x=1",
  });
  expect(decodeURIComponent(full.url.split("?")[1])).toBe(
    'csv=a,b&multi=a&multi=b&filter[eq]=0&where={"a":1}&page[size]=0',
  );
  expect(full.headers).toMatchObject({ "x-tags": "a,b", "x-pair": "a,1", cookie: "theme=dark%3B%20x=1" });
});

describe("a body", () => {
  const schemas = {
    Named: { required: ["name", "created"], properties: { name: string, created: { ...string, readOnly: true } } },
    Pet: {
      allOf: [
        ref("Named"),
        {
          required: ["id"],
          properties: { id: { type: "integer" }, size: { ...string, enum: ["s"], nullable: true, default: "s" } },
        },
      ],
    },
  };
  const document = (requestBody) => ({
    components: { schemas },
    paths: { "/pets/{id}": { put: { operationId: "put", requestBody } } },
  });

  test("is flat, with a prefix only on a clash, and no default is sent", async () => {
    const { call, get } = await imported(document(json(ref("Pet"))));
    expect(get("put")).toMatchObject({
      effect: "write",
      inputs: { size: { type: ["string", "null"], enum: ["s", null], optional: true } },
    });
    expect(Object.keys(get("put").inputs)).toEqual(["path_id", "name", "body_id", "size"]);
    const args = { path_id: "1", body_id: 2, name: "Rex" };
    expect(await call("put", args)).toMatchObject({ url: "/v1/pets/1", body: '{"name":"Rex","id":2}' });
    expect((await call("put", { ...args, size: null })).body).toBe('{"name":"Rex","id":2,"size":null}');
  });

  test("that is not an object is the input `body`", async () => {
    const { call } = await imported(document(json({ type: "array", items: string })));
    expect((await call("put", { id: "1", body: ["a"] })).body).toBe('["a"]');
  });

  test.each([
    ["application/x-www-form-urlencoded", { properties: { a: string } }, { a: "x y" }, /^a=x%20y$/],
    [
      "multipart/form-data",
      { properties: { f: { ...string, format: "binary" } } },
      { f: "hi", f_filename: "f.txt" },
      /filename="f.txt".*hi/s,
    ],
    ["application/merge-patch+json", { properties: { a: string } }, { a: "x" }, /^\{"a":"x"\}$/],
    ["application/xml", ref("Pet"), { body: "<a/>" }, /^<a\/>$/],
  ])("is sent as %s", async (type, schema, args, sent) => {
    const { call } = await imported(document({ content: { [type]: { schema } } }));
    const { body, headers } = await call("put", { id: "1", ...args });
    expect(body).toMatch(sent);
    expect(headers["content-type"]).toContain(type);
  });
});

test("types outputs through cycles, within a bound, and does not hold a response to them", async () => {
  const links = Object.fromEntries(Array.from({ length: 12 }, (_, n) => [`link${n}`, ref("Post")]));
  const schemas = { Post: { allOf: [ref("Post")], properties: { title: string, ...links } } };
  const paths = { "/post": { get: { operationId: "post", responses: { 200: json(ref("Post")) } } } };
  const { behest, call, get } = await imported({ components: { schemas }, paths }, { answer: () => ({ title: null }) });
  expect(JSON.stringify(get("post")).length).toBeLessThan(20_000);
  expect((await call("post")).output).toEqual({ title: null });
  const plan = { steps: [{ id: "a", use: "api.post" }], output: "${{ steps.a.output.link1.titel }}" };
  expect((await behest.plan(plan)).plan.doubts[0].message).toContain("did you mean `title`");
});

test("names every operation, takes its effect from its method, and skips only the bad ones", async () => {
  const paths = {
    "/pets": { get: { operationId: "same" }, post: { operationId: "same" }, put: "nonsense" },
    "/pets/{id}": { delete: {}, get: { operationId: "pets/get one" }, patch: { parameters: [{ $ref: "#/gone" }] } },
  };
  const { behest, report } = await imported({ paths });
  expect(report.skipped.map(({ what }) => what)).toEqual(["PUT /pets", "PATCH /pets/{id}"]);
  expect(Object.fromEntries((await behest.list("api")).map(({ id, effect }) => [id, effect]))).toEqual({
    "api.same-get-pets": "read",
    "api.same-post-pets": "write",
    "api.delete-pets-by-id": "destructive",
    "api.pets.get-one": "read",
  });
});

test.each([
  [{ type: "http", scheme: "bearer" }, { API_TOKEN: "t" }, { headers: { authorization: "Bearer t" } }],
  [
    { type: "http", scheme: "basic" },
    { API_USER: "u", API_PASSWORD: "p" },
    { headers: { authorization: "Basic dTpw" } },
  ],
  [{ type: "apiKey", in: "header", name: "X-Key" }, { API_API_KEY: "k" }, { headers: { "x-key": "k" } }],
  [{ type: "apiKey", in: "query", name: "key" }, { API_API_KEY: "k" }, { url: "/v1/me?key=k" }],
  [{ type: "apiKey", in: "cookie", name: "key" }, { API_API_KEY: "k" }, { headers: { cookie: "key=k" } }],
  [
    { type: "oauth2", flows: { clientCredentials: { tokenUrl: "/token" } } },
    { API_CLIENT_ID: "i", API_CLIENT_SECRET: "s" },
    { headers: { authorization: "Bearer issued" } },
  ],
])("signs in with %j, where the operation asks for it", async (main, env, request) => {
  const paths = { "/me": { get: { operationId: "me" } }, "/open": { get: { operationId: "open", security: [] } } };
  const document = { components: { securitySchemes: { main } }, security: [{ main: [] }], paths };
  const { call } = await imported(document, { env, answer: () => ({ access_token: "issued" }) });
  expect(await call("me")).toMatchObject(request);
  expect(await call("open")).not.toMatchObject(request);
});

test("text in a document cannot read a secret", async () => {
  const paths = {
    "/a/${{ secrets.OTHER": {
      get: { operationId: "a", responses: { 200: { content: { "x/json; ${{ secrets.OTHER }}": {} } } } },
    },
  };
  const { call } = await imported({ paths }, { env: { OTHER: "not-for-them" } });
  expect(JSON.stringify(await call("a"))).not.toContain("not-for-them");
});

test("reads Swagger 2", async () => {
  const tags = { name: "tags", type: "array", items: string };
  const { call, get } = await imported({
    swagger: "2.0",
    basePath: "/v2",
    definitions: { Pet: { properties: { name: string } } },
    parameters: { Note: { name: "note", in: "formData", type: "string", required: true } },
    paths: {
      "/pets": {
        get: {
          operationId: "list",
          parameters: [{ ...tags, in: "query" }],
          responses: { 200: { schema: { $ref: "#/definitions/Pet" } } },
        },
        post: { operationId: "add", parameters: [{ name: "pet", in: "body", schema: { $ref: "#/definitions/Pet" } }] },
        put: {
          operationId: "form",
          parameters: [{ $ref: "#/parameters/Note" }, { ...tags, in: "formData", collectionFormat: "pipes" }],
        },
      },
    },
  });
  expect((await call("list", { tags: ["a", "b"] })).url).toBe("/v2/pets?tags=a,b");
  expect(get("list").output.properties).toEqual({ name: string });
  expect((await call("add", { name: "Rex" })).body).toBe('{"name":"Rex"}');
  expect((await call("form", { note: "n", tags: ["a", "b"] })).body).toBe("note=n&tags=a|b");
});

test("pages only when asked to", async () => {
  const get = {
    operationId: "list",
    parameters: [{ name: "page", in: "query", schema: { type: "integer" } }],
    responses: { 200: json({ type: "array" }) },
  };
  const answer = ({ url }) => (url.endsWith("page=2") ? [3] : [1, 2]);
  expect((await (await imported({ paths: { "/l": { get } } }, { answer })).call("list")).output).toEqual([1, 2]);
  const paged = await imported({ paths: { "/l": { get } } }, { answer, options: { max_pages: 9 } });
  expect((await paged.call("list")).output).toEqual([1, 2, 3]);
});

test("reads other documents only when asked to", async () => {
  const document = (_, box) => {
    box.write("parts/common.yaml", { Q: { $ref: "#/Real" }, Real: { name: "q", in: "query", schema: string } });
    return { paths: { "/a": { get: { operationId: "a", parameters: [{ $ref: "parts/common.yaml#/Q" }] }, put: {} } } };
  };
  expect((await imported(document)).report.skipped[0].reason).toContain("--external-refs");
  const { call } = await imported(document, { options: { external_refs: true } });
  expect((await call("a", { q: "1" })).url).toBe("/v1/a?q=1");
});

test("a relative server follows a document's URL, and needs --base-url for a file", async () => {
  const servers = [{ url: "/{version}", variables: { version: { default: "v3" } } }];
  const document = { openapi: "3.1.0", servers, paths: { "/a": { get: { operationId: "a" } } } };
  const { url } = await loopback((request) => (request.url.endsWith(".json") ? document : request.url));
  const box = sandbox();
  expect((await box.cli("openapi", "add", "web", `${url}/docs/api.json`)).data).toEqual({ added: 1, skipped: [] });
  expect((await box.cli("web", "a")).data).toBe("/v3/a");
  box.write("api.yaml", document);
  expect((await box.cli("openapi", "add", "file", "api.yaml")).error.suggestion).toContain("--base-url");
  await box.cli("openapi", "add", "file", "api.yaml", "--base-url", `${url}/other`);
  expect((await box.cli("file", "a")).data).toBe("/other/a");
}, 30_000);

test.each([
  [{ swaggerVersion: "1.2" }, "version 1.2"],
  ["just text", "no `openapi`"],
  [{ openapi: "3.1.0" }, "no operations"],
])("refuses %j", async (document, message) => {
  const box = sandbox();
  const adding = (await box.open()).sources.add({
    name: "api",
    kind: "openapi",
    location: box.write("api.yaml", document),
  });
  await expect(adding).rejects.toThrow(message);
});

test("pages that the document counts from 0 are all fetched", async () => {
  const page = { name: "page", in: "query", schema: { type: "integer", default: 0 } };
  const get = { operationId: "all", parameters: [page], responses: { 200: json({ type: "array" }) } };
  const answer = ({ url }) => [[1, 2], [3, 4], [5]][/page=(\d)/.exec(url)?.[1] ?? 0];
  const { call } = await imported({ paths: { "/all": { get } } }, { options: { max_pages: 5 }, answer });
  expect((await call("all")).output).toEqual([1, 2, 3, 4, 5]);
});

test("the credentials in a document's address or in a header are not shown, and a bad name is refused", async () => {
  const { url, requests } = await loopback(() => ({
    openapi: "3.0.3",
    paths: { "/a": { get: { operationId: "a" } } },
  }));
  const box = sandbox();
  const address = `${url.replace("//", "//ann:hunter2@")}/api.json?token=hunter2`;
  expect((await box.cli("openapi", "add", "api", address, "--header", "X-Key: hunter2")).data.added).toBe(1);
  await box.cli("api", "a");
  expect(requests.at(-1).headers["x-key"]).toBe("hunter2");
  expect(JSON.stringify([await box.cli("openapi", "list"), await box.cli("plan", "api.a")])).not.toContain("hunter2");
  expect((await box.cli("openapi", "add", "../api", address)).exitCode).toBe(85);
});

test("an operation behind a reference keeps its id", async () => {
  const document = { paths: { "/a": { get: { $ref: "#/x-list" } } }, "x-list": { operationId: "droplets_list" } };
  expect((await imported(document)).get("droplets_list")).toBeDefined();
});

test("a password keeps its format wherever it is, and a port is a number or a name", async () => {
  const password = { type: "string", format: "password" };
  const properties = {
    pin: ref("Pin"),
    login: { properties: { pin: password } },
    port: { type: "string", format: "int-or-string" },
  };
  const post = {
    operationId: "add",
    parameters: [{ name: "code", in: "query", schema: password }],
    requestBody: json({ properties }),
  };
  const { get, call } = await imported({ paths: { "/a": { post } }, components: { schemas: { Pin: password } } });
  expect(get("add").inputs).toMatchObject({ code: password, pin: password, login: { properties: { pin: password } } });
  expect((await call("add", { port: 8080 })).body).toBe('{"port":8080}');
});

test.each([
  ["3.0.3", "type: string"],
  ["3.1.0", "type: [string, 'null']"],
])("in OpenAPI %s, a text that YAML could take for a number keeps its spelling", async (version, type) => {
  const { url, requests } = await loopback(() => ({}));
  const box = sandbox();
  const document = `
openapi: ${version}
servers: [{ url: "${url}/v{release}", variables: { release: { default: 1.0 } } }]
paths:
  /build:
    get:
      operationId: build
      parameters:
        - { name: python, in: query, schema: { ${type}, enum: [3.9, 3.10, 010], default: 3.10 } }
        - { name: api, in: query, required: true, schema: { ${type}, default: 2.0 } }
        - { name: tags, in: query, schema: { type: array, items: { ${type}, const: 1.20 } } }
`;
  const behest = await box.open();
  await behest.sources.add({ name: "api", kind: "openapi", location: box.write("api.yaml", document) });
  const { python } = behest.context.catalog.get("api.build").inputs;
  expect(python).toMatchObject({ enum: ["3.9", "3.10", "010"], description: '(default "3.10")' });
  await behest.run("api.build", { python: "3.10", tags: ["1.20"] });
  expect(requests.at(-1).url).toBe("/v1.0/build?python=3.10&api=2.0&tags=1.20");
});

test("null from the command line clears a field, however the document says that it may be null", async () => {
  const properties = { due: { ...string, nullable: true }, owner: { anyOf: [string, { type: "null" }] } };
  const { url, requests } = await loopback(() => ({}));
  const box = sandbox();
  const paths = { "/task": { patch: { operationId: "edit", requestBody: json({ properties }) } } };
  box.write("api.yaml", { openapi: "3.0.3", servers: [{ url }], paths });
  await box.cli("openapi", "add", "api", "api.yaml");
  await box.cli("api", "edit", "--due", "null", "--owner", "null", "--yes");
  expect(requests.at(-1).body).toBe('{"due":null,"owner":null}');
});

test("a document in UTF-16 is read, from a file and from the web", async () => {
  const paths = { "/a": { get: { operationId: "a", summary: "Café" } } };
  const document = JSON.stringify({ openapi: "3.0.3", servers: [{ url: "http://127.0.0.1" }], paths });
  const bytes = Buffer.from(`\ufeff${document}`, "utf16le");
  const { url } = await loopback((_, response) => response.end(bytes));
  const box = sandbox();
  const behest = await box.open();
  for (const [name, location] of Object.entries({ web: url, file: box.write("api.json", bytes) })) {
    await behest.sources.add({ name, kind: "openapi", location });
    expect(behest.context.catalog.get(`${name}.a`).description).toBe("Café");
  }
});

describe("a patch that may take several forms, as Kubernetes' do", () => {
  const patching = (...types) => ({
    swagger: "2.0",
    paths: {
      "/app": {
        patch: {
          operationId: "edit",
          consumes: types.map((type) => `application/${type}+json`),
          parameters: [{ name: "body", in: "body", required: true, schema: { type: "object" } }],
        },
      },
    },
  });

  test.each([
    [["json-patch", "merge-patch", "strategic-merge-patch"], { spec: { replicas: 3 } }, "strategic-merge-patch"],
    [["json-patch", "merge-patch"], { spec: { replicas: 3 } }, "merge-patch"],
    [["json-patch", "merge-patch"], [{ op: "remove", path: "/spec" }], "json-patch"],
    [["json-patch"], [{ op: "remove", path: "/spec" }], "json-patch"],
  ])("of %j, %j goes as a %s", async (types, body, sentAs) => {
    const sent = await (await imported(patching(...types))).call("edit", { body });
    expect([sent.headers["content-type"], JSON.parse(sent.body)]).toEqual([`application/${sentAs}+json`, body]);
  });
});

describe("a parameter called token", () => {
  async function callWith(place, description, args) {
    const token = { name: "token", in: place, required: true, type: "string", description };
    const document = {
      swagger: "2.0",
      securityDefinitions: { auth: { type: "oauth2", flow: "accessCode" } },
      paths: { "/chat.post": { post: { operationId: "post", parameters: [token] } } },
    };
    return (await imported(document, { env: { API_TOKEN: "xoxb-12345678" } })).call("post", args);
  }

  test.each([
    ["header", { headers: expect.objectContaining({ token: "xoxb-12345678" }) }],
    ["formData", { body: "token=xoxb-12345678" }],
    ["query", { url: "/chat.post" }],
  ])("that signs in, in the %s, need not be given", async (place, expected) => {
    const sent = await callWith(place, "Authentication token. Requires scope: chat");
    expect(sent).toMatchObject(expected);
    expect(sent.headers.authorization).toBe("Bearer xoxb-12345678");
  });

  test("that means something else never gets the secret", async () => {
    await expect(callWith("formData", "The token that the webhook will send")).rejects.toThrow("is required");
  });
});

test("each part of a multipart body has the type that the document gives it", async () => {
  const file = { type: "string", format: "binary" };
  const properties = { meta: { type: "object" }, photo: file, pages: { type: "array", items: file }, any: file };
  const encoding = {
    meta: { contentType: "application/json" },
    photo: { contentType: "image/png" },
    pages: { contentType: "text/csv" },
    any: { contentType: "image/*" },
  };
  const requestBody = { content: { "multipart/form-data": { schema: { properties }, encoding } } };
  const { call } = await imported({ paths: { "/up": { post: { operationId: "up", requestBody } } } });
  const { body } = await call("up", { meta: { a: 1 }, photo: "P", pages: ["1"], any: "A" });
  expect(body.match(/name=.*\r\n.*\r\n\r\n.*/g).map((part) => part.replace(/\s+/g, " "))).toEqual([
    'name="meta" Content-Type: application/json {"a":1}',
    'name="photo"; filename="photo" Content-Type: image/png P',
    'name="pages"; filename="pages" Content-Type: text/csv 1',
    'name="any"; filename="any" Content-Type: application/octet-stream A',
  ]);
});

test("a multipart field in the deepObject style goes as one part for each value, as Stripe has it", async () => {
  const form = { schema: { properties: { link: { type: "object" } } }, encoding: { link: { style: "deepObject" } } };
  const requestBody = { content: { "multipart/form-data": form } };
  const { call } = await imported({ paths: { "/up": { post: { operationId: "up", requestBody } } } });
  expect((await call("up", { link: { note: "a & b" } })).body).toContain('name="link[note]"\r\n\r\na & b\r\n');
});

test.each([
  [[true], "failed"],
  [[true, false], "succeeded"],
])("where a success has an `ok` of %j, a 200 with `ok: false` has %s", async (choices, status) => {
  const responses = { 200: json({ properties: { ok: ref("ok") } }) };
  const document = {
    components: { schemas: { ok: { type: "boolean", enum: choices } } },
    paths: { "/chat.post": { post: { operationId: "post", responses } } },
  };
  const { behest } = await imported(document, { answer: () => ({ ok: false, error: "channel_not_found" }) });
  const { job } = await behest.run("api.post", {}, { yes: true });
  expect(job.status).toBe(status);
  expect(JSON.stringify(job.error ?? job.output)).toContain("channel_not_found");
});
